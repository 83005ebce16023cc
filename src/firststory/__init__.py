"""Find first stories, events and storylines in news.

>>> import firststory
>>> [decision.new for decision in firststory.detect(["Ferry sinks off Lombok", "Lombok ferry sinks, 12 missing"])]
[True, False]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firststory import sample
from firststory.errors import (
    BusyError,
    FirstStoryError,
    InputError,
    MissingExtraError,
    NotFoundError,
    OptionError,
    StoreError,
)
from firststory.records import Records
from firststory.story import Decision, Story

if TYPE_CHECKING:
    from firststory.detection.detector import Detector, detect
    from firststory.detection.linker.model import Model
    from firststory.detection.tracking import Match, Topic, Tracker, track
    from firststory.detection.training.trainer import train
    from firststory.distributed import analyze, cluster
    from firststory.evaluation import evaluate
    from firststory.monitor import Monitor
    from firststory.reading import Stories, read

__version__ = "0.1.0"

# These load on first use, because numba takes a second that `--help` and read-only commands should not pay.
_HOMES = {
    "Detector": "detection.detector",
    "detect": "detection.detector",
    "Model": "detection.linker.model",
    "analyze": "distributed",
    "evaluate": "evaluation",
    "Monitor": "monitor",
    "Match": "detection.tracking",
    "Topic": "detection.tracking",
    "Tracker": "detection.tracking",
    "cluster": "distributed",
    "read": "reading",
    "Stories": "reading",
    "track": "detection.tracking",
    "train": "detection.training.trainer",
}

__all__ = [
    "BusyError",
    "Decision",
    "Detector",
    "FirstStoryError",
    "InputError",
    "Match",
    "MissingExtraError",
    "Model",
    "Monitor",
    "NotFoundError",
    "OptionError",
    "Records",
    "StoreError",
    "Stories",
    "Story",
    "Topic",
    "Tracker",
    "analyze",
    "cluster",
    "detect",
    "evaluate",
    "read",
    "sample",
    "track",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
