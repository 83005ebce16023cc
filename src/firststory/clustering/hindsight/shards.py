"""A long archive is linked in overlapping time shards, each on its own. Their graphs are then joined."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from firststory.clustering.hindsight.passes import FACETS, LinkGraph
from firststory.clustering.sparse import Collector, commonest
from firststory.kernels.compiler import Array

LEAD_IN = 8
"""One in so many of a shard's stories is also in the shard before it."""


def shards_of(count: int, most: int) -> list[range]:
    """As few as will do, of equal length and at most `most` stories each."""
    lead_in = most // LEAD_IN
    number = max(-(-(count - lead_in) // (most - lead_in)), 1)
    starts = [(count - lead_in) * at // number for at in range(number + 1)]
    return [range(start, following + lead_in) for start, following in pairwise(starts)]


def stitched(graphs: Iterable[LinkGraph], shards: Sequence[range]) -> LinkGraph:
    """Of two shards that hold a story, the earlier knows more of its past and the later more of its future."""
    count = shards[-1].stop
    leaders, storylines = np.empty((2, count), np.int64)
    times = np.empty(count)
    wordings, links, facets = [], [], {name: Collector() for name in FACETS}
    done = numbered = 0
    for graph, shard, following in zip(graphs, shards, [*shards[1:], range(count, count)], strict=True):
        lead_in = done - shard.start
        leaders[done : shard.stop] = graph.leaders[lead_in:] + shard.start
        storylines[done : shard.stop] = _continued(graph.storylines, storylines[shard.start : done], numbered)
        numbered += graph.storylines.max() + 1
        # Each shard's clock starts at its own first story.
        times[done : shard.stop] = graph.times[lead_in:] + (times[done - 1] - graph.times[lead_in - 1] if done else 0)
        wordings.append(graph.wordings[lead_in:])
        story, other = graph.links["story"], graph.links["other"]
        links.append(graph.links[np.where(other < story, story >= lead_in, story < following.start - shard.start)])
        links[-1]["story"] += shard.start
        links[-1]["other"] += shard.start
        for name, vectors in graph.facets.items():
            cells, bounds, _ = vectors.part(lead_in, vectors.size)
            facets[name].add(graph.keys[name][cells["term"]], cells["weight"], np.diff(bounds))
        done = shard.stop
    return LinkGraph(
        leaders,
        storylines,
        times,
        np.concatenate(wordings),
        np.concatenate(links),
        {name: collector.vectors() for name, collector in facets.items()},
        {name: collector.keys for name, collector in facets.items()},
    )


def _continued(own: Array, before: Array, unused: int) -> Array:
    """A shard's storylines after its lead-in. Each goes on under the number that most of its lead-in had `before`."""
    lead_in, later = np.split(own, [len(before)])
    numbers = unused + np.arange(own.max() + 1)
    numbers[lead_in] = commonest(before, lead_in)
    return numbers.take(later)
