"""How well two partitions agree: B-cubed, the adjusted Rand index and adjusted mutual information.

Each is written as a sum over events, so that the bootstrap has only to weight the terms.
"""

from functools import cached_property

import numpy as np

from firststory.evaluation.arrays import Array

_NEGLIGIBLE = 1e-12


class Overlap:
    """The stories that each event shares with each cluster. Events and clusters are numbered from 0."""

    def __init__(self, events: Array, clusters: Array) -> None:
        self.stories = len(events)
        self.event_sizes, self.cluster_sizes = np.bincount(events), np.bincount(clusters)
        pairs, self.shared = np.unique(events * len(self.cluster_sizes) + clusters, return_counts=True)
        self.events, self.clusters = np.divmod(pairs, len(self.cluster_sizes))
        self._event_size = self.event_sizes[self.events]
        self._cluster_size = self.cluster_sizes[self.clusters]

    def b3_precision(self, weights: Array) -> float:
        return self._mean(self.shared / self._cluster_size, weights)

    def b3_recall(self, weights: Array) -> float:
        return self._mean(self.shared / self._event_size, weights)

    def b3_f1(self, weights: Array) -> float:
        precision, recall = self.b3_precision(weights), self.b3_recall(weights)
        return 2 * precision * recall / (precision + recall)

    def ari(self, weights: Array) -> float:
        # The share of the other stories that are in a story's event, in its cluster, and in both.
        in_event, in_cluster, in_both = (
            self._mean(size - 1, weights) / max(self.stories - 1, 1)
            for size in (self._event_size, self._cluster_size, self.shared)
        )
        return _adjusted(in_both, in_event * in_cluster, (in_event + in_cluster) / 2)

    def ami(self, weights: Array) -> float:
        """Normalised by the arithmetic mean of the two entropies."""
        of_events, of_clusters, joint = (self._mean(surprisal, weights) for surprisal in self._surprisals)
        expected = weights @ self._expected_information / (weights @ self.event_sizes)
        return _adjusted(of_events + of_clusters - joint, expected, (of_events + of_clusters) / 2)

    def _mean(self, values: Array, weights: Array) -> float:
        """The mean over stories of a value that is given for each pair of event and cluster."""
        stories = weights[self.events] * self.shared
        return float(stories @ values / stories.sum())

    @cached_property
    def _surprisals(self) -> list[Array]:
        return [np.log(self.stories / size) for size in (self._event_size, self._cluster_size, self.shared)]

    @cached_property
    def _expected_information(self) -> Array:
        """Each event's part of the mutual information, times the stories, if clusters were dealt out at random."""
        n = self.stories
        log_factorial = np.concatenate([[0], np.log(np.arange(1, n + 1)).cumsum()])

        def log_choose(whole: int, part: Array | int) -> Array:
            return np.asarray(log_factorial[whole] - log_factorial[part] - log_factorial[whole - part])

        # The expectation depends on sizes alone, and n stories make at most sqrt(2n) different ones.
        event_sizes, size_of_event = np.unique(self.event_sizes, return_inverse=True)
        cluster_sizes, repeats = np.unique(self.cluster_sizes[self.cluster_sizes > 0], return_counts=True)
        expected = np.zeros(len(event_sizes))
        for row, a in enumerate(event_sizes):
            for b, repeat in zip(cluster_sizes, repeats, strict=True):
                shared = np.arange(max(1, a + b - n), min(a, b) + 1)
                chance = np.exp(log_choose(a, shared) + log_choose(n - a, b - shared) - log_choose(n, b))
                expected[row] += repeat * chance @ (shared * np.log(n * shared / (a * b)))
        return expected[size_of_event]


def _adjusted(observed: float, expected: float, best: float) -> float:
    # Chance is as good as the best only when both partitions are one cluster, or both all singletons.
    return float((observed - expected) / (best - expected)) if best - expected > _NEGLIGIBLE else 1.0
