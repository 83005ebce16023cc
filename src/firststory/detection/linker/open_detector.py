"""A default detector that also shows the candidates that it weighed."""

from typing import Any, NamedTuple, cast

from firststory.detection.detector import Detector
from firststory.detection.linker.method import Linker
from firststory.kernels.compiler import Array


class Candidates(NamedTuple):
    """Arrays by story of the last batch and by rank."""

    ids: Array  # of the event or storyline; 0 where there is no candidate
    odds: Array  # of a link, against opening a new group
    clues: Array


class OpenDetector(Detector):
    def __init__(self, **options: Any) -> None:
        super().__init__("default", **options)

    def candidates(self, level: int) -> Candidates:
        rules = cast(Linker, self._method).last
        found = rules.candidates[:, level]
        ids = self._workspace.memory.groups["id"][found["group"]] * (found["score"] > 0)
        return Candidates(ids, found["odds"], rules.inputs[:, level])
