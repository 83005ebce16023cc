"""One event in full: its summary, timeline, places, people, dates and sources."""

from collections import Counter
from dataclasses import dataclass, replace

from firststory.analysis.mentions import EntityKind
from firststory.core.wording import counted
from firststory.monitor import names
from firststory.monitor.queries.entity_view import MOST_LISTED, NameCount, counts_of
from firststory.store import events, mending, stories
from firststory.store.database import Database
from firststory.store.records import Dates, Event, Page, PlaceCount, Plain, StoredStory, Storyline
from firststory.summaries.names import entities_of
from firststory.summaries.sample import even_sample
from firststory.summaries.summary import Summary, summarize

READ_FOR_MENTIONS = 300


@dataclass(frozen=True, slots=True)
class SourceCount(Plain):
    source: str
    stories: int
    copies: int


@dataclass(frozen=True, slots=True)
class Mended(Plain):
    """Stories that the monitor has put in another event than they had on arrival."""

    kind: str
    """merged: the other event is now part of this one. Else "moved in" or "moved out"."""
    event: int
    """The other event."""
    stories: int

    def __str__(self) -> str:
        if self.kind == "merged":
            return f"Event {self.event} was merged in, with {counted(self.stories, 'story')}."
        way = "here from" if self.kind == "moved in" else "out to"
        return f"{counted(self.stories, 'story')} moved {way} event {self.event}."


@dataclass(frozen=True, slots=True)
class EventView(Plain):
    event: Event
    """Its id differs from the one asked for if that event was merged."""
    summary: Summary
    """The `id` of each quote is its story's number."""
    timeline: tuple[StoredStory, ...]
    """Oldest first."""
    next_offset: int | None
    """The offset of the timeline's next page."""
    places: tuple[PlaceCount, ...]
    people: tuple[NameCount, ...]
    organisations: tuple[NameCount, ...]
    dates: tuple[Dates, ...]
    sources: tuple[SourceCount, ...]
    storyline: Storyline
    mended: tuple[Mended, ...] = ()


def view(db: Database, event: int, limit: int, offset: int) -> EventView:
    with db.reading():
        found = events.get(db, [events.resolve(db, event)])[0]
        numbers = stories.of_event(db, found.id)
        timeline = Page(stories.get(db, numbers[offset : offset + limit + 1]), limit, offset)
        read = stories.get(db, even_sample(numbers, READ_FOR_MENTIONS))
        places = Counter(place for story in read for place in story.places)
        days = Counter((dates.first, dates.last) for story in read for dates in story.dates)
        wordings = {(dates.first, dates.last): dates for story in reversed(read) for dates in story.dates}
        named = entities_of(names.mentions(db, [story.number for story in read]))
        # The tagger takes some towns and countries for people or clubs.
        towns = {place.label.partition(",")[0] for place in places}
        named = [one for one in named if one.name not in towns]
        return EventView(
            found,
            replace(summarize(stories.samples(db, [numbers])[0]), headline=found.title),
            tuple(timeline),
            timeline.next_offset,
            tuple(PlaceCount(*pair) for pair in places.most_common(MOST_LISTED)),
            counts_of(named, EntityKind.PERSON),
            counts_of(named, EntityKind.ORGANISATION),
            tuple(wordings[span] for span in sorted(span for span, _ in days.most_common(MOST_LISTED))),
            tuple(SourceCount(*row) for row in events.source_counts(db, found.id)),
            events.storylines(db, [found.storyline])[0],
            _mended(db, found.id),
        )


def _mended(db: Database, event: int) -> tuple[Mended, ...]:
    taken = [Mended("merged" if gone else "moved in", other, n) for other, n, gone in mending.mended_in(db, event)]
    return (*taken, *(Mended("moved out", other, count) for other, count in mending.mended_out(db, event)))
