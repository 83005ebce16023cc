"""What is known of words and phrases before any story is read. tools/build_name_lexicons.py writes the files."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firststory.kernels import Array, step
from firststory.keys import SEED, mix

SHARED = Path(__file__).with_name("lexicon.npz")
"""Names, which serve every language. A language's own lexicon.npz tells its ordinary words from them."""
_DROPPED_BITS = np.uint64(28)


class Lexicon(NamedTuple):
    prefixes: Array
    """The top 36 bits of each key, sorted."""
    marks: Array

    @classmethod
    def of(cls, marks_by_key: dict[int, int]) -> "Lexicon":
        keys = sorted(marks_by_key) or [0]
        marks = [marks_by_key.get(key, 0) for key in keys]
        return cls(np.array(keys, np.uint64) >> _DROPPED_BITS, np.array(marks, np.uint8))

    def save(self, path: Path) -> None:
        gaps = np.diff(self.prefixes, prepend=np.uint64(0)).astype("<u4")
        np.savez_compressed(path, gap_bytes=gaps.view(np.uint8).reshape(-1, 4).T.copy(), marks=self.marks)

    def look_up(self, keys: Array) -> Array:
        wanted = keys >> _DROPPED_BITS
        at = self.prefixes[:-1].searchsorted(wanted)
        return np.where(self.prefixes[at] == wanted, self.marks[at], np.int64(0))


@cache
def load(path: Path) -> Lexicon:
    with np.load(path) as arrays:
        return Lexicon(arrays["gap_bytes"].T.copy().view("<u4").cumsum(dtype=np.uint64), arrays["marks"])


@step
def marks_of(lexicon: Lexicon, key: np.uint64) -> int:
    """`Lexicon.look_up` for one key, inside a kernel."""
    wanted, low, size = key >> _DROPPED_BITS, 0, len(lexicon.prefixes)
    while size > 1:
        half = size >> 1
        low += half * (lexicon.prefixes[low + half] <= wanted)
        size -= half
    return int(lexicon.marks[low]) if lexicon.prefixes[low] == wanted else 0


@step
def extended(key: np.uint64, word: np.uint64) -> np.uint64:
    """The key of a phrase with one more word. That of a single word is the word's own."""
    return word if key == SEED else mix(mix(SEED, key), word)
