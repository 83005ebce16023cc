"""Gradient descent on a small network whose score can only rise with likeness."""

from typing import NamedTuple

import numpy as np

from firststory.detection.tracking.features import FEATURES, LIKENESSES, OF_VECTORS
from firststory.detection.tracking.layout import Network
from firststory.kernels import Array

UNITS = 16
STEPS, BATCH = 2500, 512
RATE, DECAY = 0.02, 8e-6


class Samples(NamedTuple):
    features: Array
    on_topic: Array
    weights: Array


def untrained(encoded: bool, chance: np.random.Generator) -> Network:
    hidden = chance.normal(0, 0.2, (FEATURES + 1, UNITS))
    hidden[:LIKENESSES] = abs(hidden[:LIKENESSES])
    hidden[:LIKENESSES] /= 2
    hidden[OF_VECTORS] *= encoded
    hidden[-1] -= 1
    return Network(hidden.astype(np.float32), np.append(np.full(UNITS, 0.3), -3).astype(np.float32))


def descend(start: Network, samples: Samples, chance: np.random.Generator) -> Network:
    """Minimise the weighted log loss with Adam."""
    network = Network(start.hidden.copy(), start.output.copy())
    inputs = np.column_stack([samples.features, np.ones(len(samples.features), np.float32)])
    # Draw light samples more often than their weight asks, since the rare stories on topic are among them.
    drawn = np.sqrt(samples.weights) * np.where(samples.on_topic, 3, 1)
    weights = (samples.weights / drawn * drawn.sum() / samples.weights.sum() / BATCH).astype(np.float32)
    moments = [(np.zeros_like(values), np.zeros_like(values)) for values in network]
    for step, rows in enumerate(chance.choice(len(drawn), (STEPS, BATCH), p=drawn / drawn.sum())):
        gradients = _gradients(network, inputs[rows], samples.on_topic[rows], weights[rows])
        rate = RATE * min(step / 100, 1 - step / STEPS)
        for values, gradient, (mean, square) in zip(network, gradients, moments, strict=True):
            gradient[:-1] += DECAY * values[:-1]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            values -= rate * mean / (np.sqrt(square) + 1e-9)
        for rising in (network.hidden[:LIKENESSES], network.output[:-1]):
            np.maximum(rising, 0, out=rising)
    return network


def _gradients(network: Network, inputs: Array, on_topic: Array, weights: Array) -> tuple[Array, Array]:
    sums = inputs @ network.hidden
    scales = 1 / (1 + abs(sums))
    units = sums * scales
    errors = (1 / (1 + np.exp(-(units @ network.output[:-1] + network.output[-1]))) - on_topic) * weights
    return inputs.T @ (errors[:, None] * network.output[:-1] * scales**2), np.append(errors @ units, errors.sum())
