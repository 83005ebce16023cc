"""The four detectors of the paper's Table 6."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import numpy as np

from firststory.core.errors import OptionError
from firststory.detection.makkonen import arrays as r
from firststory.detection.makkonen.formulas import CLASS_WEIGHTS, CLASSES, PENALTY, REWARD, distribute, weighted_sum
from firststory.detection.makkonen.method import Makkonen
from firststory.detection.makkonen.models import FITTED, SkewModels, for_each_class, is_saved_pair
from firststory.detection.makkonen.pair_means import fit_skew_models
from firststory.detection.method import LARGEST_WINDOW, check_number
from firststory.kernels.compiler import Array

LARGEST_FACTOR = 1000


@dataclass(kw_only=True)
class Cosine(Makkonen):
    """The baseline: one vector holds all four classes."""

    name = "cosine"

    def scoring(self) -> r.Scoring:
        return r.Scoring(r.COSINE)


@dataclass(kw_only=True)
class _ByClass(Makkonen):
    fill_classes: bool = True
    """Whether a class of which the story has nothing takes the similarity of the terms. In the paper it scores 0."""


@dataclass(kw_only=True)
class _ByCover(_ByClass):
    shortlist: int = 100
    """How many events have their places and times compared in full. With `window` or more, they all do."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("shortlist", self.shortlist, 1, LARGEST_WINDOW, whole=True)


@dataclass(kw_only=True)
class CosineClasses(_ByClass):
    """The weighted sum of a cosine for each class."""

    name = "cosine-classes"

    class_weights: Sequence[float] = CLASS_WEIGHTS
    """Of places, names, terms and times."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.class_weights = for_each_class("class_weights", self.class_weights, LARGEST_FACTOR)
        if not any(self.class_weights):
            raise OptionError("class_weights are all 0, so no story could join an event. Raise one of them.")

    def scoring(self) -> r.Scoring:
        weights = np.array(self.class_weights)
        return r.Scoring(r.COSINE_CLASSES, weights, highest=float(weights.sum()), fill_classes=bool(self.fill_classes))


@dataclass(kw_only=True)
class Heuristic(CosineClasses, _ByCover):
    """Heuristic thresholding: the weighted sum of the paper's own similarities, rewarded or punished."""

    name = "makkonen"

    reward: float = REWARD
    penalty: float = PENALTY

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("reward", self.reward, 1, LARGEST_FACTOR)
        check_number("penalty", self.penalty, 0, 1)

    def scoring(self) -> r.Scoring:
        factors = np.array(self.class_weights), float(self.reward), float(self.penalty)
        highest = float(weighted_sum(np.ones(CLASSES), *factors))
        return r.Scoring(r.HEURISTIC, *factors, highest, bool(self.fill_classes), int(self.shortlist))


@dataclass(kw_only=True)
class Skew(_ByCover):
    """The ratio of the skew divergences from a model of different events and from a model of one event."""

    name = "skew"

    skew_models: Any = FITTED
    """A `SkewModels`, the .toml file of one, or what to fit them on: labelled stories, or a list of their files."""

    def scoring(self) -> r.Scoring:
        self.skew_models = self._pair(self.skew_models)
        models = np.zeros((3, CLASSES + 1))
        distribute(np.array(self.skew_models.yes), models[0])
        distribute(np.array(self.skew_models.no), models[1])
        return r.Scoring(r.SKEW, fill_classes=bool(self.fill_classes), shortlist=int(self.shortlist), models=models)

    def _pair(self, given: Any) -> SkewModels:
        if isinstance(given, SkewModels):
            return given
        if isinstance(given, Mapping):
            return SkewModels(given.get("yes", ()), given.get("no", ()))
        are_files = isinstance(given, list | tuple) and all(isinstance(item, str | PathLike) for item in given)
        streams = given if are_files else [given]
        if not any(map(is_saved_pair, streams)):
            return fit_skew_models(
                *streams, window=self.window, fill_classes=self.fill_classes, places=self.gazetteer, tagger=self.tagger
            )
        if len(streams) > 1:
            raise OptionError("skew_models has a saved pair and other files. Give one .toml file, or only stories.")
        return SkewModels.load(streams[0])

    def saved(self) -> tuple[dict[str, Any], dict[str, Array]]:
        options, arrays = super().saved()
        return options | {"skew_models": asdict(self.skew_models)}, arrays
