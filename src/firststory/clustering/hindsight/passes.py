"""Run the on-line linker over a shard: once to learn its words, then forwards and backwards to weigh its links."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis.evidence import FRAGMENT, TERM, Evidence
from firststory.clustering.sparse import Collector, Vectors, unit_vectors
from firststory.clustering.spool import Spool, SpooledArrays
from firststory.core.batches import pipelined
from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.detection.arrays import EVENT, STORYLINE
from firststory.detection.detector import Analyzed
from firststory.detection.linker.inspector import Decided, Inspector
from firststory.detection.repeats import FIRST_BAND, WORDING
from firststory.kernels.compiler import Array

FACETS = {"words": TERM, "fragments": FRAGMENT}
"""The kinds of feature by which whole groups are compared. The linker's odds speak for all the others."""
LINK = np.dtype([("story", "i4"), ("other", "i4"), ("log_odds", "f4"), ("chance", "f4")])
"""A story, the nearest member of one of its candidate events, and how likely the linker thought that event."""
SURE = 0.5
LEAST_LOG_ODDS = -10.0


class LinkGraph(NamedTuple):
    """What the two passes found. Stories are numbered oldest first."""

    leaders: Array
    """For each story, an earlier one that is surely of its event, or itself."""
    storylines: Array
    times: Array
    wordings: Array
    """A key that a story shares with its verbatim copies, and with most others."""
    links: Array
    facets: dict[str, Vectors]
    keys: dict[str, Array]
    """By facet, the key of each of its terms."""


class _Pass:
    """One run of the linker over a shard. Stories are numbered in the order of that run."""

    def __init__(self, options: Mapping[str, Any], times: Array | None = None, facets: Iterable[str] = ()) -> None:
        self.linker, self._times, self._position = Inspector(**options), times, 0
        self.facets = {name: Collector() for name in facets}
        self.decided: list[Decided] = []
        self.links: list[Array] = []

    def decide(self, batch: Analyzed) -> None:
        start, self._position = self._position, self._position + len(batch.stories)
        times = None if self._times is None else self._times[start : self._position]
        self.decided.append(self.linker.decide(batch, times))
        self.links.append(self._links(start))
        for name, collector in self.facets.items():  # now, before the linker's window drops them
            collector.add(*self.linker.features(FACETS[name]))

    def result(self) -> Decided:
        return Decided(*map(np.concatenate, zip(*self.decided, strict=True)))

    def _links(self, start: int) -> Array:
        ids, nearest, odds, _ = self.linker.candidates(EVENT)
        offered = (ids > 0) & (odds > 0)
        links = np.empty(offered.sum(), LINK)
        links["story"], links["other"] = start + offered.nonzero()[0], nearest[offered]
        links["log_odds"] = np.log(odds[offered])
        links["chance"] = (odds / (1 + (odds * offered).sum(axis=1, keepdims=True)))[offered]
        return links[links["log_odds"] > LEAST_LOG_ODDS]


class _Shard:
    """Analysed batches, to be read again. Their evidence is on disk, since it is several times as large as the text."""

    def __init__(self) -> None:
        self._spool, self._width = Spool(), 0
        self._batches: list[tuple[list[Story], SpooledArrays]] = []
        self.marks: list[Array] = []

    def add(self, batch: Analyzed) -> Analyzed:
        # Batches may have been encoded on different machines, none of which saw both lengths.
        if self._batches and batch.extra.shape[1] != self._width:
            raise InputError(
                f"vectors of {batch.extra.shape[1]} numbers follow ones of {self._width}. Use one encoder."
            )
        self._width = batch.extra.shape[1]
        self._batches.append((batch.stories, SpooledArrays(self._spool, batch.extra, *batch.evidence)))
        self.marks.append(batch.marks)
        return batch

    def batches(self, step: int) -> Iterator[Analyzed]:
        """From the last batch to the first if `step` is -1."""
        for (stories, arrays), marks in zip(self._batches[::step], self.marks[::step], strict=True):
            extra, *evidence = arrays.load()
            yield Analyzed(stories, Evidence(*evidence), marks, extra)


def _both_ways(batches: Iterable[Analyzed], options: Mapping[str, Any]) -> tuple[_Pass, _Pass, Array]:
    """The finished passes, and each story's marks."""
    first_pass, shard = _Pass({**options, "second_look": False}), _Shard()
    deque(pipelined(map(shard.add, batches), first_pass.decide), 0)
    forward, backward = _Pass(options, facets=FACETS), _Pass(options, -first_pass.result().times[::-1])
    marks = np.concatenate(shard.marks)
    for one in (forward, backward):
        one.linker.copy_statistics(first_pass.linker, marks)
    del first_pass
    with ThreadPoolExecutor(1) as second_core:
        for batch, mirror in zip(shard.batches(1), shard.batches(-1), strict=True):
            job = second_core.submit(backward.decide, in_order(mirror, -1))
            forward.decide(batch)
            job.result()
    del forward.linker, backward.linker  # before their findings are joined, which would be the peak of memory
    return forward, backward, marks


def link_both_ways(batches: Iterable[Analyzed], options: Mapping[str, Any]) -> LinkGraph:
    """There must be at least one story. Each pass decides alone, so the two make different mistakes."""
    forward, backward, marks = _both_ways(batches, options)
    decided, last = forward.result(), len(marks) - 1
    onward, returning = np.concatenate(forward.links), np.concatenate(backward.links)
    returning["story"], returning["other"] = last - returning["story"], last - returning["other"]
    events = decided.groups[:, EVENT], backward.result().groups[::-1, EVENT]
    return LinkGraph(
        leaders_of(decided.originals, onward, *events),
        decided.groups[:, STORYLINE],
        decided.times,
        np.where(marks[:, FIRST_BAND], marks[:, FIRST_BAND], marks[:, WORDING]),
        np.concatenate([onward, returning]),
        {name: unit_vectors(collector.vectors()) for name, collector in forward.facets.items()},
        {name: collector.keys for name, collector in forward.facets.items()},
    )


def leaders_of(originals: Array, links: Array, forward_events: Array, backward_events: Array) -> Array:
    """A story keeps a link of the forward pass only if that was sure and both passes put the two together."""
    links, leaders = links[links["chance"] > SURE], originals.copy()
    ours, theirs = links["story"], links["other"]
    kept = leaders[ours] == ours  # a reprint follows its original, whatever else it resembles
    for events in (forward_events, backward_events):
        kept &= events[ours] == events[theirs]
    leaders[ours[kept]] = theirs[kept]
    return np.asarray(leaders)


def in_order(batch: Analyzed, step: int) -> Analyzed:
    """A copy, reversed if `step` is -1."""
    order = np.arange(len(batch.stories))[::step]
    return Analyzed(batch.stories[::step], batch.evidence.take(order), batch.marks[order], batch.extra[order])
