"""The hash behind every key, and an index for sorted keys. This module works without loading numba."""

from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

SEED = 0xCBF29CE484222325
ODD = 0x9E3779B97F4A7C15


def mix(key: Any, value: Any) -> Any:
    """The key of a sequence, extended by one character or by another key. Start from SEED."""
    key = (key ^ value) * ODD & 0xFFFFFFFFFFFFFFFF
    return key ^ (key >> 29)


@lru_cache(maxsize=1 << 16)
def key_of(text: str) -> int:
    return int(reduce(mix, map(ord, text), SEED))


def bucket_starts(buckets: NDArray[Any], count: int) -> NDArray[Any]:
    """Index a table that is sorted by bucket: bucket `b` is `table[starts[b] : starts[b + 1]]`."""
    return np.bincount(buckets + 1, minlength=count + 1).cumsum(dtype=np.int32)
