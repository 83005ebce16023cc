"""What a retrospective method is, and where each is found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from firststory.analysis.analyzer import Analyzer
from firststory.clustering.archive import Archive
from firststory.clustering.forest import Forest, Growth
from firststory.clustering.sparse import Vectors
from firststory.core.story import Story
from firststory.kernels.compiler import Array

METHODS = {"default": "hindsight.method.Hindsight", "gac": "papers.Gac", "incr": "papers.Incr"}
SUB_EVENT, EVENT, STORYLINE = "sub-event", "event", "storyline"


Levels = Mapping[str, Callable[[], Array]]
"""Finest first, what gives each story's group. A group lies within one group of the next level."""


class Grouping(NamedTuple):
    """Of stories numbered oldest first."""

    levels: Levels
    merges: Callable[[], Array]
    """Grows the binary tree of which each level is a cut: level i at height i + 1. Records alone do not need it."""
    clean_up: Callable[[], None] = lambda: None
    """Removes what was kept so that the run could be resumed."""


@dataclass(kw_only=True)
class Retrospective:
    """A subclass's fields are its options."""

    def analyze(self, stories: list[Story]) -> Any:
        """All that the method needs of a batch. It holds little or no text, and depends on no other story."""
        raise NotImplementedError

    def group(self, archive: Archive) -> Grouping:
        """There is at least one story."""
        raise NotImplementedError

    def tagged_analyzer(self) -> Analyzer:
        """What finds the places and people of the summaries."""
        return Analyzer()


def nested(vectors: Callable[[], Vectors], levels: Levels) -> Grouping:
    """For a method that decides only the levels: the tree within and above them goes by words."""

    def merges() -> Array:
        forest = Forest(vectors(), Growth(balanced=True))
        for height, groups in enumerate([*(labels() for labels in levels.values()), None]):
            forest.floor = height
            forest.unite(groups)
        return forest.merges()

    return Grouping(levels, merges)
