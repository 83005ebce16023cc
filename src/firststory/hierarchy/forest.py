"""A forest of binary trees over stories in time order, grown a pass at a time as in Yang's section 3.2."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from firststory.hierarchy.buckets import Buckets, merge_buckets
from firststory.hierarchy.sparse import Groups, Vectors, add_up
from firststory.kernels import Array

MERGE = np.dtype([("left", "i8"), ("right", "i8"), ("height", "f8")])
"""As in SciPy, the n stories are nodes 0 to n - 1, and merge i makes node n + i."""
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
        self._roots = np.arange(vectors.size)
        self._merges = np.empty(max(vectors.size - 1, 0), MERGE)
        self._heights = np.zeros(2 * vectors.size)
        self.floor = 0.0
        """Added to the height of later merges, so that each level of the tree lies above the last."""

    def __len__(self) -> int:
        return len(self._roots)

    def unite(self, groups: Array | None = None, fewest: int = 1) -> None:
        """Merge until each group of stories is one tree, or only `fewest` trees are left."""
        while self.grow(groups=groups, fewest=fewest):
            pass

    def regrow(self) -> None:
        """Flatten every tree and grow it again from its stories, now that no bucket's edge runs through it."""
        groups, self.labels, self._roots = self.labels, np.arange(len(self.labels)), np.arange(len(self.labels))
        self.unite(groups)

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
        self._apply(trees[steps["kept"]].tolist(), trees[steps["absorbed"]].tolist(), steps["cost"].tolist())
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

    def _apply(self, kept: list[int], absorbed: list[int], costs: list[float]) -> None:
        count, roots, heights = len(self.labels), self._roots, self._heights
        for node, (one, other, cost) in enumerate(zip(kept, absorbed, costs, strict=True), 2 * count - len(self)):
            # Just under 1, so that a merge never ties with the level above.
            heights[node] = max(self.floor + min(max(cost, 1e-6), 1 - 1e-6), heights[roots[one]], heights[roots[other]])
            self._merges[node - count], roots[one] = (roots[one], roots[other], heights[node]), node
        owners = np.arange(len(self))
        for one, other in zip(kept[::-1], absorbed[::-1], strict=True):
            owners[other] = owners[one]
        left, labels = np.unique(owners[self.labels], return_inverse=True)
        order = (np.bincount(labels, np.arange(count)) / np.bincount(labels)).argsort(kind="stable")
        self._roots, self.labels = roots[left[order]], order.argsort()[labels]

    def merges(self) -> Array:
        """Of a forest that has become one tree: its MERGEs, lowest first."""
        count, order = len(self.labels), self._merges["height"].argsort(kind="stable")
        merges, nodes = self._merges[order], np.concatenate([np.arange(count), count + order.argsort()])
        merges["left"], merges["right"] = nodes[merges["left"]], nodes[merges["right"]]
        return merges
