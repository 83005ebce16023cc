"""The default retrospective method."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.own_tagger import Tagger
from firststory.detection import snapshot
from firststory.detection.detector import Detector, Studied
from firststory.detection.encoders import EncoderChoice
from firststory.hierarchy.forest import Forest, Growth
from firststory.hierarchy.hindsight.merging import agreed, log_odds, merged
from firststory.hierarchy.hindsight.pairs import Pairs
from firststory.hierarchy.hindsight.passes import Reading, read_both_ways
from firststory.hierarchy.method import EVENT, STORYLINE, SUB_EVENT, Grouping, Retrospective, nested
from firststory.hierarchy.sparse import renumbered
from firststory.kernels import Array
from firststory.story import Story

WEIGHTS, FORMAT = Path(__file__).with_name("weights.npz"), 1
LENIENCY = 0.1
"""Added to the log-odds of a merge: in cross-validation, one a little under even odds still raises B-cubed F1."""
STORYLINE_COSINE = 0.4
SUB_EVENTS = Growth(balanced=True, dearest=0.5)
"""Two parts of an event stay apart if joining them would lose more than one story's worth of their vectors' length."""


@dataclass(kw_only=True)
class Hindsight(Retrospective):
    """The options are the on-line linker's."""

    encoder: EncoderChoice | None = None
    model: Any = None
    granularity: float = 0.0
    places: Any = None
    tagger: Tagger | None = None

    def __post_init__(self) -> None:
        shared = {"model": self.model, "granularity": self.granularity, "tagger": self.tagger}
        self._student = Detector(encoder=self.encoder, places=self.places, **shared)
        self._options = shared | {
            "encoder": None if self.encoder is None else "vectors",  # the passes get stories already encoded
            "places": self._student.analyzer.gazetteer,
        }

    def tagged_analyzer(self) -> Analyzer:
        return self._student.analyzer

    def study(self, stories: list[Story]) -> Studied:
        outlines = [Story(time=story.time, source=story.source) for story in stories]
        return self._student.study(stories)._replace(stories=outlines)

    def group_studied(self, batches: Iterable[Studied]) -> Grouping:
        reading = read_both_ways(batches, self._options)
        network = snapshot.read(WEIGHTS, "model", FORMAT)[1]["networks"][0]
        shift = LENIENCY - self.granularity
        events = merged(reading, agreed(reading), lambda _, pairs: log_odds(network, pairs.inputs()) + shift)
        storylines = _storylines(reading, events)
        forest = Forest(reading.facets["words"], SUB_EVENTS)
        forest.unite(events)
        return nested(reading.facets["words"], {SUB_EVENT: forest.labels, EVENT: events, STORYLINE: storylines})


def _storylines(reading: Reading, events: Array) -> Array:
    """Each event goes to the storyline in which the linker put most of its stories. Close storylines then join."""
    pairs, counts = np.unique([events, reading.forward["storyline"]], axis=1, return_counts=True)
    pairs = pairs[:, np.lexsort((-counts, pairs[0]))]
    return merged(reading, renumbered(pairs[1, pairs[0].searchsorted(events)]), _closeness)


def _closeness(_: Array, pairs: Pairs) -> Array:
    """Positive for storylines that are alike in their words, if the small one has no closer neighbour."""
    cosines, margins = pairs.clues["words cosine"][1], pairs.clues["words cosine margin"][1]
    return np.asarray(np.minimum(cosines - STORYLINE_COSINE, margins))
