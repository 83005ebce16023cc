"""A forest of binary trees over stories in time order, grown a pass at a time as in Yang's section 3.2."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from firststory.clustering.buckets import Buckets, merge_buckets
from firststory.clustering.sparse import Groups, Vectors, add_up, followed
from firststory.kernels.compiler import Array

MERGE = np.dtype([("left", "i8"), ("right", "i8"), ("height", "f8")])
"""As in SciPy, the n stories are nodes 0 to n - 1, and merge i makes node n + i."""
_JOIN = np.dtype([("kept", "i8"), ("absorbed", "i8"), ("height", "f8")])
"""A merge as a pass notes it: by one story of each tree."""
BATCH_CLUSTERS = 4000

Mapper = Callable[[Callable[[Buckets], Array], list[Buckets]], Iterable[Array]]
"""Like `map`. One that runs on other cores or machines gives the same trees."""


@dataclass(frozen=True, kw_only=True)
class Growth:
    bucket_size: int = 400
    reduction: float = 0.5
    terms: int = 100
    balanced: bool = False
    dearest: float = 1.0
    """The highest cost at which two trees merge."""
    mapper: Mapper = map


class Forest:
    def __init__(self, vectors: Vectors, growth: Growth) -> None:
        self._vectors, self._growth = vectors, growth
        self.labels = np.arange(vectors.size)
        """Each story's tree. Trees are numbered in order of their stories' mean position."""
        self._delegates = np.arange(vectors.size)
        self._joins = [np.zeros(0, _JOIN)]
        self._flattened: Array | None = None
        self.floor = 0.0
        """Added to the height of later merges, so that each level of the tree lies above the last."""

    def __len__(self) -> int:
        return len(self._delegates)

    def unite(self, groups: Array | None = None, fewest: int = 1) -> None:
        """Merge until each group of stories is one tree, or only `fewest` trees are left."""
        while self.grow(groups=groups, fewest=fewest):
            pass

    def regrow(self) -> None:
        """Flatten every tree, to grow again from its stories now that no bucket's edge runs through it.

        That moves no story between trees, so it waits for `merges`, and only the last time counts.
        """
        self._flattened, self._joins = self.labels, self._joins[:1]

    def grow(
        self, threshold: float = 0.0, *, groups: Array | None = None, fewest: int = 1, shifted: bool = False
    ) -> int:
        """One pass over the buckets, none of which holds trees of two `groups`. Returns how many merges it made."""
        if len(self) <= fewest:
            return 0
        trees, bounds = self._buckets(groups, shifted)
        if not len(trees):
            return 0
        steps = self._steps(trees, bounds, threshold)
        # A step needs those before it in its bucket, so it counts as no cheaper than they were.
        offsets = 2 * bounds.searchsorted(steps["kept"], "right")
        costs = np.maximum.accumulate(steps["cost"] + offsets) - offsets
        allowed = min(len(self) - fewest, int(np.count_nonzero(costs <= self._growth.dearest)))
        steps = steps[np.sort(costs.argsort(kind="stable")[:allowed])]
        self._apply(trees[steps["kept"]], trees[steps["absorbed"]], steps["cost"])
        return len(steps)

    def _buckets(self, groups: Array | None, shifted: bool) -> tuple[Array, Array]:
        """The trees that have a neighbour to merge with, in order, and where each bucket of them starts."""
        of_tree, size = np.zeros(len(self), np.int64), self._growth.bucket_size
        if groups is not None:
            of_tree[self.labels] = groups
        trees, bounds = Groups.of(np.where(np.bincount(of_tree)[of_tree] > 1, of_tree, -1))
        ranks = np.arange(len(trees)) - bounds[:-1].repeat(np.diff(bounds))
        starts = (ranks == 0) | ((ranks + shifted * (size // 2)) % size == 0)
        return trees, np.append(np.flatnonzero(starts), len(trees))

    def _steps(self, trees: Array, bounds: Array, threshold: float) -> Array:
        growth, places = self._growth, np.full(len(self), -1)
        places[trees] = np.arange(len(trees))
        stories = Groups.of(places[self.labels])
        sums, sizes = add_up(self._vectors, stories, growth.terms), np.diff(stories.bounds)
        quotas = np.maximum(np.diff(bounds) - np.ceil(np.diff(bounds) * growth.reduction).astype(np.int64), 1)
        cuts = np.unique([*bounds.searchsorted(np.arange(0, len(trees), BATCH_CLUSTERS)), len(quotas)])
        batches = [
            Buckets(
                sums.part(bounds[first], bounds[stop]),
                sizes[bounds[first] : bounds[stop]],
                bounds[first : stop + 1] - bounds[first],
                quotas[first:stop],
                float(threshold),
                growth.balanced,
            )
            for first, stop in pairwise(cuts)
        ]
        found = [steps.copy() for steps in growth.mapper(merge_buckets, batches)]
        for steps, start in zip(found, bounds[cuts[:-1]], strict=True):
            steps["kept"] += start
            steps["absorbed"] += start
        return np.concatenate(found)

    def _apply(self, kept: Array, absorbed: Array, costs: Array) -> None:
        joins = np.empty(len(costs), _JOIN)
        joins["kept"], joins["absorbed"] = self._delegates[kept], self._delegates[absorbed]
        joins["height"] = self.floor + costs.clip(1e-6, 1 - 1e-6)  # so that a merge never ties with another level
        self._joins.append(joins)
        owners = np.arange(len(self))
        owners[absorbed] = kept
        survives = owners == np.arange(len(self))
        labels = (survives.cumsum() - 1)[followed(owners)][self.labels]
        order = (np.bincount(labels, np.arange(len(labels))) / np.bincount(labels)).argsort(kind="stable")
        self._delegates, self.labels = self._delegates[survives][order], order.argsort(kind="stable")[labels]

    def merges(self) -> Array:
        """Of a forest that has become one tree: its MERGEs, lowest first."""
        below = Forest(self._vectors, self._growth)
        if self._flattened is not None:
            below.unite(self._flattened)
        return _as_merges(np.concatenate(below._joins + self._joins))


def _as_merges(joins: Array) -> Array:
    count, rows = len(joins) + 1, []
    parents, heights = list(range(2 * count)), [0.0] * count

    def root(node: int) -> int:
        while parents[node] != node:
            parents[node] = parents[parents[node]]
            node = parents[node]
        return node

    for node, (kept, absorbed, height) in enumerate(joins.tolist(), count):
        left, right = root(kept), root(absorbed)
        parents[left] = parents[right] = node
        heights.append(max(height, heights[left], heights[right]))
        rows.append((left, right, heights[node]))
    order = np.argsort(heights[count:], kind="stable")
    merges, nodes = np.array(rows, MERGE)[order], np.concatenate([np.arange(count), count + order.argsort()])
    merges["left"], merges["right"] = nodes[merges["left"]], nodes[merges["right"]]
    return merges
