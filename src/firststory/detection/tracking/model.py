"""The learned weights of tracking, as plain data."""

from functools import cache
from pathlib import Path

import numpy as np

from firststory.detection import snapshot
from firststory.detection.tracking.layout import Network

FORMAT = 1
SHIPPED = Path(__file__).with_name("weights.npz")
PRIOR = 0.02
"""A score is the chance of being on topic in a stream of which this share is: the TDT evaluations' prior."""
THRESHOLD = 0.15


def save(network: Network, file: snapshot.File) -> None:
    snapshot.write(file, "tracking model", FORMAT, {}, network._asdict())


def load(file: snapshot.File) -> Network:
    _, arrays = snapshot.read(file, "tracking model", FORMAT)
    return Network(*(np.ascontiguousarray(arrays[name], np.float32) for name in Network._fields))


@cache
def shipped() -> Network:
    return load(SHIPPED)
