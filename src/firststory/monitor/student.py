"""All the work on a story that needs no memory of other stories, and so no lock on the store."""

import threading
from typing import Any, NamedTuple

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.evidence import Evidence
from firststory.detection.detector import Detector, Studied
from firststory.monitor.mentions import Mentions, Noter
from firststory.store.options import Options
from firststory.story import Story


class Notes(NamedTuple):
    studied: Studied
    evidence: Evidence
    """With names, places and times, whether or not the detector's method reads them."""
    mentions: list[Mentions]


class Student:
    """Threads take turns at it, apart from the turns that they take at deciding."""

    def __init__(self, stored: Options, options: dict[str, Any]) -> None:
        self.stored, self.options = stored, options
        self._detector = Detector(**options)
        self.fingerprint = f"{self._detector.fingerprint} {sorted(stored.values.items())} {stored.digests}"
        self._tagger = None if self._detector.analyzer.tagged else Analyzer(places=options.get("places"))
        self._noter = Noter((self._tagger or self._detector.analyzer).gazetteer)
        self._lock = threading.RLock()
        # Loading or compiling the kernels takes seconds, which must not pass while the store is locked.
        self._detector.add(Story(title="Ferry sinks off Lombok", lang="en"))

    def study(self, stories: list[Story]) -> Studied:
        with self._lock:
            return self._detector.study(stories)

    def notes(self, stories: list[Story]) -> Notes:
        with self._lock:
            studied = self.study(stories)
            evidence = self._tagger.evidence(stories) if self._tagger else studied.evidence
            return Notes(studied, evidence, self._noter.mentions(stories, evidence))
