"""What the store gives back. Every time is in the store's time zone, and no record holds a password."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from math import isnan
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec

from firststory.core.records import Records
from firststory.core.story import Story, StoryId

if TYPE_CHECKING:
    from firststory.analysis.places import Place

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST, _LATEST = -62_135_596_800, 253_402_300_799  # the years 1 and 9999


def moment(seconds: float, zone: tzinfo = UTC) -> datetime:
    time = _EPOCH + timedelta(seconds=min(max(seconds, _EARLIEST), _LATEST))
    if zone is UTC or time.year in (1, 9999):
        return time
    # A fixed offset, because Python compares and subtracts two times of one zone by their wall clocks.
    local = time.astimezone(zone)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta(), local.tzname() or ""), fold=0)


def moment_or_none(seconds: float | None, zone: tzinfo = UTC) -> datetime | None:
    return None if seconds is None else moment(seconds, zone)


def seconds_of(time: datetime, zone: tzinfo = UTC) -> float:
    """`zone` is for a time that names none."""
    return ((time if time.tzinfo else time.replace(tzinfo=zone)) - _EPOCH).total_seconds()


class Plain:
    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        record: dict[str, Any] = msgspec.to_builtins(self)
        return record


P = TypeVar("P", bound=Plain)


class Page(Records[P], Generic[P]):
    """Some records of a longer list."""

    def __init__(self, found: Iterable[P], limit: int, offset: int, *, partial: bool = False) -> None:
        """`found` has one record more than `limit` if there is a next page."""
        super().__init__(found)
        self.next_offset = offset + limit if len(self) > limit else None
        self.partial = partial
        """So many stories matched the filters that only the latest were considered. Narrow the period to see more."""
        del self[limit:]


@dataclass(frozen=True, slots=True)
class Location(Plain):
    id: str
    """The gazetteer's. It can be given as a `place` filter."""
    label: str
    kind: str
    country: str
    lat: float | None
    lon: float | None

    @classmethod
    def of(cls, place: "Place") -> "Location":
        position = (None, None) if isnan(place.lat) else (place.lat, place.lon)
        return cls(place.id, place.label, place.kind, place.country, *position)


@dataclass(frozen=True, slots=True)
class Name(Plain):
    """A person or an organisation, in the fullest form that the story has."""

    text: str
    person: bool


@dataclass(frozen=True, slots=True)
class Dates(Plain):
    """A time expression and the days that it means."""

    text: str
    first: date
    last: date


@dataclass(frozen=True, slots=True)
class StoredStory(Plain):
    id: StoryId
    """The input's own, or else the number."""
    event: int
    """Where it is now, after any corrections."""
    storyline: int
    new: bool
    title: str
    text: str
    number: int
    """Its permanent id in the store. Numbers rise in order of arrival."""
    time: datetime
    """The time that it claims, unless that is missing or cannot be believed."""
    claimed: datetime | None
    arrived: datetime | None
    source: str
    url: str
    """An http(s) address, or empty."""
    lang: str
    kind: str
    """report, comment, roundup, filler or unknown."""
    subject: str
    """One of IPTC's 17 top-level topics, or unknown."""
    industries: tuple[str, ...]
    tags: tuple[str, ...]
    novelty: float
    why: str
    moved: bool
    """Mending or a correction put it in this event. `new`, `novelty` and `why` are still what the detector said."""
    copy_of: int | None
    revision_of: int | None
    revisions: int
    """How many earlier wordings it has had."""
    backfill: bool
    feeds: tuple[int, ...]
    countries: tuple[str, ...]
    """The ISO 3166 codes of those that it is about, the main one first."""
    places: tuple[Location, ...]
    """Its own place first, and then the others that it names."""
    names: tuple[Name, ...]
    dates: tuple[Dates, ...]
    headline: str

    def as_story(self) -> Story:
        """With its number as its id."""
        return Story(
            id=self.number,
            title=self.title,
            text=self.text,
            time=self.time,
            source=self.source,
            url=self.url,
            lang=self.lang,
        )


