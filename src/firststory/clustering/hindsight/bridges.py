"""Links to events that went quiet for longer than two shards overlap.

A bridge is a shard's stories that seem to resume older news, together with that news. The linker reads it like a shard.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from firststory.clustering.hindsight.passes import LinkGraph
from firststory.clustering.hindsight.shards import ArchiveGraph
from firststory.clustering.sparse import products, unit_vectors
from firststory.detection.linker.method import Linker
from firststory.kernels.compiler import Array

HEAVIEST_WORDS = 16
LEAST_COSINE = 0.3


def bridges_of(graph: ArchiveGraph) -> dict[int, Array]:
    """By the index of each shard that needs one. None is longer than its shard."""
    bridges = {}
    for at, (later, older) in enumerate(_resumptions(graph), 1):
        stories = np.union1d(later, older)
        cosines = products(graph.facet("words", stories)[0], stories.searchsorted(later), stories.searchsorted(older))
        closest = np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines > LEAST_COSINE)]
        chosen = closest[np.sort(np.unique(later[closest], return_index=True)[1])][: len(graph.shards[at]) // 2]
        if len(chosen):
            bridges[at] = np.union1d(later[chosen], older[chosen])
    return bridges


def _resumptions(graph: ArchiveGraph) -> Iterator[tuple[Array, Array]]:
    """The stories that bring a heavy word or a whole wording into a shard, and the older ones that last had it."""
    known, last_holders = np.zeros(0, np.uint64), np.zeros(0, np.int64)
    for before, shard in pairwise(graph.shards):
        keys, holders = _heaviest(graph, before.start, shard.start)
        recent = last_holders >= shard.start - Linker.window
        keys, holders = np.append(known[recent], keys)[::-1], np.append(last_holders[recent], holders)[::-1]
        known, lasts = np.unique(keys, return_index=True)
        last_holders = holders[lasts]

        keys, holders = _heaviest(graph, shard.start, shard.stop)
        keys, firsts = np.unique(keys, return_index=True)
        found = known.searchsorted(keys).clip(max=len(known) - 1)
        later, older = holders[firsts], last_holders[found]
        unlinked = (later >= before.stop) & (graph.leaders[later] == later)
        wanted = np.flatnonzero(unlinked & (known[found] == keys) & (older >= later - Linker.window))
        wanted = wanted[np.lexsort((older[wanted], later[wanted]))]
        yield later[wanted], older[wanted]


def _heaviest(graph: ArchiveGraph, start: int, stop: int) -> tuple[Array, Array]:
    """The keys of some stories' heaviest words and then of their wordings, and the story that holds each."""
    words, keys = graph.facet("words", stories := np.arange(start, stop))
    cells, bounds, _ = unit_vectors(words, HEAVIEST_WORDS)
    return np.append(keys[cells["term"]], graph.wordings[stories]), np.append(stories.repeat(np.diff(bounds)), stories)


def add_bridges(graph: ArchiveGraph, bridges: dict[int, Array], bridge_graphs: Iterable[LinkGraph]) -> None:
    """Add the links that each bridge has between its shard and earlier stories."""
    for (at, stories), bridge_graph in zip(bridges.items(), bridge_graphs, strict=True):
        found, start = bridge_graph.links.copy(), graph.shards[at].start
        found["story"], found["other"] = stories[found["story"]], stories[found["other"]]
        graph.add_links(at, found[(found["story"] < start) != (found["other"] < start)])
        led = (stories >= start) & (stories[bridge_graph.leaders] < start)
        graph.leaders[stories[led]] = stories[bridge_graph.leaders[led]]
