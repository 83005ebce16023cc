"""Links to events that went quiet for longer than two shards overlap.

A bridge is a shard's stories that seem to resume older news, together with that news. The linker reads it like a shard.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from firststory.clustering.hindsight.passes import LinkGraph
from firststory.clustering.sparse import products, unit_vectors
from firststory.detection.linker.method import Linker
from firststory.kernels.compiler import Array

HEAVIEST_WORDS = 16
LEAST_COSINE = 0.3


def bridges_of(graph: LinkGraph, shards: Sequence[range]) -> dict[int, Array]:
    """By the start of each shard that needs one. None is longer than its shard."""
    bridges = {}
    for shard, later, older in _resumptions(graph, shards):
        cosines = products(graph.facets["words"], later, older)
        closest = np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines > LEAST_COSINE)]
        chosen = closest[np.sort(np.unique(later[closest], return_index=True)[1])][: len(shard) // 2]
        if len(chosen):
            bridges[shard.start] = np.union1d(later[chosen], older[chosen])
    return bridges


def _resumptions(graph: LinkGraph, shards: Sequence[range]) -> Iterator[tuple[range, Array, Array]]:
    """The stories that bring a heavy word or a whole wording into a shard, and the older ones that last had it."""
    words = graph.facets["words"]
    wordings = words.width + np.unique(graph.wordings, return_inverse=True)[1]  # numbered as further words
    last_holder = np.full(wordings.max() + 1, -1)

    def heaviest(start: int, stop: int) -> tuple[Array, Array]:
        cells, bounds, _ = unit_vectors(words.part(start, stop), HEAVIEST_WORDS)
        stories = np.arange(start, stop)
        return np.append(cells["term"], wordings[stories]), np.append(stories.repeat(np.diff(bounds)), stories)

    for before, shard in pairwise(shards):
        np.maximum.at(last_holder, *heaviest(before.start, shard.start))
        terms, holders = heaviest(shard.start, shard.stop)
        firsts = np.unique(terms, return_index=True)[1]
        later, older = holders[firsts], last_holder[terms[firsts]]
        unlinked = (later >= before.stop) & (graph.leaders[later] == later)
        wanted = unlinked & (older >= np.maximum(later - Linker.window, 0))
        yield shard, later[wanted], older[wanted]


def with_bridges(graph: LinkGraph, bridges: dict[int, Array], bridge_graphs: Iterable[LinkGraph]) -> LinkGraph:
    """Add the links that each bridge has between its shard and earlier stories."""
    leaders, links = graph.leaders.copy(), [graph.links]
    for (start, stories), bridge_graph in zip(bridges.items(), bridge_graphs, strict=True):
        found = bridge_graph.links.copy()
        found["story"], found["other"] = stories[found["story"]], stories[found["other"]]
        links.append(found[(found["story"] < start) != (found["other"] < start)])
        led = (stories >= start) & (stories[bridge_graph.leaders] < start)
        leaders[stories[led]] = stories[bridge_graph.leaders[led]]
    return graph._replace(leaders=leaders, links=np.concatenate(links))
