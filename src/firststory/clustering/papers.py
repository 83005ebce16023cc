"""The retrospective methods of Yang, Pierce and Carbonell (1998): GAC (section 3.2) and INCR (section 3.3)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.evidence import Evidence
from firststory.clustering.archive import Archive
from firststory.clustering.forest import Forest, Growth
from firststory.clustering.method import EVENT, STORYLINE, Grouping, Retrospective, nested
from firststory.clustering.single_pass import single_pass
from firststory.clustering.sparse import ALL_TERMS, Collector, Vectors, unit_vectors
from firststory.core.errors import OptionError
from firststory.core.story import Story
from firststory.detection.method import check_number
from firststory.detection.weights import frequency_weight, parse_weighting
from firststory.kernels.compiler import Array, kernel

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


LARGEST_BUCKET = 10_000
"""A bucket's table of similarities takes 800 MB at this size."""
NEXT_TO_NOTHING = 0.001
"""Of the clusters. In a large archive some bucket nearly always merges a pair, so passes would grow with its size."""


@dataclass(kw_only=True)
class _Paper(Retrospective):
    threshold: float
    terms: int
    weighting: str = "ltc"
    background: bool = True
    """Count the shipped word frequencies towards IDF. Without them a word that every story has weighs nothing."""
    stop_words: bool = True
    stemming: bool = True

    def __post_init__(self) -> None:
        check_number("threshold", self.threshold, 0, 1)
        check_number("terms", self.terms, 1, ALL_TERMS, whole=True)
        parse_weighting(self.weighting)
        self._analyzer = Analyzer(tagged=False, stop_words=self.stop_words, stemming=self.stemming)

    def analyze(self, stories: list[Story]) -> Evidence:
        return self._analyzer.evidence(stories)

    def _vectors(self, archive: Archive) -> Vectors:
        return weigh(archive.analyzed(self), self.weighting, self.terms, self.background)


@dataclass(kw_only=True)
class Incr(_Paper):
    """The defaults are Table 3's."""

    window: int = 2000
    threshold: float = 0.23
    terms: int = 125

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("window", self.window, 1, 2**62, whole=True)

    def group(self, archive: Archive) -> Grouping:
        vectors = self._vectors(archive)
        events = single_pass(vectors, self.window, self.threshold)
        return nested(lambda: vectors, {EVENT: lambda: events, STORYLINE: lambda: events})


@dataclass(kw_only=True)
class Gac(_Paper):
    """The defaults are Table 2's."""

    bucket_size: int = 400
    threshold: float = 0.2
    terms: int = 100
    reduction: float = 0.5
    recluster_every: int = 5
    """In passes. Zero is never."""
    clusters: int | None = None
    """How many top-level clusters to make. They are the storylines; without it, each event is its own."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("bucket_size", self.bucket_size, 2, LARGEST_BUCKET, whole=True)
        check_number("reduction", self.reduction, 0, 1)
        check_number("recluster_every", self.recluster_every, 0, whole=True)
        if self.reduction == 1:
            raise OptionError("reduction is 1, which would keep every cluster. Give the share to keep, such as 0.5.")
        if self.clusters is not None:
            check_number("clusters", self.clusters, 1, whole=True)

    def group(self, archive: Archive) -> Grouping:
        growth = Growth(bucket_size=self.bucket_size, reduction=self.reduction, terms=self.terms, mapper=archive.map)
        forest, fewest = Forest(self._vectors(archive), growth), self.clusters or 1
        passes = idle = 0
        while idle < 2:  # when a pass merges next to nothing, try once with the buckets shifted by half
            merged = forest.grow(self.threshold, fewest=fewest, shifted=idle == 1) > NEXT_TO_NOTHING * len(forest)
            passes, idle = passes + merged, 0 if merged else idle + 1
            if merged and self.recluster_every and passes % self.recluster_every == 0:
                forest.regrow()
        events = forest.labels
        forest.floor = 1
        if self.clusters:
            forest.unite(fewest=fewest)
        storylines = forest.labels

        def merges() -> Array:
            forest.floor = 2
            forest.unite()
            return forest.merges()

        return Grouping({EVENT: lambda: events, STORYLINE: lambda: storylines}, merges)
