"""Merging the groups of an archive, and dividing its events, with one shard's stories in memory at a time."""

from itertools import pairwise

import numpy as np

from firststory.clustering.forest import Forest, Growth
from firststory.clustering.hindsight.pairs import PairScorer, merged
from firststory.clustering.hindsight.shards import ArchiveGraph
from firststory.clustering.sparse import Groups, followed, renumbered
from firststory.detection.linker.method import Linker
from firststory.kernels.compiler import Array

MOST_OUTSIDE = 50_000
"""So many stories of other shards may stand for the groups that a shard continues."""
SUB_EVENTS = Growth(balanced=True, dearest=0.5)
"""Two parts of an event stay apart if joining them would lose more than one story's worth of their vectors' length."""


def merged_by_shard(graph: ArchiveGraph, labels: Array, score_pairs: PairScorer) -> Array:
    """Oldest shard first. Each merges its own groups, and those of earlier shards that it has links to."""
    owners = np.arange(labels.max() + 1)
    for at, shard in enumerate(graph.shards):
        first = max(shard.start - Linker.window, 0)  # no bridge reaches further back
        groups = labels[first : shard.stop + Linker.window]
        while (owners[groups] != groups).any():
            groups = owners[groups]
        links, own = graph.links_near(at), range(graph.bounds[at], shard.stop)
        stories = _stories_for(own, links, groups, first)
        part, before = graph.part(stories, links), groups[stories - first]
        del links
        after = merged(part, renumbered(before), score_pairs)
        owners[before] = before[np.unique(after, return_index=True)[1]][after]
        del part
    return renumbered(followed(owners)[labels])


def _stories_for(own: range, links: Array, groups: Array, first: int) -> Array:
    """A shard's own stories, the earlier ones that they are linked to, and the nearest others of the same groups.

    `groups` are those of the stories from `first` on.
    """
    earlier, later = np.minimum(links["story"], links["other"]), np.maximum(links["story"], links["other"])
    wanted = np.zeros(len(groups), bool)
    wanted[own.start - first : own.stop - first] = True
    wanted[earlier[(later >= own.start) & (later < own.stop)] - first] = True
    others = np.flatnonzero(np.isin(groups, groups[wanted]) & ~wanted)
    others = others[np.lexsort((abs(2 * (others + first) - own.start - own.stop), groups[others]))]
    ranks = np.arange(len(others)) - groups[others].searchsorted(groups[others])
    wanted[others[ranks.argsort(kind="stable")[:MOST_OUTSIDE]]] = True  # so only the largest groups lose any
    return first + np.flatnonzero(wanted)


def sub_events(graph: ArchiveGraph, events: Array) -> Array:
    """`events` are numbered in order of first appearance. Each is divided with the shard in which it starts."""
    labels, (members, bounds) = np.empty_like(events), Groups.of(events)
    for start, stop in pairwise(bounds[members[bounds[:-1]].searchsorted(graph.bounds)]):
        if len(stories := np.sort(members[start:stop])):
            forest = Forest(graph.facet("words", stories)[0], SUB_EVENTS)
            forest.unite(events[stories] - events[stories[0]])
            labels[stories] = start + forest.labels
    return labels