@dataclass(frozen=True, slots=True)
class Revision(Plain):
    """An earlier wording of a story."""

    replaced: datetime
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Event(Plain):
    id: int
    storyline: int
    title: str
    """The title that a person gave it, or else the headline of `title_story`."""
    stories: int
    sources: int
    """Independent sources: all that one publisher wrote, and every copy of it, counts once."""
    first: datetime
    """The time of its earliest story."""
    last: datetime
    place: Location | None
    title_story: int
    """Its most telling report."""
    first_story: int
    """Its first report: the earliest story that is about what the rest are."""
    source: str
    """This and `url` are the first report's."""
    url: str
    filler: bool
    """Whether most of its stories are, and none is a report."""


@dataclass(frozen=True, slots=True)
class Storyline(Plain):
    id: int
    title: str
    """The title of its most widely reported event."""
    events: int
    stories: int
    first: datetime
    last: datetime


@dataclass(frozen=True, slots=True)
class PlaceCount(Plain):
    place: Location
    count: int


@dataclass(frozen=True, slots=True)
class Feed(Plain):
    id: int
    url: str
    """With any password or key hidden."""
    title: str
    tags: tuple[str, ...]
    health: str
    """"new" until it is polled, then "ok", "failing", "paused", or "quiet" when its newest item is a month old."""
    error: str
    failures: int
    """In a row."""
    stories: int
    added: datetime
    tried: datetime | None
    succeeded: datetime | None
    due: datetime | None
    link: str
    """The publisher's site."""
    moved: str
    """The address that it is fetched from, if it has moved for good."""
    full_text: bool
    set_aside: int
    """How many of its items could not be decided."""
    undecided: int
    """How many are fetched and not yet decided."""
    waiting_until: datetime | None
    """Its server has asked for no request before this time."""

    @property
    def name(self) -> str:
        return self.title or self.url


@dataclass(frozen=True, slots=True)
class Alert(Plain):
    id: int
    time: datetime
    watch: int
    watch_label: str
    event: int
    story: int
    title: str
    excerpt: str
    url: str
    source: str
    reason: str
    pending: int
    """How many of the watch's addresses have yet to accept it."""
    attempts: int
    error: str
    rejected: int
    """How many addresses would not take it, and are no longer tried."""
    sent: int
    """How many addresses accepted it."""
    unsent: int
    """How many addresses were removed before they had accepted it."""
    development: str
    """In a follow's further alert on an event: the sentence that says something new."""

    @property
    def is_failing(self) -> bool:
        return bool(self.error or self.unsent)

    @property
    def delivery(self) -> str:
        """What became of it, in words. Nothing if it was only for the log."""
        waiting = f"Not yet delivered: {self.error}" if self.error else "Waiting to be sent"
        states = [f"Rejected: {self.error}" if self.rejected else waiting] if self.pending or self.rejected else []
        if self.unsent:
            states.append(f"Never delivered to {self.unsent} removed address{'es' * (self.unsent > 1)}")
        if self.sent:
            states.append(f"Delivered to {self.sent} other{'s' * (self.sent > 1)}" if states else "Delivered")
        return ". ".join(states)


@dataclass(frozen=True, slots=True)
class Correction(Plain):
    id: int
    time: datetime
    kind: str
    """merge, split, move or rename."""
    event: int
    """The event that was renamed or that received the stories."""
    description: str
    undone: bool
    title: str
    """The title that the event has now, or nothing if it was forgotten."""
    headlines: tuple[str, ...]
    """Of the first few stories that it moved. For a merge, one for each event: its given title if it had one."""


@dataclass(frozen=True, slots=True)
class Import(Plain):
    """An `ingest` or an upload that stored or revised stories."""

    id: int
    time: datetime
    name: str
    """Of its files."""
    stored: int
    revised: int
    undone: bool


@dataclass(frozen=True, slots=True)
class Status(Plain):
    stories: int
    events: int
    first: datetime | None
    last: datetime | None
    cursor: int
    feeds: int
    failing_feeds: int
    pending_alerts: int
    rejected_alerts: int
    set_aside: int
    """Feed items that could not be decided."""
