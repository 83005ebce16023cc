"""Events in brief, for lists: the start of the summary, the first publishers and a sparkline."""

from collections.abc import Sequence
from dataclasses import dataclass

from firststory.core.wording import shortened, shown_link
from firststory.store import events, stories
from firststory.store.database import Database
from firststory.store.events import Opening
from firststory.store.records import Event, Plain
from firststory.summaries.summary import Quote, summarize

CARD_STORIES, CARD_SENTENCES, SPARKLINE_STEPS = 12, 2, 16


@dataclass(frozen=True, slots=True)
class Link(Plain):
    number: int
    headline: str
    source: str
    url: str


@dataclass(frozen=True, slots=True)
class Card(Plain):
    """An event in brief."""

    event: Event
    summary: tuple[Quote, ...]
    outlets: tuple[Link, ...]
    """The first publishers to report it, one story from each."""
    activity: tuple[int, ...]


def cards_of(db: Database, described: Sequence[Event]) -> list[Card]:
    """In the order given, without any event that has lost its first report since it was described."""
    with db.reading():
        ids = [event.id for event in described]
        members = dict(zip(ids, stories.of_events(db, ids), strict=True))
        listed = [event for event in described if event.first_story in members[event.id]]
        activity = events.activity(db, ids, SPARKLINE_STEPS)
        read = stories.samples(db, [members[event.id] for event in listed])
        coverage = events.coverage(db, [event.first_story for event in listed], CARD_STORIES)
    cards = []
    for event, sample, first in zip(listed, read, coverage, strict=True):
        outlets: dict[str, Link] = {}
        for opening in first:
            outlets.setdefault(opening.source, _link(opening))
        quotes = summarize(sample).sentences[:CARD_SENTENCES]
        cards.append(Card(event, quotes, tuple(outlets.values()), tuple(activity[event.id])))
    return cards


def _link(opening: Opening) -> Link:
    headline = stories.headline(opening.title, opening.text)
    return Link(opening.number, headline, shortened(opening.source), shown_link(opening.url))
