"""All the work on a story that needs no memory of other stories, and so no lock on the store."""

import threading
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis.analyzer import Analyzer, extract
from firststory.analysis.evidence import Evidence
from firststory.core.story import Story
from firststory.detection.detector import Analyzed, Detector
from firststory.kernels.compiler import Array
from firststory.monitor.ingest.mentions import MentionExtractor, Mentions
from firststory.monitor.ingest.vectors import StoredVectors
from firststory.monitor.mending import regrouping
from firststory.store.options import Options


class AnalyzedBatch(NamedTuple):
    analyzed: Analyzed
    evidence: Evidence
    """With names, places and times, whether or not the detector's method reads them."""
    mentions: list[Mentions]


class BatchAnalyzer:
    """Analyses stories under its own lock, so that analysis never waits for the store's."""

    def __init__(self, stored: Options, options: dict[str, Any]) -> None:
        self.stored, self.options = stored, options
        self._detector = Detector(**options)
        self.fingerprint = (
            f"{self._detector.fingerprint} {sorted(stored.values.items())} {stored.digests} {stored.rebuilds}"
        )
        self.vectors = StoredVectors(options["encoder"]) if "encoder" in options else None
        own = self._detector.analyzer
        self._tagger = own if own.tagged else Analyzer(places=options.get("places"))
        self._extractor = MentionExtractor(self._tagger.gazetteer)
        self._lock = threading.RLock()
        # Loading or compiling the kernels takes seconds, which must not pass while the store is locked.
        self._detector.add(Story(title="Ferry sinks off Lombok", lang="en"))
        regrouping.warm_up()

    def analyze(self, stories: list[Story], vectors: Array | None = None) -> Analyzed:
        with self._lock:
            return self._detector.analyze(stories, vectors)

    def taken(self, analyzed: Analyzed, rows: list[int]) -> Analyzed:
        """Some of a batch's stories."""
        chosen = [analyzed.stories[row] for row in rows]
        if not isinstance(analyzed.extra, np.ndarray):  # only its method knows how to divide it
            return self.analyze(chosen)
        return Analyzed(chosen, analyzed.evidence.take(np.array(rows)), analyzed.marks[rows], analyzed.extra[rows])

    def analyze_fully(self, stories: list[Story]) -> AnalyzedBatch:
        """As `analyze`, plus the places, names and dates that the store keeps."""
        with self._lock:
            groups, is_shared = self._tagger.groups(stories), self._tagger is self._detector.analyzer
            evidence = extract(groups)
            analyzed = self._detector.analyze(stories, evidence=evidence if is_shared else None)
            return AnalyzedBatch(analyzed, evidence, self._extractor.mentions(stories, groups, evidence))
