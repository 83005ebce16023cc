"""The names of a network's inputs. A saved model lists its own, so it still loads after more have been added."""

from collections.abc import Mapping

import numpy as np

from firststory.detection.linker.network import network_type
from firststory.errors import InputError
from firststory.kernels import Array

Inputs = Mapping[str, int]
"""In order: each name, and how many numbers it stands for. A name keeps its meaning, and may only gain numbers."""


def parse_inputs(listed: str) -> Inputs:
    """From a list such as "size:2 age"."""
    return {name: int(count or 1) for name, _, count in (one.partition(":") for one in listed.split())}


def with_inputs(networks: Array, saved: Inputs, wanted: Inputs) -> Array:
    """The same networks for other inputs. One that they were not trained with has no weight, and so no effect."""
    rows = {name: row for row, name in enumerate(_numbered(wanted))}
    if unknown := [name for name, at in _numbered(saved) if (name, at) not in rows]:
        raise InputError(f'the model reads "{unknown[0]}", which this firststory does not know. Upgrade firststory.')
    result = np.zeros(len(networks), network_type(len(rows)))
    result["first"][:, [*(rows[name] for name in _numbered(saved)), -1]] = networks["first"]
    result["second"], result["output"] = networks["second"], networks["output"]
    return result


def _numbered(inputs: Inputs) -> list[tuple[str, int]]:
    return [(name, at) for name, count in inputs.items() for at in range(count)]
