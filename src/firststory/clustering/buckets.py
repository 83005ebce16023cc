"""Agglomeration within buckets. A batch of buckets is plain arrays, so any process can merge it."""

import math
from typing import Any, NamedTuple

import numpy as np

from firststory.clustering.sparse import Vectors
from firststory.kernels.compiler import Array, int64, kernel, step, unsigned

STEP = np.dtype([("kept", "i8"), ("absorbed", "i8"), ("cost", "f8")])
"""Two clusters, by their place in the batch, become one in the first one's place. A cost is from 0 to 1."""
_SLOT = np.dtype([("size", "f8"), ("square", "f8"), ("cost", "f8"), ("partner", "i8")])
_LINK = np.dtype([("cluster", "i4"), ("weight", "f4"), ("next", "i4")])
_NEVER = 2.0


class Buckets(NamedTuple):
    sums: Vectors
    """Each cluster's prototype, at the length of the sum of its stories."""
    sizes: Array
    bounds: Array
    """Where each bucket starts among the clusters, and where the last one ends."""
    quotas: Array
    """The most merges that each bucket may make."""
    threshold: float
    """The least cosine of two prototypes that may merge."""
    balanced: bool
    """Merge the pair that loses the least length, as Ward does, in place of the one with the best group average."""


def merge_buckets(buckets: Buckets) -> Array:
    """The STEPs of every bucket, in the order made."""
    largest, steps = np.diff(buckets.bounds).max(), np.empty(buckets.quotas.sum(), STEP)
    heads, links = np.zeros(buckets.sums.width, np.int32), np.empty(len(buckets.sums.cells) + 1, _LINK)
    return steps[: _merge(buckets, heads, links, np.empty((largest, largest)), np.empty(largest, _SLOT), steps)]


@kernel
def _merge(buckets: Buckets, heads: Array, links: Array, products: Array, slots: Array, steps: Array) -> int:
    made = 0
    for bucket in range(len(buckets.quotas)):
        start, size = buckets.bounds[bucket], buckets.bounds[bucket + 1] - buckets.bounds[bucket]
        live = slots[:size]
        _multiply_all(buckets.sums, start, size, heads, links, products)
        for at in range(size):
            live[at]["size"], live[at]["square"] = buckets.sizes[start + at], products[at, at]
            _find_partner(buckets, products, live, at)
        for _ in range(buckets.quotas[bucket]):
            best = int64(0)
            for at in range(size):
                if live[at]["cost"] < live[best]["cost"]:
                    best = at
            if live[best]["cost"] == _NEVER:
                break
            partner, made_step = live[best]["partner"], steps[made]
            made_step["kept"], made_step["absorbed"] = start + partner, start + best
            made_step["cost"] = live[best]["cost"]
            made += 1
            _absorb(buckets, products, live, partner, best)
    return made


@step
def _multiply_all(sums: Vectors, start: int, size: int, heads: Array, links: Array, products: Array) -> None:
    """The lower triangle of dot products, by way of a linked list of the clusters that hold each term."""
    used = 0
    for at in range(size):
        row = products[at]
        row[: at + 1] = 0
        for cell in sums.cells[sums.bounds[start + at] : sums.bounds[start + at + 1]]:
            used += 1
            links[used]["cluster"], links[used]["weight"], links[used]["next"] = at, cell["weight"], heads[cell["term"]]
            heads[cell["term"]] = following = used
            while following:
                link = links[unsigned(following)]
                row[unsigned(link["cluster"])] += cell["weight"] * link["weight"]
                following = link["next"]
    for cell in sums.cells[sums.bounds[start] : sums.bounds[start + size]]:
        heads[cell["term"]] = 0


@step
def _cost(buckets: Buckets, product: float, one: Any, other: Any) -> float:
    if buckets.threshold > 0 and (product**2 < buckets.threshold**2 * one["square"] * other["square"] or product <= 0):
        return _NEVER
    square, size = one["square"] + other["square"] + 2 * product, one["size"] + other["size"]
    if buckets.balanced:
        lost = max(math.sqrt(one["square"]) + math.sqrt(other["square"]) - math.sqrt(square), 0.0)
        return float(lost / (1 + lost))
    # A sum's square is the similarity of all pairs of its stories, among them each story's 1 with itself.
    return float(min(max(1 - (square - size) / (size * (size - 1)), 0.0), 1.0))


@step
def _find_partner(buckets: Buckets, products: Array, live: Array, at: int) -> None:
    """Among the clusters before it, so that each pair is costed once. Of equals, the nearest in time."""
    least, partner = _NEVER, -1
    for other in range(at - 1, -1, -1):
        if live[other]["size"]:
            cost = _cost(buckets, products[at, other], live[at], live[other])
            if cost < least:
                least, partner = cost, other
    live[at]["cost"], live[at]["partner"] = least, partner


@step
def _absorb(buckets: Buckets, products: Array, live: Array, kept: int, absorbed: int) -> None:
    live[kept]["square"] += live[absorbed]["square"] + 2 * products[absorbed, kept]
    live[kept]["size"] += live[absorbed]["size"]
    live[absorbed]["size"], live[absorbed]["cost"] = 0, _NEVER
    for at in range(len(live)):
        products[max(at, kept), min(at, kept)] += products[max(at, absorbed), min(at, absorbed)]
    for at in range(kept, len(live)):
        if not live[at]["size"]:
            continue
        if at == kept or live[at]["partner"] == kept or live[at]["partner"] == absorbed:
            _find_partner(buckets, products, live, at)
            continue
        cost = _cost(buckets, products[at, kept], live[at], live[kept])
        if cost < live[at]["cost"]:
            live[at]["cost"], live[at]["partner"] = cost, kept
