"""Sparse vectors laid end to end, and the sums and products that clustering needs of them."""

import math
from typing import NamedTuple

import numpy as np

from firststory.detection.weights import keep_strongest
from firststory.kernels.compiler import Array, kernel, unsigned
from firststory.kernels.keys import KeyTable, offsets

CELL = np.dtype([("term", "i4"), ("weight", "f4")])
ALL_TERMS = np.iinfo(np.int32).max


class Vectors(NamedTuple):
    """Vector `v` is `cells[bounds[v] : bounds[v + 1]]`. Its terms are numbered below `width`."""

    cells: Array
    bounds: Array
    width: int

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def part(self, start: int, stop: int) -> "Vectors":
        bounds = self.bounds[start : stop + 1]
        return Vectors(self.cells[bounds[0] : bounds[-1]], bounds - bounds[0], self.width)


class Groups(NamedTuple):
    """Group `g` is `members[bounds[g] : bounds[g + 1]]`."""

    members: Array
    bounds: Array

    @classmethod
    def of(cls, labels: Array) -> "Groups":
        """Those with a negative label are in no group."""
        members = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        return cls(members, offsets(np.bincount(labels[members])))


class Collector:
    """Gathers vectors whose terms are keys, a batch at a time."""

    def __init__(self) -> None:
        self._table, self._cells, self._lengths = KeyTable(), [np.zeros(0, CELL)], [np.zeros(0, np.int64)]

    def add(self, keys: Array, weights: Array, lengths: Array) -> Array:
        """Returns the indexes of the keys that became new terms."""
        cells = np.empty(len(keys), CELL)
        (cells["term"], new), cells["weight"] = self._table.add(keys), weights
        self._cells.append(cells)
        self._lengths.append(lengths)
        return new

    @property
    def keys(self) -> Array:
        """By term."""
        return self._table.keys

    def vectors(self) -> Vectors:
        return Vectors(np.concatenate(self._cells), offsets(np.concatenate(self._lengths)), self._table.size)


def unit_vectors(vectors: Vectors, most: int = ALL_TERMS) -> Vectors:
    """Each cut to its `most` heaviest terms, and scaled to a length of 1."""
    return add_up(vectors, Groups(np.arange(vectors.size), np.arange(vectors.size + 1)), most, unit=True)


def renumbered(labels: Array) -> Array:
    """The same partition, with its groups numbered from 0 in order of first appearance."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def followed(pointers: Array) -> Array:
    """Where the chain of pointers from each item ends, at one that points to itself."""
    while (pointers[pointers] != pointers).any():
        pointers = pointers[pointers]
    return pointers


def commonest(values: Array, labels: Array) -> Array:
    """For each item, the value that is commonest among those with its label. Of equals, the least."""
    width = values.max(initial=0) + 1
    pairs, counts = np.unique(labels * width + values, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // width))]
    return np.asarray(pairs[(pairs // width).searchsorted(labels)] % width)


def add_up(vectors: Vectors, groups: Groups, most: int = ALL_TERMS, *, unit: bool = False) -> Vectors:
    """The sum of each group. Cut to its `most` heaviest terms it keeps its length, unless made a `unit`."""
    lengths = offsets(np.diff(vectors.bounds)[groups.members])[groups.bounds]
    room = np.minimum(np.diff(lengths), most).sum()
    sums = Vectors(np.empty(room, CELL), np.zeros(len(groups.bounds), np.int64), vectors.width)
    dense, terms, weights = (np.zeros(vectors.width + 1, dtype) for dtype in ("f4", "i4", "f4"))
    _add_up(vectors, groups, int(most), unit, dense, terms, weights, sums)
    return sums._replace(cells=sums.cells[: sums.bounds[-1]])


@kernel
def _add_up(
    vectors: Vectors, groups: Groups, most: int, unit: bool, dense: Array, terms: Array, weights: Array, sums: Vectors
) -> None:
    filled = 0
    for group in range(len(groups.bounds) - 1):
        found = 0
        for member in groups.members[groups.bounds[group] : groups.bounds[group + 1]]:
            for cell in vectors.cells[vectors.bounds[member] : vectors.bounds[member + 1]]:
                term = unsigned(cell["term"])
                terms[unsigned(found)] = term
                found += dense[term] == 0 and cell["weight"] > 0
                dense[term] += cell["weight"]
        whole = kept = 0.0
        for at in range(found):
            weights[at], dense[terms[at]] = dense[terms[at]], 0
            whole += weights[at] ** 2
        if found > most:
            keep_strongest(weights[:found], most)
        for weight in weights[:found]:
            kept += weight**2
        scale = math.sqrt((1.0 if unit else whole) / kept)
        for at in range(found):
            if weights[at] > 0:
                sums.cells[filled]["term"], sums.cells[filled]["weight"] = terms[at], weights[at] * scale
                filled += 1
        sums.bounds[group + 1] = filled


def products(vectors: Vectors, lefts: Array, rights: Array) -> Array:
    """The dot product of each pair. It is fastest when equal `lefts` are together."""
    found = np.zeros(len(lefts), np.float32)
    lefts, rights = (np.ascontiguousarray(side, np.int64) for side in (lefts, rights))
    _multiply(vectors, lefts, rights, np.zeros(vectors.width, np.float32), found)
    return found


@kernel
def _multiply(vectors: Vectors, lefts: Array, rights: Array, dense: Array, found: Array) -> None:
    cells, bounds = vectors.cells, vectors.bounds
    for at in range(len(lefts)):
        left, right, product = lefts[at], rights[at], np.float32(0)
        if at == 0 or lefts[at - 1] != left:
            for cell in cells[bounds[left] : bounds[left + 1]]:
                dense[unsigned(cell["term"])] = cell["weight"]
        for cell in cells[bounds[right] : bounds[right + 1]]:
            product += dense[unsigned(cell["term"])] * cell["weight"]
        found[at] = product
        if at == len(lefts) - 1 or lefts[at + 1] != left:
            for cell in cells[bounds[left] : bounds[left + 1]]:
                dense[unsigned(cell["term"])] = 0
