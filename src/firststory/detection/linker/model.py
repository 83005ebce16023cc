"""A linker's model: the weights of its networks, as plain data."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from firststory.detection import snapshot
from firststory.detection.linker.network import NETWORK
from firststory.errors import InputError
from firststory.kernels import Array

FORMAT = 1
SHIPPED = Path(__file__).with_name("models")


@dataclass(frozen=True)
class Model:
    networks: Array
    """One NETWORK for events and one for storylines."""
    reads_vectors: bool

    @classmethod
    def shipped(cls, reads_vectors: bool) -> Self:
        return cls.load(SHIPPED / ("encoder.npz" if reads_vectors else "default.npz"))

    @classmethod
    def load(cls, file: snapshot.File) -> Self:
        header, arrays = snapshot.read(file, "model", FORMAT)
        if arrays["networks"].dtype != NETWORK:
            raise InputError(f"{file} was trained on other clues than this firststory gathers. Train it again.")
        return cls(arrays["networks"], header["reads_vectors"])

    def save(self, file: snapshot.File) -> None:
        snapshot.write(file, "model", FORMAT, {"reads_vectors": self.reads_vectors}, {"networks": self.networks})

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.networks.tobytes()).hexdigest()[:16]
