"""Logistic regression with three parts: a choice of kind, a choice of subject, and a yes or no for each industry."""

import numba
import numpy as np

from firststory.analysis.categories.model import STARTS, probabilities

WIDTH = int(STARTS[-1])


def fit(inputs, targets, importance, *, epochs, rate, dropout, seed=0):
    """Averaged stochastic gradient descent over the rows of a sparse matrix. The last row of the result is the bias.

    `importance` has a column for each of the three parts, and is zero where a row has no label for that part.
    """
    rng, weights = np.random.default_rng(seed), np.zeros((inputs.shape[1] + 1, WIDTH), np.float32)
    rows, total = np.flatnonzero(importance.any(axis=1)), np.zeros_like(weights)
    arrays = inputs.indptr, inputs.indices, inputs.data.astype(np.float32)
    for epoch in range(epochs):
        _epoch(*arrays, targets, importance, rng.permutation(rows), weights, rate * (1 - epoch / epochs), dropout, rng)
        if epoch >= epochs // 2:
            total += weights
    return total / (epochs - epochs // 2)


def predict(inputs, weights):
    return probabilities(inputs @ weights[:-1] + weights[-1])


@numba.njit(fastmath=True, cache=True)
def _epoch(bounds, columns, values, targets, importance, order, weights, rate, dropout, rng):
    error, kept = np.empty(WIDTH, np.float32), np.empty(np.diff(bounds).max(), np.float32)
    for row in order:
        error[:] = weights[-1]
        for at in range(bounds[row], bounds[row + 1]):
            value = kept[at - bounds[row]] = np.float32(values[at] * (rng.random() > dropout) / (1 - dropout))
            for output in range(WIDTH):
                error[output] += value * weights[columns[at], output]
        _to_probabilities(error)
        for part in range(3):
            for output in range(STARTS[part], STARTS[part + 1]):
                error[output] = (error[output] - targets[row, output]) * importance[row, part] * rate
        for at in range(bounds[row], bounds[row + 1]):
            for output in range(WIDTH):
                weights[columns[at], output] -= kept[at - bounds[row]] * error[output]
        weights[-1] -= np.float32(0.01) * error


@numba.njit(cache=True)
def _to_probabilities(scores):
    for part in range(2):
        choice = scores[STARTS[part] : STARTS[part + 1]]
        choice[:] = np.exp(choice - choice.max())
        choice /= choice.sum()
    scores[STARTS[2] :] = (1 + np.tanh(scores[STARTS[2] :] / 2)) / 2
