"""Retrospective INCR: each story joins the most similar prototype that has a story in the window."""

import math

import numpy as np

from firststory.clustering.sparse import Vectors
from firststory.kernels.compiler import Array, kernel, step, unsigned

_POSTING = np.dtype([("cluster", "i4"), ("weight", "f4"), ("next", "i4")])
"""A term's weight in the sum of a cluster. Rows below the vectors' width only start each term's list."""
_CLUSTER = np.dtype([("square", "f8"), ("product", "f4"), ("newest", "i4")])


def single_pass(vectors: Vectors, window: int, threshold: float) -> Array:
    """Each story's cluster."""
    labels, touched = np.empty(vectors.size, np.int64), np.empty(vectors.size + 1, np.int64)
    postings, clusters = np.zeros(vectors.width + len(vectors.cells), _POSTING), np.zeros(vectors.size, _CLUSTER)
    _run(vectors, int(window), float(threshold), postings, clusters, touched, labels)
    return labels


@kernel
def _run(
    vectors: Vectors, window: int, threshold: float, postings: Array, clusters: Array, touched: Array, labels: Array
) -> None:
    used, opened = vectors.width, 0
    for story in range(len(labels)):
        cells = vectors.cells[vectors.bounds[story] : vectors.bounds[story + 1]]
        chosen, best, shared = opened, threshold, 0.0
        for candidate in touched[: _search(cells, story - window, postings, clusters, touched)]:
            cluster = clusters[candidate]
            cosine = cluster["product"] / math.sqrt(cluster["square"])
            if cosine > best or (cosine == best and candidate > chosen):
                chosen, best, shared = candidate, cosine, cluster["product"]
            cluster["product"] = 0
        for cell in cells:
            at = postings[cell["term"]]["next"] if chosen < opened else 0
            while at and postings[at]["cluster"] != chosen:
                at = postings[at]["next"]
            if not at:
                at, used = used, used + 1
                postings[at]["cluster"], postings[at]["next"] = chosen, postings[cell["term"]]["next"]
                postings[cell["term"]]["next"] = at
            postings[at]["weight"] += cell["weight"]
        clusters[chosen]["square"] += 2 * shared + 1
        clusters[chosen]["newest"], labels[story] = story, chosen
        opened += chosen == opened


@step
def _search(cells: Array, oldest: int, postings: Array, clusters: Array, touched: Array) -> int:
    """Give each live cluster its product with a story, and unlink those that have left the window for good."""
    found = 0
    for cell in cells:
        before = postings[cell["term"]]
        while before["next"]:
            posting = postings[unsigned(before["next"])]
            cluster = clusters[unsigned(posting["cluster"])]
            if cluster["newest"] < oldest:
                before["next"] = posting["next"]
                continue
            touched[unsigned(found)] = posting["cluster"]
            found += cluster["product"] == 0
            cluster["product"] += cell["weight"] * posting["weight"]
            before = posting
    return found
