"""The linker's working, for hindsight and training: its candidates, their odds and clues, and the stored features."""

from typing import Any, NamedTuple, cast

import numpy as np

from firststory.detection.arrays import NONE
from firststory.detection.detector import Analyzed, Detector
from firststory.detection.linker.arrays import NOVELTY
from firststory.detection.linker.method import Linker
from firststory.kernels.compiler import Array


class Candidates(NamedTuple):
    """By story and rank."""

    ids: Array
    """Of the event or storyline. 0 where there is no candidate."""
    nearest: Array
    """The position of its member that the search found."""
    odds: Array
    """Of a link, against opening a new group."""
    clues: Array


class Decided(NamedTuple):
    """By story."""

    groups: Array
    """The ids of its event and storyline."""
    originals: Array
    """The position of the story that it repeats, or else its own."""
    times: Array


class Inspector:
    """A default detector that answers in arrays. `candidates` and `features` describe the last batch."""

    def __init__(self, **options: Any) -> None:
        self._detector = Detector(**options)
        self._linker, self._workspace = cast(Linker, self._detector.algorithm), self._detector.workspace

    def decide(self, batch: Analyzed, times: Array | None = None) -> Decided:
        """`times` overrule the clock, which cannot run backwards."""
        self._detector.run(batch, times=times)
        workspace, count = self._workspace, len(batch.stories)
        self._stories = stories = workspace.memory.stories[workspace.rows - count : workspace.rows]
        positions = np.arange(-count, 0) + self._detector.position
        originals = np.where(stories["original"] == NONE, positions, stories["original"])
        return Decided(workspace.memory.groups["id"][stories["group"]], originals, stories["time"].copy())

    def candidates(self, level: int) -> Candidates:
        found, workspace = self._linker.last.candidates[:, level], self._workspace
        ids = workspace.memory.groups["id"][found["group"]] * (found["score"] > 0)
        return Candidates(
            ids, found["row"] + workspace.state["base"], found["odds"], self._linker.last.inputs[:, level]
        )

    def novelty_clues(self) -> Array:
        """All zeros for a story that had no candidate."""
        return self._linker.last.inputs[:, NOVELTY, 0]

    def features(self, kind: int) -> tuple[Array, Array, Array]:
        """The keys and weights of one kind of feature, and how many of them each story has."""
        first, stops = self._stories["first"][0], self._stories["stop"]
        features = self._workspace.memory.features[first : stops[-1]]
        at = np.flatnonzero(features["kind"] == kind)
        lengths = np.diff(at.searchsorted(stops - first), prepend=0)
        return self._workspace.keys[features["term"][at]], features["weight"][at], lengths

    def copy_statistics(self, other: "Inspector", marks: Array) -> None:
        """Start with the word counts, boilerplate and rates that another learned from the stories with these marks."""
        ours, theirs = self._workspace, other._workspace
        rows = ours.term_rows(theirs.keys)
        ours.memory.terms["count"][rows] = theirs.memory.terms["count"][: len(rows)]
        ours.memory.terms["expires"][rows] = other._detector.position
        rows = ours.term_rows(marks.ravel())
        ours.memory.terms[rows] = 0  # they would point at stories that this one has not read yet
        ours.state["counted"] = theirs.state["counted"]
        self._linker.restore({name: array.copy() for name, array in other._linker.saved()[1].items()})
