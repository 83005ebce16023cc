"""The hash behind every key. It is plain Python, for callers that cannot wait for numba; `keys` compiles it."""

from functools import lru_cache, reduce
from typing import Any

SEED = 0xCBF29CE484222325
ODD = 0x9E3779B97F4A7C15


def mix(key: Any, value: Any) -> Any:
    """The key of a sequence, extended by one character or by another key. Start from SEED."""
    key = (key ^ value) * ODD & 0xFFFFFFFFFFFFFFFF
    return key ^ (key >> 29)


@lru_cache(maxsize=1 << 16)
def key_of(text: str) -> int:
    return int(reduce(mix, map(ord, text), SEED))
