"""Find first stories, events and storylines in news.

>>> import firststory
>>> [decision.new for decision in firststory.detect(["Ferry sinks off Lombok", "Lombok ferry sinks, 12 missing"])]
[True, False]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firststory import sample
from firststory.core.errors import (
    BusyError,
    FirstStoryError,
    InputError,
    MissingExtraError,
    NotFoundError,
    OptionError,
    StoreError,
)
from firststory.core.records import Records
from firststory.core.story import Decision, Story

if TYPE_CHECKING:
    from firststory.api import analyze, cluster, detect, track
    from firststory.detection.detector import Detector
    from firststory.detection.linker.model import Model
    from firststory.evaluation import evaluate
    from firststory.files import Stories, read
    from firststory.monitor import Monitor
    from firststory.tracking import Match, Topic, Tracker
    from firststory.training.trainer import train

__version__ = "0.1.0"

# These load on first use, because numba takes a second that `--help` and read-only commands should not pay.
_HOMES = {
    "api": ("analyze", "cluster", "detect", "track"),
    "detection.detector": ("Detector",),
    "detection.linker.model": ("Model",),
    "evaluation": ("evaluate",),
    "files": ("Stories", "read"),
    "monitor": ("Monitor",),
    "tracking": ("Match", "Topic", "Tracker"),
    "training.trainer": ("train",),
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
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
