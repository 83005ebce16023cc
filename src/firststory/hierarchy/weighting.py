"""SMART's term weights, with the IDF of a whole archive."""

from collections.abc import Iterable

import numpy as np

from firststory.analysis.evidence import Evidence
from firststory.detection.smart import frequency_weight, parse_weighting
from firststory.hierarchy.sparse import Collector, Vectors, unit_vectors
from firststory.kernels import Array, kernel

BACKGROUND_STORIES = 100
"""How many stories the shipped word frequencies count for: enough to steady a tiny archive, and no more."""


def weigh(batches: Iterable[Evidence], weighting: str, terms: int, background: bool) -> Vectors:
    """A unit vector of each story's heaviest terms. Each batch may be dropped as soon as it has been read."""
    scaling, with_idf = parse_weighting(weighting)
    collector, shares, extra = Collector(), [], BACKGROUND_STORIES * background
    for evidence in batches:
        entries, lengths = evidence.entries, np.diff(evidence.bounds)
        weights = np.empty(len(entries), np.float32)
        _scale(entries, evidence.bounds, scaling, weights)
        new = collector.add(entries["key"], weights, lengths)
        shares.append(entries["background"][new])
    vectors = collector.vectors()
    del collector  # its parts are as large as the vectors
    if with_idf:
        holding = np.bincount(vectors.cells["term"], minlength=vectors.width) + extra * np.concatenate(shares)
        idf = np.log2(np.maximum((vectors.size + extra) / holding, 1)).astype(np.float32)
        vectors.cells["weight"] *= idf[vectors.cells["term"]]
    return unit_vectors(vectors, terms)


@kernel
def _scale(entries: Array, bounds: Array, scaling: int, weights: Array) -> None:
    for story in range(len(bounds) - 1):
        highest = 1
        for at in range(bounds[story], bounds[story + 1]):
            highest = max(highest, entries[at]["count"])
        for at in range(bounds[story], bounds[story + 1]):
            weights[at] = frequency_weight(scaling, entries[at]["count"], highest)
