"""Yes-or-no decisions with scores, grouped by topic: their costs, and the trade-off as the threshold moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from firststory.evaluation.arrays import Array, shares
from firststory.evaluation.contingency import Tables, normalised_cost

Weighting = Literal["story", "topic"]


class Point(NamedTuple):
    miss: float
    false_alarm: float
    precision: float


@dataclass(frozen=True, eq=False)
class Curve:
    """The rates of saying yes to every score at or above each threshold, from the highest threshold down."""

    thresholds: Array
    miss: Array
    false_alarm: Array
    precision: Array
    """Always pooled over stories."""
    actual: Point
    """Where the run's own decisions fall."""

    @property
    def recall(self) -> Array:
        return 1 - self.miss

    @property
    def cost(self) -> Array:
        return normalised_cost(self.miss, self.false_alarm)


class _Sweep(NamedTuple):
    """For each topic, how many targets and others first get a yes at each threshold."""

    thresholds: Array
    steps: Array
    topics: Array
    targets: Array
    others: Array

    def totals(self, per_target: Array, per_other: Array) -> tuple[Array, Array]:
        hits = np.bincount(self.steps, self.targets * per_target[self.topics], len(self.thresholds))
        false_alarms = np.bincount(self.steps, self.others * per_other[self.topics], len(self.thresholds))
        return hits.cumsum(), false_alarms.cumsum()


@dataclass(frozen=True, eq=False)
class Trials:
    """One entry for each decision. A topic is a gold event, and `weights` say how often each is counted."""

    topic_count: int
    topics: Array
    truth: Array
    flags: Array
    scores: Array | None
    """Higher is nearer to yes. Minus infinity is a no at every threshold."""
    every_topic: bool = False
    """Whether a topic with no chance of a false alarm counts as having none, or is left out of that mean."""

    @classmethod
    def pooled(cls, parts: Sequence["Trials"]) -> "Trials":
        scores = [part.scores for part in parts if part.scores is not None]
        return replace(
            parts[0],
            topics=np.concatenate([part.topics for part in parts]),
            truth=np.concatenate([part.truth for part in parts]),
            flags=np.concatenate([part.flags for part in parts]),
            scores=np.concatenate(scores) if len(scores) == len(parts) else None,
        )

    @cached_property
    def tables(self) -> Tables:
        return Tables.tally(self.topics, self.topic_count, self.truth, self.flags)

    def cost(self, weighting: Weighting, weights: Array) -> float:
        miss, false_alarm, _ = self._actual(weighting, weights)
        return normalised_cost(miss, false_alarm)

    def minimum_cost(self, weighting: Weighting, weights: Array) -> float:
        """The cost at the best single threshold, which may be one that nothing reaches."""
        recall, false_alarm = self._at_targets.totals(*self._error_weights(weighting, weights))
        return float(normalised_cost(1 - recall, false_alarm).min(initial=1.0))

    def curve(self, weighting: Weighting) -> Curve | None:
        if self.scores is None:
            return None
        sweep, once = self._sweep(np.ones(len(self.truth), bool)), np.ones(self.topic_count)
        recall, false_alarm = sweep.totals(*self._error_weights(weighting, once))
        hits, false_alarms = sweep.totals(once, once)
        precision = hits / (hits + false_alarms)
        miss, false_alarm = (1 - recall).clip(0, 1), false_alarm.clip(0, 1)
        return Curve(sweep.thresholds, miss, false_alarm, precision, self._actual(weighting, once))

    def _actual(self, weighting: Weighting, weights: Array) -> Point:
        per_target, per_other = self._error_weights(weighting, weights)
        _, false_alarms, misses, _ = self.tables.cells.T
        precision = self.tables.micro("precision", weights)
        return Point(float(misses @ per_target), float(false_alarms @ per_other), precision)

    def _error_weights(self, weighting: Weighting, weights: Array) -> tuple[Array, Array]:
        """For each topic, what one miss adds to the miss rate and one false alarm to the false alarm rate."""
        hits, false_alarms, misses, rejections = self.tables.cells.T

        def weight(chances: Array) -> Array:
            if weighting == "story":
                return shares(weights, weights @ chances, 0.0)
            topics = weights.sum() if self.every_topic else weights @ (chances > 0)
            return shares(weights, chances * topics, 0.0)

        return weight(hits + misses), weight(false_alarms + rejections)

    @cached_property
    def _at_targets(self) -> _Sweep:
        # The cost falls only at a target's score, so the minimum is at one of them.
        return self._sweep(self.truth)

    def _sweep(self, chosen: Array) -> _Sweep:
        """Use the scores of the chosen trials as thresholds."""
        scores = np.full(len(self.truth), -np.inf) if self.scores is None else self.scores
        thresholds = np.unique(scores[chosen & np.isfinite(scores)])[::-1]
        steps = np.searchsorted(-thresholds, -scores)
        reached = steps < len(thresholds)
        cells, cell = np.unique((steps * self.topic_count + self.topics)[reached], return_inverse=True)
        targets, others = (np.bincount(cell, kind[reached], len(cells)) for kind in (self.truth, ~self.truth))
        return _Sweep(thresholds, cells // self.topic_count, cells % self.topic_count, targets, others)
