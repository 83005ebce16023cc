"""Looking keys up in a sorted table. Keys are hashes, so a key's value says nearly where it stands."""

import numpy as np

from firststory.kernels.compiler import Array, kernel, unsigned

_GUESSES = 4


def rows_of(table: Array, keys: Array) -> tuple[Array, Array]:
    """Each pair of an index of `keys` and a row of the sorted `table` that has that key."""
    keys, firsts = np.ascontiguousarray(keys, table.dtype), np.zeros(len(keys), np.int64)
    counts = np.zeros_like(firsts)
    if len(table):
        _find(np.ascontiguousarray(table), keys, firsts, counts)
    found = np.arange(len(keys)).repeat(counts)
    return found, np.arange(len(found)) + (firsts - counts.cumsum() + counts)[found]


@kernel
def _find(table: Array, keys: Array, firsts: Array, counts: Array) -> None:
    last, density = len(table) - 1, len(table) / (float(table[-1]) + 1)
    for _ in range(_GUESSES):  # a pass over all keys for each, so that their cache misses overlap
        for index in range(len(keys)):
            ahead = (float(keys[index]) - float(table[unsigned(firsts[index])])) * density
            firsts[index] = int(min(max(firsts[index] + ahead, 0.0), last))
    for index in range(len(keys)):
        key, first = keys[index], firsts[index]
        while first > 0 and table[unsigned(first - 1)] >= key:
            first -= 1
        while first <= last and table[unsigned(first)] < key:
            first += 1
        stop = first
        while stop <= last and table[unsigned(stop)] == key:
            stop += 1
        firsts[index], counts[index] = first, stop - first
