"""The network that turns a candidate's clues into the log-odds of a link: two hidden layers, run on one row."""

import numpy as np

from firststory.detection.linker.rules import WIDTH
from firststory.kernels import Array, step

FIRST, SECOND = 48, 16


def network_type(width: int) -> np.dtype[np.void]:
    """The last row of each layer is its bias."""
    shapes = {"first": (width + 1, FIRST), "second": (FIRST + 1, SECOND), "output": (SECOND + 1, 1)}
    return np.dtype([(name, "f4", shape) for name, shape in shapes.items()])


NETWORK = network_type(WIDTH)
"""Even units pass what is above zero and odd ones what is below, so that it can bend both ways while monotone."""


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
    for at in range(last):
        value = inputs[at]
        if value != 0:
            for unit in range(width):
                outputs[unit] += value * weights[at, unit]


@step
def _bend(units: Array) -> None:
    for unit in range(len(units)):
        if (units[unit] < 0) == (unit % 2 == 0):
            units[unit] = 0
