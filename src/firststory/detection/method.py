"""What a detection method is, and where each is found."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.own_tagger import Tagger
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.own import read_own
from firststory.core.errors import Command, OptionError, Remedy
from firststory.core.story import Story
from firststory.detection.arrays import Batch
from firststory.detection.memory import Workspace
from firststory.kernels.compiler import Array

METHODS = {
    "default": "linker.method.Linker",
    "yang": "yang.Yang",
    "makkonen": "makkonen.detectors.Heuristic",
    "skew": "makkonen.detectors.Skew",
    "cosine": "makkonen.detectors.Cosine",
    "cosine-classes": "makkonen.detectors.CosineClasses",
}
_READING_OPTIONS = ("columns", "day_first", "format", "encoding")
LARGEST_WINDOW = 10_000_000
NOT_SAVED = "<not saved>"
"""Stands in a saved detector for an option that is code."""


@dataclasses.dataclass(kw_only=True)
class Method:
    """A subclass's fields are its options. It registers `weigh` and `choose` in the loop for its context."""

    window: int

    def __post_init__(self) -> None:
        check_number("window", self.window, 1, LARGEST_WINDOW, whole=True)

    def analyzer(self) -> Analyzer:
        raise NotImplementedError

    def start(self, workspace: Workspace, analyzer: Analyzer) -> None:
        """Called once, before the first story of a stream."""

    def analyze(self, stories: Sequence[Story]) -> Any:
        """Whatever the method needs of the stories beyond their evidence. It may raise, and changes nothing."""

    def context(self, workspace: Workspace, batch: Batch, analyzed: Any) -> tuple[Any, ...]:
        """The named tuple that the loop hands to the method's stages. It has a field `copies_count`."""
        raise NotImplementedError

    def review(self, workspace: Workspace, batch: Batch, at: int, story: Story) -> None:
        """Called when the method's `choose` has paused at the batch's story `at`."""

    def forget(self, positions: Array, position: int) -> None:
        """Drop what the method itself keeps of these stories. `position` is that of the next."""

    def fingerprint(self) -> str:
        """Names what decisions depend on beyond the package and the options, such as a trained model."""
        return ""

    def saved(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The options, as JSON values, that make this method again, and the arrays that `restore` then takes."""
        options = {field.name: getattr(self, field.name) for field in dataclasses.fields(self) if field.init}
        return {name: NOT_SAVED if is_code(value) else value for name, value in options.items()}, {}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        pass


@dataclasses.dataclass(kw_only=True)
class TaggedMethod(Method):
    """A method that reads names, places and times."""

    places: Any = None
    """Your own places, as dicts or a file."""
    tagger: Tagger | None = None

    def analyzer(self) -> Analyzer:
        if self.places is not None and not isinstance(self.places, Gazetteer):
            self.places = [record for _, record in read_own(self.places)]  # so that a save does not need the file
        analyzer = Analyzer(places=self.places, tagger=self.tagger)
        self.gazetteer = analyzer.gazetteer
        return analyzer

    def saved(self) -> tuple[dict[str, Any], dict[str, Array]]:
        options, arrays = super().saved()
        return options | ({"places": NOT_SAVED} if isinstance(self.places, Gazetteer) else {}), arrays


def is_code(option: Any) -> bool:
    """Whether it is a function or a model of the user's, which cannot be saved."""
    return callable(option) or (hasattr(option, "encode") and not isinstance(option, str))


def make_method(name: str, options: Mapping[str, Any]) -> Method:
    if name in ("gac", "incr"):
        raise OptionError(f'the method "{name}" needs hindsight.', Remedy("Use it to cluster", Command.CLUSTER))
    method: Method = configured(METHODS, __package__, name, options)
    return method


def configured(methods: Mapping[str, str], package: str | None, name: str, options: Mapping[str, Any]) -> Any:
    """An instance of the dataclass that `methods` names within a package."""
    if name not in methods:
        raise OptionError(f'there is no method "{name}". Choose one of: {", ".join(methods)}.')
    module, _, class_name = methods[name].rpartition(".")
    method_class = getattr(import_module(f"{package}.{module}"), class_name)
    known = [field.name for field in dataclasses.fields(method_class) if field.init]
    if unknown := [option for option in options if option not in known]:
        remedy = f"It has: {', '.join(known)}."
        if unknown[0] in _READING_OPTIONS:
            remedy = f"Wrap the stories in firststory.read(stories, {unknown[0]}=...)."
        raise OptionError(f'the method "{name}" has no option "{unknown[0]}". {remedy}')
    if missing := [option for option, value in options.items() if isinstance(value, str) and value == NOT_SAVED]:
        raise OptionError(f"this detector was made with your own {missing[0]}. Pass it to `load` as {missing[0]}=.")
    return method_class(**options)


def check_number(name: str, value: Any, least: float, most: float = math.inf, *, whole: bool = False) -> None:
    is_number = hasattr(value, "__index__" if whole else "__float__") and not isinstance(value, bool)
    if not (is_number and least <= value <= most):
        limits = f"of {least:,} or more" if most == math.inf else f"from {least:,} to {most:,}"
        raise OptionError(f"{name} is {value!r}. It must be a {'whole ' * whole}number {limits}.")
