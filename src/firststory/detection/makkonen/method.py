"""What the paper's four detectors have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.categories.classifier import Classifier
from firststory.analysis.categories.taxonomy import UNKNOWN
from firststory.analysis.characters import fold
from firststory.analysis.evidence import ENTRY
from firststory.analysis.places import Gazetteer
from firststory.core.story import Story
from firststory.detection.arrays import Batch
from firststory.detection.makkonen import arrays as r
from firststory.detection.makkonen import scores  # noqa: F401 (it registers the stages)
from firststory.detection.makkonen.models import fitted_threshold
from firststory.detection.memory import Workspace
from firststory.detection.method import TaggedMethod, check_number
from firststory.kernels.compiler import Array, grown
from firststory.kernels.keys import keys_of, offsets


@lru_cache(maxsize=2)
def all_paths(gazetteer: Gazetteer) -> tuple[Array, Array]:
    """Every path of every place, and the bounds of each place's own. A river has one through each of its countries."""
    other_bounds, others = gazetteer.other_paths
    places = np.arange(len(other_bounds), dtype=np.int32)
    return np.insert(gazetteer.paths, places[:-1].repeat(np.diff(other_bounds)), others, axis=0), other_bounds + places


CACHED_COVERS = 1 << 18


@dataclass(kw_only=True)
class Makkonen(TaggedMethod):
    name: ClassVar[str]

    window: int = 2500
    threshold: float | None = None
    """A story joins the best event if its score exceeds this. None is the one chosen on the training streams."""
    subjects: bool = False
    """Give each story without `categories` its subject as one, if that is known."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold is None:
            self.threshold = fitted_threshold(self.name)
        check_number("threshold", self.threshold, 0)
        self._classifier = Classifier() if self.subjects else None
        self._threshold = float(self.threshold)
        self.space = r.SearchArrays(
            *(np.zeros(1, dtype) for dtype in (r.COUNTS, r.STORY_SUM, "i4", r.CANDIDATE, "f4", r.TERM_CACHE))
        )

    def scoring(self) -> r.Scoring:
        raise NotImplementedError

    def analyzer(self) -> Analyzer:
        analyzer, listed = super().analyzer(), 3 * r.MOST_EXPRESSIONS  # those of the story and of an event's two
        lists = np.zeros(listed, np.int32), np.zeros(listed), np.zeros(listed)
        self._covers = r.Covers(*lists, np.zeros(r.MOST_EXPRESSIONS + CACHED_COVERS), *all_paths(self.gazetteer))
        self._scoring = self.scoring()
        return analyzer

    def analyze(self, stories: Sequence[Story]) -> tuple[Array, Array]:
        """The stories' categories as entries, and their bounds."""
        given = [story.categories for story in stories]
        for at, found in enumerate(self._classifier.categories(stories) if self._classifier else ()):
            if not given[at] and found.subject != UNKNOWN:
                given[at] = (found.subject,)
        names = [dict.fromkeys(fold(name.strip()) for name in own) for own in given]
        bounds = offsets(list(map(len, names)))
        entries = np.zeros(bounds[-1], ENTRY)
        if len(entries):
            entries["key"], entries["kind"] = keys_of([f"\0\0{name}" for own in names for name in own]), r.CATEGORY
        return entries, bounds

    def context(self, workspace: Workspace, batch: Batch, analyzed: tuple[Array, Array]) -> r.MakkonenContext:
        entries, bounds = analyzed
        categories = r.Categories(entries, np.zeros(0, np.int32), bounds)
        if len(entries):
            categories = categories._replace(terms=workspace.term_rows(entries["key"]))
            lengths = np.diff(batch.evidence.bounds + bounds)
            workspace.make_room(len(lengths), lengths.sum(), lengths.max())
        rows = len(workspace.memory.stories)
        self.space = r.SearchArrays(*map(grown, self.space, (1, rows, rows, rows, rows, len(workspace.memory.terms))))
        self.space.counts["candidates"] = 0  # a revision is not searched for
        return r.MakkonenContext(self._scoring, self._threshold, categories, self.space, self._covers)
