"""Small array helpers. They stand apart from the kernels so that scoring a run never loads numba."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NONE = -1


def numbered(labels: Iterable[Hashable]) -> tuple[Array, list[Any]]:
    """Number labels in order of first appearance, with NONE for None. Also gives the label of each number."""
    numbers: dict[Hashable, int] = {}
    codes = [NONE if label is None else numbers.setdefault(label, len(numbers)) for label in labels]
    return np.array(codes, np.int64), list(numbers)


def first_of_each(codes: Array) -> Array:
    """True for the items that are the first to carry their code."""
    first = np.zeros(len(codes), bool)
    first[np.unique(codes, return_index=True)[1]] = True
    return first


def ratio(part: float, whole: float) -> float:
    """NaN where there is nothing to divide by, which is how Yang leaves a measure undefined."""
    return float(part / whole) if whole else math.nan


def shares(parts: Array, wholes: Array, undefined: float = math.nan) -> Array:
    return np.divide(parts, wholes, out=np.full(np.shape(parts), undefined), where=wholes != 0)  # type: ignore[no-any-return]
