"""The learned weights of tracking, as plain data."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from firststory.detection import snapshot
from firststory.detection.tracking.features import FEATURES, OF_VECTORS
from firststory.detection.tracking.layout import Network
from firststory.errors import InputError, OptionError
from firststory.kernels import Array

FORMAT = 1
THRESHOLD = 0.09
"""Where a miss, at TDT's ten times the cost of a false alarm, is expected to cost as much as one."""


def save(network: Network, file: snapshot.File) -> None:
    snapshot.write(file, "tracking model", FORMAT, {}, network._asdict())


def load(file: snapshot.File) -> Network:
    _, arrays = snapshot.read(file, "tracking model", FORMAT)
    return from_arrays(arrays)


def from_arrays(arrays: Mapping[str, Array]) -> Network:
    hidden, output = (np.ascontiguousarray(arrays.get(name, ()), np.float32) for name in Network._fields)
    if output.ndim != 1 or hidden.shape != (FEATURES + 1, len(output) - 1):
        raise InputError("the tracking model does not fit this version of firststory. Train it again.")
    return Network(hidden, output)


def shipped_path(encoded: bool) -> Path:
    return Path(__file__).with_name("weights-encoder.npz" if encoded else "weights.npz")


def choose(model: snapshot.File | Network | None, encoded: bool) -> Network:
    network = model if isinstance(model, Network) else load(shipped_path(encoded) if model is None else model)
    if network.hidden[OF_VECTORS].any() != encoded:
        fitted = "without an encoder. Leave the encoder out" if encoded else "with an encoder. Name that encoder"
        raise OptionError(f"the tracking model was fitted {fitted}.")
    return network
