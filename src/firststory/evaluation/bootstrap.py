"""Percentile intervals from resampling whole events, because the stories of one event succeed or fail together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firststory.core.errors import OptionError
from firststory.evaluation.arrays import Array
from firststory.evaluation.measures import Measure, Subject

FEWEST_SAMPLES, MOST_SAMPLES = 100, 100_000


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class Bootstrap:
    samples: int = 1000
    confidence: float = 0.95
    seed: int = 0

    def __post_init__(self) -> None:
        if not FEWEST_SAMPLES <= self.samples <= MOST_SAMPLES:
            raise OptionError(f"samples is {self.samples}. Choose from {FEWEST_SAMPLES} to {MOST_SAMPLES:,}.")
        if not 0 < self.confidence < 1:
            raise OptionError(f"confidence is {self.confidence}. Choose a share between 0 and 1, such as 0.95.")
        if self.seed < 0:
            raise OptionError(f"seed is {self.seed}. Choose 0 or more.")

    def draws(self, measures: Sequence[Measure[Subject]], subject: Subject, events: int) -> Array:
        """A row of resampled values for each measure. Two runs get the same samples, so their draws are paired."""
        random = np.random.default_rng(self.seed)
        draws = np.empty((len(measures), self.samples))
        for sample in range(self.samples):
            weights = np.bincount(random.integers(events, size=events), minlength=events).astype(float)
            draws[:, sample] = [measure.score(subject, weights) for measure in measures]
        return draws

    def interval(self, draws: Array) -> Interval:
        """Over the samples in which the measure is defined."""
        defined = draws[~np.isnan(draws)]
        if not len(defined):
            return Interval(math.nan, math.nan)
        tail = (1 - self.confidence) / 2
        return Interval(*np.quantile(defined, [tail, 1 - tail]).tolist())
