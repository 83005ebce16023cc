"""A linker's model: the weights of its networks, as plain data."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from firststory.core.errors import InputError, Option, OptionError, Remedy
from firststory.detection import snapshot
from firststory.detection.linker.arrays import CLUE, CLUES, NOVELTY, WIDTH
from firststory.detection.linker.network import network_type
from firststory.kernels.compiler import Array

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


FORMAT = 1


def plain_novelty() -> Array:
    """A network for NOVELTY that passes the odds of a link through: a story is new if no candidate fits."""
    network = np.zeros((), network_type(WIDTH))
    network["first"][CLUE.fields["link_odds"][1] // 4, :2] = 1  # type: ignore[index]
    network["second"][[0, 1], [0, 1]] = network["output"][:2] = 1
    return network


@dataclass(frozen=True)
class Model:
    KIND: ClassVar[str] = "model"
    INPUTS: ClassVar[Inputs] = {name: count for name, (count, _) in CLUES.items()}
    UNLISTED_INPUTS: ClassVar[Inputs] = parse_inputs(
        """best:10 mean:10 covered:10 exclusive:10 reflected:10 comparable:10 centroid recent mass:10 unmatched:10
        person_shared person_conflict place_agrees:3 place_conflicts:3 place_distance place_foreign:4 template:2
        place_mentioned day_agrees day_conflicts day_is_later day_is_start quiet:4 age nearest_age stories_between
        undated size:2 activity cohesion lengths:2 other_language is_copy margin:2 votes:2 crowd stream:3
        stream_events:3 stream_seen vector:9 vector_margin vector_cohesion vector_context:3"""
    )
    """Those of version 0.1.0, whose files do not list them."""
    SHIPPED: ClassVar[Path] = Path(__file__).with_name("models")

    networks: Array = field(repr=False)
    """For events, storylines and novelty."""
    reads_vectors: bool

    @classmethod
    def shipped(cls, reads_vectors: bool) -> Self:
        return cls.load(cls.SHIPPED / ("encoder.npz" if reads_vectors else "default.npz"))

    @classmethod
    def load(cls, file: snapshot.File) -> Self:
        header, arrays = snapshot.read(file, cls.KIND, FORMAT)
        return cls.from_arrays(arrays, header["reads_vectors"])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], reads_vectors: bool) -> Self:
        saved = json.loads(arrays["inputs"].tobytes()) if "inputs" in arrays else cls.UNLISTED_INPUTS
        networks = with_inputs(arrays["networks"], saved, cls.INPUTS)
        if cls is Model and len(networks) == NOVELTY:  # as version 0.1.0 saved it
            networks = np.append(networks, plain_novelty())
        return cls(networks, reads_vectors)

    def arrays(self) -> dict[str, Array]:
        """The weights and the names of their inputs, as every file that holds a model stores them."""
        return {"networks": self.networks, "inputs": np.frombuffer(json.dumps(self.INPUTS).encode(), np.uint8)}

    @classmethod
    def chosen(cls, given: "Model | snapshot.File | None", reads_vectors: bool) -> Self:
        """What the option `model` names, checked against the option `encoder`."""
        if given is None:
            return cls.shipped(reads_vectors)
        model = given if isinstance(given, Model) else cls.load(given)
        if type(model) is not cls:
            retrain = Remedy("Give this option when training for tracking, and only then", Option("tracking", True))
            raise OptionError("this model is for another job.", retrain)
        if model.reads_vectors != reads_vectors:
            trained, remedy = ("with", "Give that encoder") if model.reads_vectors else ("without", "Give none")
            raise OptionError(f"the model was trained {trained} an encoder. {remedy}, or train another.")
        return model

    def save(self, file: snapshot.File) -> None:
        snapshot.write(file, self.KIND, FORMAT, {"reads_vectors": self.reads_vectors}, self.arrays())

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.networks.tobytes()).hexdigest()[:16]
