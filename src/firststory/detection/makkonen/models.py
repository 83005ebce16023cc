"""The yes and no models of the `skew` method, and the fitted figures that ship."""

import math
import tomllib
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, Self

from firststory.core.errors import InputError, OptionError
from firststory.detection.makkonen.formulas import CLASSES
from firststory.detection.method import check_number
from firststory.files.output import atomic_write

FITTED = Path(__file__).with_name("fitted.toml")


@dataclass(frozen=True)
class SkewModels:
    """The mean similarity in places, names, terms and times: of two stories of one event, and of different events."""

    yes: tuple[float, ...]
    no: tuple[float, ...]

    def __post_init__(self) -> None:
        for name in ("yes", "no"):
            object.__setattr__(self, name, for_each_class(f"the {name} model", getattr(self, name), 1))
        if self.yes == self.no:
            raise OptionError(f"the yes and no models are both {self.yes}, so they can tell nothing apart.")

    def to_toml(self) -> str:
        return f"# Mean similarity in places, names, terms and times.\nyes = {list(self.yes)}\nno = {list(self.no)}\n"

    def save(self, path: str | PathLike[str]) -> None:
        if not is_saved_pair(path):
            raise OptionError(f"{path} would be taken for a file of stories. End its name with .toml.")
        with atomic_write(path) as file:
            file.write(self.to_toml().encode())

    @classmethod
    def load(cls, path: str | PathLike[str] = FITTED) -> Self:
        """A pair that `save` wrote, or else the shipped one."""
        try:
            saved = tomllib.loads(Path(path).read_text("utf-8-sig"))
            return cls(saved.get("yes", ()), saved.get("no", ()))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}.") from error
        except ValueError as error:
            raise InputError(f"{path} is not a saved pair of models: {error}") from error


def is_saved_pair(path: Any) -> bool:
    return isinstance(path, str | PathLike) and Path(path).suffix.lower() == ".toml"


@cache
def fitted_threshold(method: str) -> float:
    return float(tomllib.loads(FITTED.read_text("utf-8"))["thresholds"][method])


def for_each_class(name: str, values: Any, most: float = math.inf) -> tuple[float, ...]:
    """Check that there is one number for each semantic class."""
    if isinstance(values, str | dict) or not hasattr(values, "__len__") or len(values) != CLASSES:
        raise OptionError(f"{name} is {values!r}. Give four numbers: for places, names, terms and times.")
    for value in values:
        check_number(f"a number in {name}", value, 0, most)
    return tuple(map(float, values))
