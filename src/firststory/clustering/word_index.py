"""Which clusters match a few words."""

import math

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.evidence import IN_TITLE
from firststory.analysis.language_id import language_of
from firststory.clustering.archive import Archive
from firststory.clustering.sparse import Groups
from firststory.clustering.spool import Spool, SpooledArrays
from firststory.core.batches import batched
from firststory.core.story import Story
from firststory.kernels.compiler import Array


class WordIndex:
    def __init__(self, stories: Archive) -> None:
        self._analyzer, self._size = Analyzer(tagged=False), len(stories)
        self._languages = sorted(set(map(language_of, stories)))
        self._batches, spool = [], Spool()
        for evidence in map(self._analyzer.evidence, batched(stories)):
            counts = evidence.entries["count"] + 2 * (evidence.entries["flags"] & IN_TITLE != 0)
            weights = np.divide(counts, counts + 1, dtype="f4")
            self._batches.append(SpooledArrays(spool, evidence.entries["key"], weights, evidence.bounds))

    def scores(self, query: str, clusters: Groups) -> Array:
        """High for a large cluster whose stories all dwell on all the words, and zero for one that has none."""
        members, bounds = clusters
        if not len(members):
            return np.zeros(0)
        matched, most = np.zeros(self._size), 1e-9
        for word in dict.fromkeys(query.split()):
            # A query is too short to show its language, so it is stemmed as each of the archive's.
            keys = self._analyzer.evidence([Story(text=word, lang=code) for code in self._languages]).entries["key"]
            if len(keys):
                strengths = self._strengths(keys)
                idf = math.log2((self._size + 1) / max(float(np.count_nonzero(strengths)), 0.5))
                matched, most = matched + idf * strengths, most + idf
        shares = np.add.reduceat(matched[members], bounds[:-1]) / np.diff(bounds) / most
        return np.asarray(shares**2 * np.log2(3 + np.diff(bounds)))

    def _strengths(self, wanted: Array) -> Array:
        parts = []
        for keys, weights, bounds in map(SpooledArrays.load, self._batches):
            at, part = np.flatnonzero(np.isin(keys, wanted)), np.zeros(len(bounds) - 1)
            np.maximum.at(part, bounds.searchsorted(at, "right") - 1, weights[at])
            parts.append(part)
        return np.concatenate(parts)
