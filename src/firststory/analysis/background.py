"""How common each stem is in ordinary text, so that IDF is sound from the first story of a stream."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from firststory.hashing import key_of

if TYPE_CHECKING:  # summaries read these tables too, and must not load numba
    from firststory.kernels import Array

_KEPT_BITS = np.uint64(24)


@dataclass(frozen=True)
class Background:
    prefixes: Array = field(default_factory=lambda: np.zeros(1, np.uint64))
    """The top 40 bits of each stem's key, sorted."""
    story_shares: Array = field(default_factory=lambda: np.zeros(1, np.float16))

    @classmethod
    def of(cls, terms: Array, shares: Array) -> Background:
        order = np.argsort(terms)
        return cls(terms[order] >> _KEPT_BITS, shares[order].astype(np.float16))

    @classmethod
    def load(cls, path: Path) -> Background:
        if not path.exists():
            return cls()
        with np.load(path) as arrays:
            return cls(arrays["gaps"].cumsum(dtype=np.uint64), arrays["shares"])

    def save(self, path: Path) -> None:
        np.savez_compressed(path, gaps=np.diff(self.prefixes, prepend=np.uint64(0)), shares=self.story_shares)

    def __bool__(self) -> bool:
        return len(self.prefixes) > 1

    def shares(self, terms: Array) -> Array:
        """The share of stories that hold each stem; zero for one that is too rare to be listed."""
        wanted = terms >> _KEPT_BITS
        at = np.minimum(self.prefixes.searchsorted(wanted), len(self.prefixes) - 1)
        return np.where(self.prefixes[at] == wanted, self.story_shares[at], 0)

    def shares_of(self, stems: Sequence[str]) -> list[float]:
        """The same by spelling, for a few stems and a caller that cannot wait for numba."""
        return list(self.shares(np.array(list(map(key_of, stems)), np.uint64)).tolist())
