"""Evidence as it would be if a stream were written in several languages."""

import numpy as np

from firststory.analysis import evidence as e
from firststory.detection.detector import Studied
from firststory.keys import ODD

LANGUAGES = 3
_SPELLED_ALIKE = np.array([0.03, 1.0, 0.7, 1.0, 1.0, 0.2])
"""By kind of entry, the share that two languages have in common. Terms inside a name go as names do."""


def translated(batch: Studied, chance: np.random.Generator, *, wholly: bool = False) -> Studied:
    """With `wholly`, no two stories have anything in common, and only their vectors can link them."""
    evidence = batch.evidence
    digests, entries = evidence.digests.copy(), evidence.entries.copy()
    salts = chance.integers(2**62 if wholly else LANGUAGES, size=len(digests)).astype(np.uint64) * ODD
    alike = _SPELLED_ALIKE[np.where(entries["flags"] & e.IN_NAME, e.NAME, entries["kind"])]
    differs = entries["key"] % np.uint64(100) >= 100 * alike * (not wholly)
    entries["key"] ^= salts.repeat(np.diff(evidence.bounds)) * differs
    if wholly:
        entries["flags"] &= ~np.uint8(e.MAIN_PLACE)
    digests["language"] ^= salts
    marks = batch.marks ^ salts[:, None] * (batch.marks != 0)
    return batch._replace(evidence=evidence._replace(digests=digests, entries=entries), marks=marks)
