"""Find first stories, events and storylines in news.

>>> import firststory
>>> [decision.new for decision in firststory.detect(["Ferry sinks off Lombok", "Lombok ferry sinks, 12 missing"])]
[True, False]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firststory.errors import FirstStoryError, InputError, MissingExtraError, NotFoundError, OptionError
from firststory.records import Records
from firststory.story import Decision, Story

if TYPE_CHECKING:
    from firststory.analysis.annotations import analyze
    from firststory.detection.detector import Detector, detect
    from firststory.detection.linker.model import Model
    from firststory.detection.training.trainer import train
    from firststory.evaluation import evaluate
    from firststory.hierarchy.clustering import cluster
    from firststory.reading import read

# These load on first use, because numba takes a second that `--help` and read-only commands should not pay.
_HOMES = {
    "Detector": "detection.detector",
    "cluster": "hierarchy.clustering",
    "detect": "detection.detector",
    "Model": "detection.linker.model",
    "analyze": "analysis.annotations",
    "evaluate": "evaluation",
    "read": "reading",
    "train": "detection.training.trainer",
}

__all__ = [
    "Decision",
    "Detector",
    "FirstStoryError",
    "InputError",
    "MissingExtraError",
    "Model",
    "NotFoundError",
    "OptionError",
    "Records",
    "Story",
    "analyze",
    "cluster",
    "detect",
    "evaluate",
    "read",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
