"""The rows of coverage's tables. Lags are in minutes."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import msgspec

from firststory.core.story import StoryId


class Row:
    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        return dict(msgspec.to_builtins(self))


@dataclass(frozen=True, slots=True)
class SourceCoverage(Row):
    source: str
    stories: int
    """Without filler, like every count but `filler`."""
    events: int
    shared: int
    """Its events that another independent source also has."""
    firsts: int
    """The shared events that it reported before all others."""
    lag: float | None
    """Its median minutes behind the first report, over the shared events in which both have a time of day."""
    unordered: int
    """The shared events in which it may have been first: the times leave it open, or it preceded the first report."""
    exclusives: int
    """Its events that no other source has, except by copying it."""
    copies: int
    """Its stories that repeat an earlier one of another source."""
    filler: int
    subjects: dict[str, float]
    """The share of its stories on each subject, largest first."""
    countries: dict[str, float]
    """The share of its stories about each country. A story may be about several."""

    @property
    def leads(self) -> int:
        """The events that would be missing without it, or could come later."""
        return self.exclusives + self.firsts + self.unordered

    @property
    def adds_nothing(self) -> bool:
        return not self.leads


@dataclass(frozen=True, slots=True)
class Uptake(Row):
    """One source's first story on an event, or on a storyline."""

    source: str
    event: int
    storyline: int
    rank: int | None
    """1 plus the number of sources that were surely earlier. None if it has only stories before the first report."""
    tied: bool
    """Whether its order against some other source is unknown."""
    first: bool | None
    """None if it may have been, but the order is unknown."""
    day: date | None
    time: datetime | None
    """None if only the day is known."""
    lag: float | None
    stories: int
    """How many it has on the event or the storyline."""
    story: StoryId | None
    """Its id or, in the store, its number."""
    headline: str
    same_as: str | None
    """Another source whose story has the same text or headline."""
    copy: bool | None
    """Whether it came after that story. None if the order is unknown."""


@dataclass(frozen=True, slots=True)
class Absence(Row):
    """A source that usually covers such news, and was publishing at the time, but has no story on it."""

    source: str
    subject: str
    covered: int
    """How many of the `comparable` it covered."""
    comparable: int
    """Events or storylines of the same subject and weeks, with about as many sources."""
    in_storyline: bool
    """Whether it covered another event of the same storyline."""


@dataclass(frozen=True, slots=True)
class Edge(Row):
    """`source` follows `target`. The names are those that networkx and Gephi expect."""

    source: str
    target: str
    weight: int
    """The events that `target` reported first and `source` later, or in which `source` opened with a copy of it."""
    lag: float | None
    """The median."""
    copies: int
    """How many of those were copies."""


@dataclass(frozen=True, slots=True)
class Share(Row):
    source: str
    topic: str
    """A subject, or a country's code."""
    stories: int
    share: float


@dataclass(frozen=True, slots=True)
class PeriodCount(Row):
    period: datetime
    """Its start."""
    kind: str
    """storyline, name, place or source."""
    key: str
    """What was asked for: a storyline's id, or a name."""
    label: str
    stories: int
    total: int
    """All the stories of the period, without filler."""
    share: float | None
    """None in a period without stories."""
