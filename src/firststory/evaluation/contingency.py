"""Two-by-two tables, the rates that Yang reads from them, and NIST's cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

from firststory.evaluation.arrays import Array, ratio, shares

MISS_COST, FALSE_ALARM_COST, TARGET_PRIOR = 1.0, 0.1, 0.02

Rate = Literal["recall", "precision", "miss", "false_alarm", "f1"]
RATES: tuple[Rate, ...] = ("recall", "precision", "miss", "false_alarm", "f1")

# Each rate's numerator and denominator, as sums of the cells a, b, c and d of Yang's Table 5.
_FORMULAS: dict[Rate, Array] = {
    "recall": np.array([[1, 0, 0, 0], [1, 0, 1, 0]], float),
    "precision": np.array([[1, 0, 0, 0], [1, 1, 0, 0]], float),
    "miss": np.array([[0, 0, 1, 0], [1, 0, 1, 0]], float),
    "false_alarm": np.array([[0, 1, 0, 0], [0, 1, 0, 1]], float),
    "f1": np.array([[2, 0, 0, 0], [2, 1, 1, 0]], float),
}

Rates = TypeVar("Rates", float, Array)


def normalised_cost(miss: Rates, false_alarm: Rates) -> Rates:
    """NIST's detection cost, scaled so that a system that always says no costs 1."""
    return miss + false_alarm * (FALSE_ALARM_COST * (1 - TARGET_PRIOR) / (MISS_COST * TARGET_PRIOR))


@dataclass(frozen=True, eq=False)
class Tables:
    """One table for each event, topic or pass. `weights` say how often each is counted, once by default."""

    cells: Array
    """A row for each table: hits, false alarms, misses and correct rejections."""

    @classmethod
    def of(cls, hits: Array, false_alarms: Array, misses: Array, rejections: Array) -> "Tables":
        return cls(np.column_stack([hits, false_alarms, misses, rejections]).astype(float))

    @classmethod
    def tally(cls, groups: Array, count: int, truth: Array, flags: Array) -> "Tables":
        """Sort yes-or-no decisions into `count` tables."""
        cell = 2 * ~flags + ~truth
        return cls(np.bincount(4 * groups + cell, minlength=4 * count).reshape(count, 4).astype(float))

    @classmethod
    def merged(cls, parts: Iterable["Tables"], weights: Array) -> "Tables":
        """One table for each part: the sum of its own."""
        return cls(np.array([weights @ part.cells for part in parts]))

    def each(self, rate: Rate) -> Array:
        """The rate in each table, NaN where it is undefined."""
        return shares(*(_FORMULAS[rate] @ self.cells.T))

    def micro(self, rate: Rate, weights: Array | None = None) -> float:
        """The rate in the sum of the tables."""
        return ratio(*(_FORMULAS[rate] @ (self._or_ones(weights) @ self.cells)))

    def macro(self, rate: Rate, weights: Array | None = None) -> float:
        """The mean of the rate over the tables in which it is defined."""
        weights, each = self._or_ones(weights), self.each(rate)
        defined = ~np.isnan(each)
        return ratio(float(weights[defined] @ each[defined]), weights[defined].sum())

    def _or_ones(self, weights: Array | None) -> Array:
        return np.ones(len(self.cells)) if weights is None else weights
