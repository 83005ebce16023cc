"""Evidence as it would be if a stream were written in several languages."""

import numpy as np

from firststory.analysis import evidence as e
from firststory.detection.detector import Analyzed
from firststory.kernels.keys import ODD
from firststory.tracking import arrays as k
from firststory.tracking.profiles import Draft

LANGUAGES = 3
_SPELLED_ALIKE = np.array([0.03, 1.0, 0.7, 1.0, 1.0, 0.2])
"""By kind of entry, the share that two languages have in common. Terms inside a name go as names do."""
_SURVIVAL = {k.NAMES: 0.4, k.PLACES: 0.75, k.COUNTRIES: 0.85, k.REGIONS: 0.8}
_SURVIVAL_OF_NAMED_SOUNDS = 0.8


def translated(batch: Analyzed, rng: np.random.Generator, *, wholly: bool = False) -> Analyzed:
    """With `wholly`, no two stories have anything in common, and only their vectors can link them."""
    evidence = batch.evidence
    digests, entries = evidence.digests.copy(), evidence.entries.copy()
    salts = rng.integers(2**62 if wholly else LANGUAGES, size=len(digests)).astype(np.uint64) * ODD
    alike = _SPELLED_ALIKE[np.where(entries["flags"] & e.IN_NAME, e.NAME, entries["kind"])]
    differs = entries["key"] % np.uint64(100) >= 100 * alike * (not wholly)
    entries["key"] ^= salts.repeat(np.diff(evidence.bounds)) * differs
    if wholly:
        entries["flags"] &= ~np.uint8(e.MAIN_PLACE)
    digests["language"] ^= salts
    marks = batch.marks ^ salts[:, None] * (batch.marks != 0)
    return batch._replace(evidence=evidence._replace(digests=digests, entries=entries), marks=marks)


def translate_traits(drafted: Draft, evidence: e.Evidence, languages: int, rng: np.random.Generator) -> None:
    """The same for the tracker, in place. Its sounds come from the text, which the evidence's keys do not reach."""
    outlines, traits, bounds, origins, _ = drafted.profiles
    outlines["language"] = rng.choice(rng.integers(1, 2**63, languages, dtype=np.uint64), len(outlines))
    codes, shared_share = outlines["language"].repeat(np.diff(bounds)), rng.uniform(0.2, 0.5)
    survival = np.array([_SURVIVAL.get(channel, shared_share / 3) for channel in range(k.CHANNELS)])[traits["channel"]]
    sounded, named = traits["channel"] >= k.SOUNDS, evidence.entries["flags"][origins] & e.IN_NAME != 0
    survival[sounded] = np.where(named, _SURVIVAL_OF_NAMED_SOUNDS, shared_share)[sounded]
    draw = (((traits["key"] >> np.uint64(1)) ^ codes) * ODD >> np.uint64(40)) / 2**24  # one for a sound's two traits
    traits["key"] ^= np.where(draw < survival, np.uint64(0), codes)
