"""What is known of words and phrases before any story is read. tools/build_name_lexicons.py writes the files."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firststory.kernels.compiler import Array, int64, kernel, step
from firststory.kernels.hashes import bucket_starts
from firststory.kernels.keys import SEED, mix

SHARED = Path(__file__).with_name("lexicon.npz")
"""Names, which serve every language. A language's own lexicon.npz tells its ordinary words from them."""
_DROPPED_BITS, _BUCKET_SHIFT = np.uint64(28), np.uint64(20)


class Lexicon(NamedTuple):
    prefixes: Array
    """The top 36 bits of each key, sorted."""
    marks: Array
    buckets: Array
    """Where the prefixes with each value of their top 16 bits start."""

    @classmethod
    def indexed(cls, prefixes: Array, marks: Array) -> "Lexicon":
        return cls(prefixes, marks, bucket_starts((prefixes >> _BUCKET_SHIFT).view(np.int64), 1 << 16))

    @classmethod
    def of(cls, marks_by_key: dict[int, int]) -> "Lexicon":
        keys = sorted(marks_by_key) or [0]
        marks = [marks_by_key.get(key, 0) for key in keys]
        return cls.indexed(np.array(keys, np.uint64) >> _DROPPED_BITS, np.array(marks, np.uint8))

    def save(self, path: Path) -> None:
        gaps = np.diff(self.prefixes, prepend=np.uint64(0)).astype("<u4")
        np.savez_compressed(path, gap_bytes=gaps.view(np.uint8).reshape(-1, 4).T.copy(), marks=self.marks)

    def look_up(self, keys: Array) -> Array:
        marks = np.empty(len(keys), np.int64)
        _look_up(self, np.ascontiguousarray(keys), marks)
        return marks


@cache
def load(path: Path) -> Lexicon:
    with np.load(path) as arrays:
        return Lexicon.indexed(arrays["gap_bytes"].T.copy().view("<u4").cumsum(dtype=np.uint64), arrays["marks"])


@kernel
def _look_up(lexicon: Lexicon, keys: Array, marks: Array) -> None:
    for at in range(len(keys)):
        marks[at] = marks_of(lexicon, keys[at])


@step
def marks_of(lexicon: Lexicon, key: np.uint64) -> int:
    wanted = key >> _DROPPED_BITS
    bucket = int64(wanted >> _BUCKET_SHIFT)
    for at in range(lexicon.buckets[bucket], lexicon.buckets[bucket + 1]):
        if lexicon.prefixes[at] == wanted:
            return int(lexicon.marks[at])
    return 0


@step
def extended(key: np.uint64, word: np.uint64) -> np.uint64:
    """The key of a phrase with one more word. That of a single word is the word's own."""
    return word if key == SEED else mix(mix(SEED, key), word)
