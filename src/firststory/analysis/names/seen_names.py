"""The names seen so far in one story: a hash table that needs no clearing, since each slot records its story."""

import numpy as np

from firststory.analysis.tokens import Tokens
from firststory.kernels.compiler import Array, step

_SLOT = np.dtype([("key", "u8"), ("story", "i4"), ("span", "i4")], align=True)


def seen_table(tokens: Tokens) -> Array:
    """Room for the keys of the longest story, of which there are at most two a token."""
    longest = int((tokens.bounds[2::2] - tokens.bounds[:-2:2]).max(initial=0))
    return np.zeros(1 << (2 * longest).bit_length(), _SLOT)


@step
def _slot(table: Array, story: int, key: np.uint64) -> int:
    mask = len(table) - 1
    at = np.int64(key >> np.uint64(8)) & mask
    while table[at]["story"] == story + 1 and table[at]["key"] != key:
        at = (at + 1) & mask
    return int(at)


@step
def recall(table: Array, story: int, key: np.uint64) -> int:
    """What was remembered under this key, or -1."""
    slot = table[_slot(table, story, key)]
    return int(slot["span"]) if slot["story"] == story + 1 else -1


@step
def remember(table: Array, story: int, key: np.uint64, span: int) -> None:
    slot = table[_slot(table, story, key)]
    slot["key"], slot["story"], slot["span"] = key, story + 1, span
