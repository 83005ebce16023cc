"""Fit a monotone network so that each story's candidates, and "none of them", get calibrated probabilities."""

import numpy as np

from firststory.detection.linker.arrays import DIRECTIONS
from firststory.detection.linker.network import FIRST, SECOND, activations, batch_log_odds, layers_of, network_type
from firststory.kernels.compiler import Array
from firststory.training.examples import Examples, yes_or_no

BATCH, RATE, DECAY, DROPOUT = 256, 0.01, 0.3, 0.03
EXACT_DECAY, ENSEMBLE = 0.05, 4
REFINING_RATES, REFINING_EXAMPLES_A_STEP = (0.001, 0.01), 20
"""Labels close to the shipped model's need the lower rate. Those that mean something else need the higher."""


def fit(
    examples: Examples,
    steps: int,
    rng: np.random.Generator,
    directions: Array = DIRECTIONS,
    start: Array | None = None,
    *,
    rate: float = RATE,
    decay: float = DECAY,
    dropout: float = DROPOUT,
) -> Array:
    """Adam on the cross-entropy of a softmax. Returns one network, with an input for each of the `directions`.

    Given a network to `start` from, weights decay towards that one's in place of zero.
    """
    drawn = rng.choice(len(examples.weights), (steps, BATCH), p=examples.weights / examples.weights.sum(dtype=float))
    sample = examples.inputs[drawn[:40].ravel()][examples.offered[drawn[:40].ravel()]].astype(np.float32)
    centre, scale = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.1)
    layers = [
        (rng.standard_normal((inputs + 1, outputs)) / inputs**0.5 * 0.5).astype(np.float32)
        for inputs, outputs in ((len(directions), FIRST), (FIRST, SECOND), (SECOND, 1))
    ]
    layers[0][:-1][sample.std(axis=0) == 0] = 0  # a clue that never varied here must not matter elsewhere
    anchors = [np.zeros_like(layer) for layer in layers]
    if start is not None:
        anchors = [layer.copy() for layer in layers_of(start)]
        anchors[0][-1] += centre @ anchors[0][:-1]
        anchors[0][:-1] *= scale[:, None]
        layers = [anchor.copy() for anchor in anchors]
    _make_monotone(layers, directions)
    means, squares = [np.zeros_like(layer) for layer in layers], [np.zeros_like(layer) for layer in layers]
    for step, rows in enumerate(drawn, 1):
        offered = examples.offered[rows]
        inputs = (examples.inputs[rows][offered] - centre) / scale
        inputs *= rng.random(inputs.shape, np.float32) > dropout
        size = rate * min(step / 50, 1 - step / (steps + 1))
        gradients = _gradients(layers, inputs, offered, examples.targets[rows])
        for layer, anchor, gradient, mean, square in zip(layers, anchors, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer[:-1] -= size * decay * (layer - anchor)[:-1]
            layer -= size * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
        _make_monotone(layers, directions)
    layers[0][:-1] /= scale[:, None]
    layers[0][-1] -= centre @ layers[0][:-1]
    return np.array(tuple(layers), network_type(len(directions)))


def fit_to_an_ensemble(examples: Examples, steps: int, rng: np.random.Generator, directions: Array) -> Array:
    """For yes-or-no examples: fit several networks, and then one to their mean, which owes less to chance."""
    rows = examples.inputs[:, 0].astype(np.float32)
    odds = np.mean([batch_log_odds(fit(examples, steps, rng, directions), rows) for _ in range(ENSEMBLE)], axis=0)
    agreed = yes_or_no(rows, (1 + np.tanh(odds / 2)) / 2, examples.weights)
    return fit(agreed, 2 * steps, rng, directions, decay=EXACT_DECAY, dropout=0)  # these targets have no noise


def refining_steps(examples: Examples) -> int:
    """Few steps for few examples: more would overfit."""
    return 50 + len(examples.weights) // REFINING_EXAMPLES_A_STEP


def _make_monotone(layers: list[Array], directions: Array) -> None:
    """More agreement never lowers the odds of a link, and more conflict never raises them."""
    layers[0][:-1] *= layers[0][:-1] * directions[:, None].astype(np.float32) >= 0
    for layer in layers[1:]:
        np.maximum(layer[:-1], 0, out=layer[:-1])


def _gradients(layers: list[Array], inputs: Array, offered: Array, targets: Array) -> list[Array]:
    *units, outputs = activations(layers, inputs)
    logits = np.full(targets.shape, -np.inf, np.float32)
    logits[:, -1] = 0
    logits[:, :-1][offered] = outputs.ravel()
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    error = (odds / odds.sum(axis=1, keepdims=True) - targets)[:, :-1][offered][:, None] / len(targets)
    gradients = []
    for depth in reversed(range(len(layers))):
        gradients.append(np.vstack([units[depth].T @ error, error.sum(axis=0)]))
        if depth:
            error = (error @ layers[depth][:-1].T) * (units[depth] != 0)
    return gradients[::-1]


def initial_network(width: int, least: float) -> Array:
    """A network that says yes where its first input is above `least`: the start of the first round."""
    network = np.zeros((), network_type(width))
    network["first"][0, 0], network["second"][0, 0], network["output"][[0, -1], 0] = 1, 1, (20, -20 * least)
    return network
