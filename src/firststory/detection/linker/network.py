"""The network that turns clues into log-odds: two hidden layers. Linking, tracking and merging each fit their own."""

from collections.abc import Sequence

import numpy as np

from firststory.kernels.compiler import Array, kernel, step

FIRST, SECOND = 48, 16


def network_type(width: int) -> np.dtype[np.void]:
    """The last row of each layer is its bias.

    Even units pass what is above zero and odd ones what is below, so that it can bend both ways while monotone.
    """
    shapes = {"first": (width + 1, FIRST), "second": (FIRST + 1, SECOND), "output": (SECOND + 1, 1)}
    return np.dtype([(name, "f4", shape) for name, shape in shapes.items()])


def layers_of(network: Array) -> list[Array]:
    return [network[name] for name in ("first", "second", "output")]


def activations(layers: Sequence[Array], rows: Array) -> list[Array]:
    """For many rows at once: the rows themselves, and then what each layer makes of them."""
    found = [rows]
    for layer in layers[:-1]:
        units = found[-1] @ layer[:-1] + layer[-1]
        found.append(units * ((units < 0) != (np.arange(layer.shape[1]) % 2 == 0)))
    return [*found, found[-1] @ layers[-1][:-1] + layers[-1][-1]]


def batch_log_odds(network: Array, rows: Array) -> Array:
    """Not by `activations`: on layers this small, the threads of a matrix product cost more than they save."""
    found, rows = np.empty(len(rows), np.float32), np.ascontiguousarray(rows, np.float32)
    _each_log_odds(np.array([network]), rows, np.empty((3, FIRST), np.float32), found)
    return found


@kernel
def _each_log_odds(networks: Array, rows: Array, layers: Array, found: Array) -> None:
    for row in range(len(rows)):
        found[row] = log_odds(networks[0], rows[row], layers)


@step
def log_odds(network: Array, inputs: Array, layers: Array) -> float:
    _apply(network["first"], inputs, layers[0])
    _bend(layers[0])
    _apply(network["second"], layers[0], layers[1])
    _bend(layers[1])
    _apply(network["output"], layers[1], layers[2])
    return float(layers[2, 0])


@step
def _apply(weights: Array, inputs: Array, outputs: Array) -> None:
    last, width = weights.shape[0] - 1, weights.shape[1]
    for unit in range(width):
        outputs[unit] = weights[last, unit]
    for at in range(0, last - 3, 4):  # four inputs at once, since storing the sums costs more than adding to them
        a, b, c, d = inputs[at], inputs[at + 1], inputs[at + 2], inputs[at + 3]
        for unit in range(width):
            half = outputs[unit] + a * weights[at, unit] + b * weights[at + 1, unit]
            outputs[unit] = half + c * weights[at + 2, unit] + d * weights[at + 3, unit]
    for at in range(last - last % 4, last):
        for unit in range(width):
            outputs[unit] += inputs[at] * weights[at, unit]


@step
def _bend(units: Array) -> None:
    for unit in range(len(units)):
        if (units[unit] < 0) == (unit % 2 == 0):
            units[unit] = 0
