"""The linker as a method of the shared loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.core.errors import OptionError
from firststory.core.story import Story
from firststory.detection.arrays import EVENT, NONE, Batch
from firststory.detection.encoders import PUBLISHED, EncoderChoice, make_encoder
from firststory.detection.linker import arrays as r
from firststory.detection.linker import candidates, features, network, vectors  # noqa: F401 (they register the stages)
from firststory.detection.linker.model import Model
from firststory.detection.linker.second_look import SecondLook
from firststory.detection.memory import Workspace
from firststory.detection.method import TaggedMethod, check_number
from firststory.detection.snapshot import as_type
from firststory.kernels.compiler import Array


@dataclass(kw_only=True)
class Linker(TaggedMethod):
    window: int = 200_000
    encoder: EncoderChoice | None = None
    model: Any = None
    """A `Model` that `train` made, or its file."""
    granularity: float = 0.0
    """Above zero events get finer, below it coarser. Each unit multiplies the odds of a new event by e."""
    second_look: bool | None = None
    """By default it comes with a published encoder."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("granularity", self.granularity, -10, 10)
        if self.second_look not in (None, True, False):
            raise OptionError(f"second_look is {self.second_look!r}. It must be True or False.")
        self.model = Model.chosen(self.model, self.encoder is not None)
        self._encoder = None if self.encoder is None else make_encoder(self.encoder)
        self._second_look: SecondLook | None = None
        self._stream = np.zeros(1, r.STREAM)
        self._sentences = np.zeros(r.SENTENCE_SLOTS, r.SENTENCE_SLOT)
        self._vectors = np.zeros((0, vectors.RING), np.float32)

    def start(self, workspace: Workspace, analyzer: Analyzer) -> None:
        if self.second_look is None:  # only here, so that a detector of version 0.1.0 goes on as it was saved
            self.second_look = isinstance(self.encoder, str) and self.encoder in PUBLISHED
        if self.second_look:
            self._second_look = SecondLook()

    def analyze(self, stories: Sequence[Story]) -> Array:
        return self._encoder.encode(stories) if self._encoder else np.zeros((len(stories), 0), np.float32)

    def context(self, workspace: Workspace, batch: Batch, analyzed: Array) -> r.Context:
        if len(self._vectors) != analyzed.shape[1]:
            self._vectors = np.zeros((analyzed.shape[1], vectors.RING), np.float32)
        stories, gazetteer = len(batch.verdicts), self.gazetteer
        inputs = np.zeros((stories, 3, r.CANDIDATES, r.WIDTH), np.float32)
        self.last = r.Context(
            networks=self.model.networks,
            shift=float(self.granularity),
            pauses=self._second_look is not None,
            paths=gazetteer.paths,
            coordinates=gazetteer.coordinates,
            stream=self._stream,
            sentences=self._sentences,
            vectors=self._vectors,
            arriving=analyzed,
            cosines=np.empty(vectors.RING, np.float32),
            support=np.empty((r.CANDIDATES, features.MOST_FEATURES), np.int32),
            rarities=np.empty((features.MOST_FEATURES, 2), np.float32),
            candidates=np.zeros((stories, 3, r.CANDIDATES), r.CANDIDATE),
            clues=inputs.view(r.CLUE).reshape(stories, 3, r.CANDIDATES),
            inputs=inputs,
            layers=np.zeros((3, network.FIRST), np.float32),
            sums=np.empty((2, r.CHANNELS), np.float32),
            sieve=np.empty(r.SIEVE, np.bool_),
            shared=np.empty(features.MOST_FEATURES, np.uint32),
            ignored=np.empty(len(batch.evidence.sentences), np.bool_),
            chosen=np.empty(len(batch.evidence.entries), np.int32),
        )
        return self.last

    def review(self, workspace: Workspace, batch: Batch, at: int, story: Story) -> None:
        assert self._second_look
        self._second_look.remember(workspace.memory, story)
        if batch.verdicts[at]["given"] == NONE:
            self._second_look.lift(workspace.memory, self.last.candidates[at, EVENT], self.last.shift)

    def forget(self, positions: Array, position: int) -> None:
        if self._second_look:
            self._second_look.forget(positions)
        self._vectors[:, positions[positions >= position - vectors.RING] % vectors.RING] = 0
        self._sentences[np.isin(self._sentences["position"], positions)] = 0

    def fingerprint(self) -> str:
        return str(self.model.fingerprint)

    def saved(self) -> tuple[dict[str, Any], dict[str, Array]]:
        options, _ = super().saved()
        slots = np.flatnonzero(self._sentences["key"])
        arrays = {"stream": self._stream, "slots": slots, "sentences": self._sentences[slots], "vectors": self._vectors}
        if self._second_look:
            arrays["passages"] = self._second_look.saved()
        return options | {"model": None}, arrays | self.model.arrays()

    def restore(self, arrays: Mapping[str, Array]) -> None:
        self.model = Model.from_arrays(arrays, self.encoder is not None)
        self._stream = as_type(arrays["stream"], r.STREAM)
        self._sentences[arrays["slots"]] = as_type(arrays["sentences"], r.SENTENCE_SLOT)
        self._vectors = arrays["vectors"]
        if self.second_look:
            self._second_look = SecondLook()
            if "passages" in arrays:
                self._second_look.restore(arrays["passages"])
        if self._encoder:
            self._encoder.width = len(self._vectors) or None
