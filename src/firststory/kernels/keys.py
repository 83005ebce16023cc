"""Keys: 64-bit hashes that stand for words, names and places, and are the same in every process."""

from collections.abc import Sequence

import numpy as np

from firststory.kernels import hashes
from firststory.kernels.compiler import Array, grown, kernel, prefetch, step, unsigned

SEED, ODD = np.uint64(hashes.SEED), np.uint64(hashes.ODD)
mix = step(hashes.mix)
_LOOK_AHEAD = 48
_SLOT = np.dtype([("key", "u8"), ("row", "i4")])  # row + 1, so that zero means empty


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def offsets(lengths: Sequence[int] | Array) -> Array:
    """Where each of several parts starts when they are laid end to end, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    bounds[1:] = lengths
    return np.add.accumulate(bounds)


def keys_of(strings: Sequence[str]) -> Array:
    keys = np.empty(len(strings), np.uint64)
    _hash_parts(code_points("".join(strings)), offsets(list(map(len, strings))), keys)
    return keys


@kernel
def _hash_parts(characters: Array, bounds: Array, keys: Array) -> None:
    for part in range(len(keys)):
        key = SEED
        for at in range(bounds[part], bounds[part + 1]):
            key = mix(key, np.uint64(characters[at]))
        keys[part] = key


class KeyTable:
    """Numbers keys 0, 1, 2... in order of first appearance, so that facts about them can live in arrays."""

    def __init__(self, keys: Array | None = None) -> None:
        self.size = 0
        self._keys = np.zeros(0, np.uint64)
        self._slots = np.zeros(1 << 12, _SLOT)
        if keys is not None:
            self._refill(keys)

    @property
    def keys(self) -> Array:
        return self._keys[: self.size]

    def add(self, keys: Array) -> tuple[Array, Array]:
        """The row of each key, and the indexes in `keys` at which new rows were opened."""
        keys = np.ascontiguousarray(keys)
        rows, opened = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        before, done = self.size, 0
        while True:
            self._keys = grown(self._keys, _capacity(len(self._slots)))
            done, self.size = _add(self._slots, self._keys, self.size, keys, done, rows, opened[self.size - before :])
            if done == len(keys):
                return rows, opened[: self.size - before]
            self._refill(self.keys.copy())

    def _refill(self, keys: Array) -> None:
        self._slots, self.size = np.zeros(max(1 << 12, 1 << (3 * len(keys) // 2).bit_length()), _SLOT), 0
        self.add(keys)


@step
def _capacity(slots: int) -> int:
    return slots * 3 // 4


@step
def _first_slot(key: np.uint64, mask: int) -> int:
    return int(np.int64(key >> np.uint64(8)) & mask)


@kernel
def _add(slots: Array, known: Array, size: int, keys: Array, done: int, rows: Array, opened: Array) -> tuple[int, int]:
    """Stops early when the table is full."""
    mask, before = len(slots) - 1, size
    for index in range(done, len(keys)):
        key = keys[unsigned(index)]
        prefetch(slots, _first_slot(keys[unsigned(min(index + _LOOK_AHEAD, len(keys) - 1))], mask))
        at = _first_slot(key, mask)
        while slots[at]["row"] and slots[at]["key"] != key:
            at = (at + 1) & mask
        if not slots[at]["row"]:
            if size >= _capacity(len(slots)):
                return index, size
            known[size], opened[size - before] = key, index
            size += 1
            slots[at]["key"], slots[at]["row"] = key, size
        rows[index] = slots[at]["row"] - 1
    return len(keys), size
