"""Names as numbers. The hash is a polynomial, so a kernel can join words and swap endings without any strings."""

import re

from firststory.analysis.characters import fold, unaccent
from firststory.kernels.hashes import ODD

BASE = ODD
DROPPED_BITS = 24
"""A name's key is the top 40 bits of its hash."""
_WORD = re.compile(r"[^\s\-–.,'\"()/·・]+")


def words_of(name: str) -> list[str]:
    """The words of a name without case, accents and punctuation: "St. John's" is st, john, s."""
    return _WORD.findall(unaccent(fold(name)))


def hash_of(letters: str) -> int:
    """`hash_of(a + b) == hash_of(a) + BASE ** len(a) * hash_of(b)`, in 64 bits."""
    total = 0
    for letter in reversed(letters):
        total = (total + ord(letter)) * BASE & 0xFFFFFFFFFFFFFFFF
    return total


def key_of(words: list[str]) -> int:
    return hash_of(" ".join(words)) >> DROPPED_BITS


def opening_keys(words: list[str]) -> list[int]:
    """The keys of "rio" and "rio de", which tell the tagger to read on for "rio de janeiro"."""
    return [key_of(words[:count]) for count in range(1, len(words))]
