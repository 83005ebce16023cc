"""Facets: the linker's features of each story, as one vector for each kind of thing that two groups can share."""

import numpy as np

from firststory.analysis import evidence as e
from firststory.analysis.places import Gazetteer
from firststory.detection.layout import IN_LEAD, NONE
from firststory.detection.linker import rules as r
from firststory.hierarchy.sparse import Collector, Vectors, unit_vectors
from firststory.kernels import Array

OF_FEATURES = {
    # name: (kind of entry, flags that it must have)
    "words": (e.TERM, 0),
    "lead": (e.TERM, IN_LEAD),
    "title": (e.TERM, e.IN_TITLE),
    "proper": (e.TERM, e.IN_NAME),
    "names": (e.NAME, 0),
    "places": (e.PLACE, 0),
    "numbers": (e.NUMBER, 0),
    "times": (e.TIME, 0),
    "phrases": (e.PHRASE, 0),
    "fragments": (e.FRAGMENT, 0),
}
TIERS = {"country": 2, "region": 3, "city": 4}
"""Of the main place, by column of the gazetteer's paths."""
FACETS = (*OF_FEATURES, *TIERS, "day", "source")
_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # a key table needs keys that look like hashes


class Facets:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._paths = gazetteer.paths
        self._collectors = {name: Collector() for name in FACETS}

    def add(self, stories: Array, features: Array, keys: Array) -> None:
        """Take the linker's records of some stories, with their features end to end."""
        owners = np.arange(len(stories)).repeat(stories["stop"] - stories["first"])
        kinds, flags, weights = (features[field].copy() for field in ("kind", "flags", "weight"))
        for name, (kind, needed) in OF_FEATURES.items():
            at = np.flatnonzero((kinds == kind) & (flags & needed == needed))
            self._collectors[name].add(keys[at], weights[at], np.bincount(owners[at], minlength=len(stories)))
        places, offsets = stories["facts"][:, r.MAIN_PLACE_FACT].astype(int), stories["facts"][:, r.DAY_FACT]
        for name, column in TIERS.items():
            self._add_one(name, self._paths[places, column], (places != NONE) & (self._paths[places, column] != NONE))
        self._add_one("day", stories["day"] + offsets.astype(int), offsets != r.NO_DAY)
        self._add_one("source", stories["source"], stories["source"] != 0)

    def _add_one(self, name: str, values: Array, known: Array) -> None:
        keys = values[known].astype(np.uint64) * _SPREAD
        self._collectors[name].add(keys, np.ones(len(keys)), known.astype(np.int64))

    def vectors(self) -> dict[str, Vectors]:
        return {name: unit_vectors(collector.vectors()) for name, collector in self._collectors.items()}
