"""The front page: the digest of a period, with cards for its top storylines, the latest first reports and a map."""

from dataclasses import dataclass, replace
from datetime import datetime

from firststory.monitor.queries import briefing
from firststory.monitor.queries.cards import Card, cards_of
from firststory.monitor.queries.changes import last_days, latest_time
from firststory.monitor.queries.digest import Digest, Entry
from firststory.store import events, periods, stories
from firststory.store.database import Database
from firststory.store.records import PlaceCount, Plain, StoredStory, moment
from firststory.store.search import Selection

CARDS, FIRSTS_SHOWN = 11, 14
ENOUGH_STORIES = 50
"""A first visit covers the store's last day, or up to a week where a day holds fewer stories than this."""


@dataclass(frozen=True, slots=True)
class FrontPage(Plain):
    digest: Digest
    date: datetime
    """Of the store's last story."""
    days: int | None
    """None if it holds what came after a cursor."""
    cards: tuple[Card, ...]
    """One for each of the digest's top entries."""
    earlier: tuple[Card, ...]
    """The last days' leading events, where little is new."""
    first_stories: tuple[StoredStory, ...]
    places: tuple[PlaceCount, ...]


def front_page(db: Database, after: int | None, days: int | None, now: float) -> FrontPage:
    """What came after a cursor, or else in the store's last days."""
    with db.reading():
        counts = ((n, periods.story_count(db, last_days(db, n, now), Selection())) for n in (1, 3))
        enough = next((n for n, count in counts if count >= ENOUGH_STORIES), 7)
        period = last_days(db, days or enough, now) if after is None else periods.period_after(db, after, now)
        digest = briefing.digest(db, "Front page", period, Selection(filler=False), now)
        since = min(period.since, last_days(db, enough, now).since)
        leading, _ = events.find(db, Selection(since=since, filler=False), "sources", 150)
        told = {event.id for event in digest.told()}
        earlier = [event for event in leading if event not in told][: max(CARDS - len(told), 0)]
        cards = cards_of(db, events.get(db, [entry.lead.event.id for entry in digest.top]))
        return FrontPage(
            digest=digest,
            date=moment(latest_time(db, now), db.zone()),
            days=(days or enough) if after is None else None,
            cards=tuple(map(_as_told, cards, digest.top)),
            earlier=tuple(cards_of(db, events.get(db, earlier))),
            first_stories=_first_reports(db),
            places=tuple(events.places_of(db, leading, 60)),
        )


def _as_told(card: Card, entry: Entry) -> Card:
    return replace(card, summary=entry.quotes)


def _first_reports(db: Database) -> tuple[StoredStory, ...]:
    """Of the stories that arrived as new, the latest that are still the first report of their event."""
    numbers = stories.first_stories(db, 2 * FIRSTS_SHOWN)
    return tuple(stories.get(db, sorted(events.first_reports(db, numbers), reverse=True)[:FIRSTS_SHOWN]))
