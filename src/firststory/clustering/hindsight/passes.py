"""Run the on-line linker over a shard: once to learn its words, then forwards and backwards to weigh its links."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, cast

import numpy as np

from firststory.analysis.evidence import FRAGMENT, TERM, Evidence
from firststory.clustering.sparse import Collector, Vectors, unit_vectors
from firststory.core.errors import InputError
from firststory.core.story import Decision, Story
from firststory.detection.arrays import EVENT, NONE
from firststory.detection.detector import Analyzed
from firststory.detection.linker.method import Linker
from firststory.detection.linker.open_detector import OpenDetector
from firststory.detection.repeats import FIRST_BAND, WORDING
from firststory.kernels.compiler import Array

FACETS = {"words": TERM, "fragments": FRAGMENT}
"""The kinds of feature by which whole groups are compared. The linker's odds speak for all the others."""
LINK = np.dtype([("story", "i4"), ("other", "i4"), ("log_odds", "f4"), ("chance", "f4")])
"""A story, the nearest member of one of its candidate events, and how likely the linker thought that event."""
NOTE = np.dtype([("event", "i8"), ("storyline", "i8"), ("original", "i8")])
"""What a pass decided for a story. `original` is the story that it repeats, or itself."""
SURE = 0.9
LEAST_LOG_ODDS = -10.0


class Reading(NamedTuple):
    """What the two passes found. Stories are numbered oldest first."""

    leaders: Array
    """For each story, an earlier one that is surely of its event, or itself."""
    storylines: Array
    wordings: Array
    """A key that a story shares with its verbatim copies, and with most others."""
    links: Array
    facets: dict[str, Vectors]
    keys: dict[str, Array]
    """By facet, the key of each of its terms."""


class _Pass(OpenDetector):
    """Keeps arrays of what it decides, by its own positions, in place of making decisions."""

    def __init__(self, options: Mapping[str, Any], times: Array | None = None, facets: Iterable[str] = ()) -> None:
        """`times` overrule the clock, which would not run backwards."""
        super().__init__(**options)
        self._times, self.facets = times, {name: Collector() for name in facets}
        self.notes: list[Array] = []
        self.links: list[Array] = []
        self.days: list[Array] = []

    def inherit(self, scout: "_Pass", batches: Sequence[Analyzed]) -> None:
        """Start from what another learned of the whole shard: word counts, boilerplate and how often news repeats."""
        workspace, known = self._workspace, scout._workspace
        rows = workspace.term_rows(known.keys)
        workspace.memory.terms["count"][rows] = known.memory.terms["count"][: len(rows)]
        workspace.memory.terms["expires"][rows] = scout.position
        marks = workspace.term_rows(np.concatenate([batch.marks.ravel() for batch in batches]))
        workspace.memory.terms[marks] = 0  # they would point at stories that this pass has yet to meet
        workspace.state["counted"] = known.state["counted"]
        self._method.restore({name: array.copy() for name, array in scout._method.saved()[1].items()})

    def _enter(self, stories: list[Story], evidence: Evidence) -> int:
        first = super()._enter(stories, evidence)
        if self._times is not None:
            times = self._times[self.position : self.position + len(stories)]
            self._workspace.memory.stories["time"][first : first + len(stories)] = times
        return first

    def _decisions(self, first: int, verdicts: Array, analyzed: Analyzed) -> list[Decision]:
        memory, notes = self._workspace.memory, np.empty(len(verdicts), NOTE)
        stories, positions = memory.stories[first : first + len(notes)], np.arange(-len(notes), 0) + self.position
        for level in ("event", "storyline"):
            notes[level] = memory.groups["id"][verdicts[level]]
        notes["original"] = np.where(stories["original"] == NONE, positions, stories["original"])
        self.notes.append(notes)
        self.links.append(self._links(positions))
        self.days.append(stories["time"].copy())
        self._collect(stories)
        return []

    def _links(self, positions: Array) -> Array:
        found = cast(Linker, self._method).last.candidates[:, EVENT]
        offered = (found["score"] > 0) & (found["odds"] > 0)
        links = np.empty(offered.sum(), LINK)
        links["story"] = positions[offered.nonzero()[0]]
        links["other"] = found["row"][offered] + self._workspace.state["base"]
        links["log_odds"] = np.log(found["odds"][offered])
        links["chance"] = (found["odds"] / (1 + (found["odds"] * offered).sum(axis=1, keepdims=True)))[offered]
        return links[links["log_odds"] > LEAST_LOG_ODDS]

    def _collect(self, stories: Array) -> None:
        """Copy the features that the linker stored, before its window drops them."""
        features = self._workspace.memory.features[stories["first"][0] : stories["stop"][-1]]
        for name, collector in self.facets.items():
            at = np.flatnonzero(features["kind"] == FACETS[name])
            lengths = np.diff(at.searchsorted(stories["stop"] - stories["first"][0]), prepend=0)
            collector.add(self._workspace.keys[features["term"][at]], features["weight"][at], lengths)


def read_both_ways(batches: Iterable[Analyzed], options: Mapping[str, Any]) -> Reading:
    """There must be at least one story. Each pass decides alone, so the two make different mistakes."""
    scout, scouting = _Pass(options), []
    kept: list[Analyzed] = []
    with ThreadPoolExecutor(1) as second_core:
        for batch in batches:
            # Batches may have been encoded on different machines, none of which saw both lengths.
            if kept and (width := batch.extra.shape[1]) != (before := kept[0].extra.shape[1]):
                raise InputError(f"vectors of {width} numbers follow ones of {before}. Use one encoder.")
            kept.append(batch)
            scouting.append(second_core.submit(scout.decide, batch))
        for job in scouting:
            job.result()
        forward, backward = _Pass(options, facets=FACETS), _Pass(options, -np.concatenate(scout.days)[::-1])
        forward.inherit(scout, kept)
        backward.inherit(scout, kept)
        del scout
        for batch, mirror in zip(kept, reversed(kept), strict=True):
            job = second_core.submit(backward.decide, in_order(mirror, -1))
            forward.decide(batch)
            job.result()
    notes, onward, returning = map(np.concatenate, (forward.notes, forward.links, backward.links))
    returning["story"], returning["other"] = len(notes) - 1 - returning["story"], len(notes) - 1 - returning["other"]
    leaders = leaders_of(notes, onward, np.concatenate(backward.notes)["event"][::-1])
    marks = np.concatenate([batch.marks for batch in kept])
    return Reading(
        leaders,
        notes["storyline"],
        np.where(marks[:, FIRST_BAND], marks[:, FIRST_BAND], marks[:, WORDING]),
        np.concatenate([onward, returning]),
        {name: unit_vectors(collector.vectors()) for name, collector in forward.facets.items()},
        {name: collector.keys for name, collector in forward.facets.items()},
    )


def leaders_of(notes: Array, links: Array, backward_events: Array) -> Array:
    """A story keeps a link of the forward pass only if that was sure and both passes put the two together."""
    links, leaders = links[links["chance"] > SURE], notes["original"].copy()
    ours, theirs = links["story"], links["other"]
    kept = leaders[ours] == ours  # a reprint follows its original, whatever else it resembles
    for events in (notes["event"], backward_events):
        kept &= events[ours] == events[theirs]
    leaders[ours[kept]] = theirs[kept]
    return np.asarray(leaders)


def in_order(batch: Analyzed, step: int) -> Analyzed:
    """A copy, reversed if `step` is -1."""
    order = np.arange(len(batch.stories))[::step]
    return Analyzed(batch.stories[::step], batch.evidence.take(order), batch.marks[order], batch.extra[order])
