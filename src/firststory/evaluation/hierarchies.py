"""The clusters of a partition, a tree or a list of sets, as candidates for each event's best match."""

from collections import Counter
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from firststory.core.errors import InputError
from firststory.evaluation.arrays import NONE, Array
from firststory.evaluation.gold import Gold
from firststory.evaluation.partitions import Overlap


class Candidates(NamedTuple):
    overlaps: Array
    """Rows of event, cluster and the stories that they share. A pair that cannot be the best may be left out."""
    members: Callable[[int], Array]
    """The places of a cluster's stories."""
    sizes: Array
    """How many of each cluster's stories are counted."""


def of_partition(clusters: Array, gold: Gold, counted: Array) -> Candidates:
    overlap = Overlap(gold.events[gold.labelled], clusters[gold.labelled])
    overlaps = np.column_stack([overlap.events, overlap.clusters, overlap.shared])
    order, bounds = np.argsort(clusters, kind="stable"), np.concatenate([[0], np.bincount(clusters).cumsum()])
    return Candidates(overlaps, lambda at: order[bounds[at] : bounds[at + 1]], np.bincount(clusters, counted))


def of_hierarchy(hierarchy: Any, gold: Gold, counted: Array) -> Candidates:
    """Read a SciPy linkage (a two-dimensional array), a parent array, or any iterable of sets of ids."""
    if hasattr(hierarchy, "linkage"):  # what `cluster` returns
        hierarchy = hierarchy.linkage()
    if isinstance(hierarchy, np.ndarray) and hierarchy.ndim == 2:
        return _of_tree(_linkage_parents(hierarchy, gold), gold, counted)
    if isinstance(hierarchy, str | dict) or not isinstance(hierarchy, Iterable):
        raise InputError(
            f"the hierarchy is a {type(hierarchy).__name__}. Give a SciPy linkage, a parent array or sets of ids."
        )
    items = list(hierarchy)
    if items and all(isinstance(item, Real) for item in items):
        return _of_tree(_checked_parents(np.array(items, float), gold), gold, counted)
    return _of_sets(items, gold, counted)


def _of_sets(sets: list[Any], gold: Gold, counted: Array) -> Candidates:
    members, overlaps = [], [np.empty((0, 3), np.int64)]
    for cluster, ids in enumerate(sets):
        where = f"the hierarchy, cluster {cluster + 1}"
        if isinstance(ids, str | dict) or not isinstance(ids, Iterable):
            raise InputError(f"{where} is {ids!r:.60}. Give each cluster as a set or list of ids.")
        places = np.fromiter({place for story_id in ids for place in gold.places(story_id, where)}, np.int64)
        events = gold.events[places]
        events, shared = np.unique(events[events != NONE], return_counts=True)
        overlaps.append(np.column_stack([events, np.full(len(events), cluster), shared]))
        members.append(places)
    sizes = np.array([counted[places].sum() for places in members], np.int64)
    return Candidates(np.concatenate(overlaps), members.__getitem__, sizes)


def _of_tree(parents: Array, gold: Gold, counted: Array) -> Candidates:
    """Climb from the leaves, adding the smaller tallies of events to the largest: n log n for any shape.

    A node that adds none of an event's stories to its largest child is no better a match for it, and is skipped.
    """
    gold.require_one_order("the tree")
    parents[list(gold.rows)] = parents[: len(gold)].copy()
    children: list[list[int]] = [[] for _ in parents]
    roots: list[int] = []
    for node, parent in enumerate(parents.tolist()):
        (roots if parent == NONE else children[parent]).append(node)
    downward = _depth_first(roots, children)
    if len(downward) < len(parents):
        raise InputError("the hierarchy has a cycle. Every chain of parents must end at a root, marked -1.")

    tallies = {place: Counter([int(gold.events[place])]) for place in gold.labelled.tolist()}
    overlaps = [(int(gold.events[place]), place, 1) for place in tallies]
    sizes, spans = counted.astype(int).tolist() + [0] * (len(parents) - len(gold)), [1] * len(parents)
    for node in reversed(downward):
        if not children[node]:
            continue
        sizes[node] = sum(sizes[child] for child in children[node])
        spans[node] += sum(spans[child] for child in children[node])
        *smaller, tally = sorted((tallies.pop(child, Counter()) for child in children[node]), key=len)
        for other in smaller:
            tally.update(other)
        overlaps += [(event, node, tally[event]) for other in smaller for event in other]
        tallies[node] = tally

    order, starts = np.array(downward), np.argsort(downward)

    def members(node: int) -> Array:
        below = order[starts[node] : starts[node] + spans[node]]
        return below[below < len(gold)]

    return Candidates(np.array(overlaps), members, np.array(sizes))


def _depth_first(roots: list[int], children: list[list[int]]) -> list[int]:
    order, waiting = [], list(roots)
    while waiting:
        order.append(waiting.pop())
        waiting += children[order[-1]]
    return order


def _linkage_parents(linkage: Array, gold: Gold) -> Array:
    count = len(gold)
    if linkage.shape[1] != 4 or linkage.dtype.kind not in "fiu" or len(linkage) != count - 1:
        raise InputError(
            f"the linkage has the shape {linkage.shape}, but the {count:,} stories of {gold.name} need "
            f"{(count - 1, 4)}, in numbers. Cluster the whole stream, in its order."
        )
    joined = linkage[:, :2].ravel()
    if not np.array_equal(np.sort(joined), np.arange(2 * count - 2)):
        raise InputError("the linkage does not join every story and cluster exactly once. Give one in SciPy's form.")
    parents = np.full(2 * count - 1, NONE)
    parents[joined.astype(np.int64)] = np.arange(count, 2 * count - 1).repeat(2)
    return parents


def _checked_parents(parents: Array, gold: Gold) -> Array:
    parents = np.where(parents == np.arange(len(parents)), NONE, parents)  # the other usual mark of a root
    if len(parents) < len(gold) or not np.isin(parents, [NONE, *range(len(gold), len(parents))]).all():
        raise InputError(
            f"the hierarchy is not a parent array for {gold.name}: nodes 0 to {len(gold) - 1} must be its stories, "
            "and each parent -1 or a node after those. Pass a flat list of labels as the run instead."
        )
    return parents.astype(np.int64)
