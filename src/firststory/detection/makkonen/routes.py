"""The gazetteer as the paper's ontology."""

from functools import lru_cache

import numpy as np

from firststory.analysis.places import Gazetteer
from firststory.kernels import Array


@lru_cache(maxsize=2)
def routes_of(gazetteer: Gazetteer) -> tuple[Array, Array]:
    """Every path of every place, and the bounds of each place's own. A river has one through each of its countries."""
    other_bounds, others = gazetteer.other_paths
    places = np.arange(len(other_bounds), dtype=np.int32)
    return np.insert(gazetteer.paths, places[:-1].repeat(np.diff(other_bounds)), others, axis=0), other_bounds + places
