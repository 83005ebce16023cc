"""A linker's model: the weights of its networks, as plain data."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from firststory.detection import snapshot
from firststory.detection.linker.network import NETWORK
from firststory.errors import InputError, OptionError
from firststory.kernels import Array

FORMAT = 1


@dataclass(frozen=True)
class Model:
    KIND: ClassVar[str] = "model"
    NETWORK: ClassVar[Any] = NETWORK
    SHIPPED: ClassVar[Path] = Path(__file__).with_name("models")

    networks: Array = field(repr=False)
    """One NETWORK for events and one for storylines."""
    reads_vectors: bool

    @classmethod
    def shipped(cls, reads_vectors: bool) -> Self:
        return cls.load(cls.SHIPPED / ("encoder.npz" if reads_vectors else "default.npz"))

    @classmethod
    def load(cls, file: snapshot.File) -> Self:
        header, arrays = snapshot.read(file, cls.KIND, FORMAT)
        if arrays["networks"].dtype != cls.NETWORK:
            raise InputError(f"{file} was trained on other clues than this firststory gathers. Train it again.")
        return cls(arrays["networks"], header["reads_vectors"])

    @classmethod
    def chosen(cls, given: "Model | snapshot.File | None", reads_vectors: bool) -> Self:
        """What the option `model` names, checked against the option `encoder`."""
        if given is None:
            return cls.shipped(reads_vectors)
        model = given if isinstance(given, Model) else cls.load(given)
        if type(model) is not cls:
            raise OptionError("this model is for another job. Train with tracking=True for `track`, and only for it.")
        if model.reads_vectors != reads_vectors:
            trained, remedy = ("with", "Give that encoder") if model.reads_vectors else ("without", "Give none")
            raise OptionError(f"the model was trained {trained} an encoder. {remedy}, or train another.")
        return model

    def save(self, file: snapshot.File) -> None:
        snapshot.write(file, self.KIND, FORMAT, {"reads_vectors": self.reads_vectors}, {"networks": self.networks})

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.networks.tobytes()).hexdigest()[:16]
