"""A story as coverage sees it: its event, its source, and the span of time in which it was published."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from firststory.analysis.categories.taxonomy import FILLER
from firststory.core.errors import OptionError
from firststory.core.story import StoryId

DAY = 86_400
Level: TypeAlias = Literal["event", "storyline"]


class Report(NamedTuple):
    number: int
    """Unlike an id, it is never that of another story."""
    id: StoryId | None
    event: int
    storyline: int
    source: str
    time: float | None
    """In seconds since 1970. None if it has no believable date."""
    day_only: bool
    """If so, `time` is the start of its day."""
    headline: str
    kind: str
    subject: str
    countries: tuple[str, ...]
    repeats: int | None = None
    """The number of the story that it copies or revises."""
    selected: bool = True
    """Whether it passed the filters. The others only tell who else had the event, and when."""

    @property
    def earliest(self) -> float:
        return -inf if self.time is None else self.time

    @property
    def latest(self) -> float:
        return inf if self.time is None else self.time + (DAY - 0.001) * self.day_only

    @property
    def counts(self) -> bool:
        return self.kind != FILLER and bool(self.source)


def level_of(event: int | None, storyline: int | None) -> tuple[Level, int]:
    if event is not None and storyline is None:
        return "event", event
    if storyline is not None and event is None:
        return "storyline", storyline
    raise OptionError("a spread is of an event or of a storyline. Give exactly one.")


def is_day_only(seconds: float, offset: float) -> bool:
    """A date without a time is read as midnight, in UTC or at the offset that came with it."""
    return (seconds + offset) % DAY == 0


def with_several_sources(events: Mapping[int, Iterable[Report]]) -> list[int]:
    """Only these have an order, or copies."""
    return [event for event, own in events.items() if len({report.source for report in own}) > 1]


def grouped(reports: Iterable[Report], level: Level) -> dict[int, list[Report]]:
    """The reports that count, by event or storyline. Each list is oldest first, with the undated last."""
    groups = defaultdict(list)
    for report in sorted(reports, key=lambda report: (report.latest, report.number)):
        if report.counts:
            groups[getattr(report, level)].append(report)
    return dict(groups)
