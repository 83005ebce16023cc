"""What changed in a period. The digest and the front page both show it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from firststory.core.wording import counted, shortened, shown_link
from firststory.monitor.alerts import watch_rules
from firststory.monitor.feeds.gaps import FAILING, Gap, gaps_in
from firststory.monitor.ingest.calendar import DAY, is_ahead
from firststory.monitor.queries.cards import Card, cards_of
from firststory.monitor.queries.digest import Digest, Followed, Item
from firststory.store import events, periods, stories
from firststory.store.database import Database
from firststory.store.periods import Matching, Period
from firststory.store.records import Event, PlaceCount, Plain, StoredStory, moment
from firststory.store.search import Selection
from firststory.summaries.summary import summarize

MOST_A_WATCH, ITEM_SENTENCES = 5, 2
NEW_SHOWN, GROWN_SHOWN, WATCHED_SHOWN, FIRSTS_SHOWN = 13, 8, 3, 14
ENOUGH_STORIES = 50
"""A first visit covers the store's last day, or up to a week where a day holds fewer stories than this."""


class _Changes(NamedTuple):
    stories: int
    new_events: int
    grown_events: int
    gaps: tuple[Gap, ...]
    new: list[Matching]
    """The leading ones, as in `grown`."""
    grown: list[Matching]
    watched: list[tuple[int, watch_rules.Rule, list[Matching]]]
    """Each follow that matched, and then each watch."""


@dataclass(frozen=True, slots=True)
class FrontPage(Plain):
    since: datetime
    until: datetime
    days: int | None
    """None if it holds what came after a cursor."""
    cursor: int
    stories: int
    new_events: int
    grown_events: int
    gaps: tuple[Gap, ...]
    new: tuple[Card, ...]
    grown: tuple[tuple[Card, int], ...]
    """With the number of stories that each gained."""
    earlier: tuple[Card, ...]
    """The last days' leading events, where little is new."""
    followed: tuple[tuple[int, str, tuple[Event, ...]], ...]
    """Each watch that matched: its id, its label and the leading events."""
    first_stories: tuple[StoredStory, ...]
    places: tuple[PlaceCount, ...]


def unread(db: Database, now: float) -> Period:
    """The period since `mark_read`, or the store's last day if nothing has been read."""
    if mark := db.setting("read"):
        if is_ahead(mark["time"], now):
            return last_days(db, 1, now)._replace(until=now, cursor=mark["cursor"])
        return Period(mark["time"], now, mark["cursor"])
    return last_days(db, 1, now)


def last_days(db: Database, days: float, now: float) -> Period:
    return Period(latest_time(db, now) - days * DAY, now + DAY)


def latest_time(db: Database, now: float) -> float:
    """The time of the last story, or now if there is none or that time is still to come."""
    return min(stories.latest_time(db) or now, now)


def digest(db: Database, title: str, period: Period, selection: Selection, limit: int, now: float) -> Digest:
    with db.reading():
        found = _changes(db, period, selection, limit, now)
        most = min(limit, MOST_A_WATCH)
        return Digest(
            title=shortened(title),
            since=moment(period.since, db.zone()),
            until=moment(min(period.until, now), db.zone()),
            cursor=stories.cursor(db),
            lead=_lead(found, selection.is_filtered),
            stories=found.stories,
            new_events=found.new_events,
            grown_events=found.grown_events,
            gaps=found.gaps,
            followed=tuple(
                Followed(watch, rule.role, shortened(rule.label), len(matches), _items(db, matches[:most]))
                for watch, rule, matches in found.watched
            ),
            new=_items(db, found.new),
            grown=_items(db, found.grown),
        )


def front_page(db: Database, after: int | None, days: int | None, now: float) -> FrontPage:
    """What came after a cursor, or else in the store's last days."""
    with db.reading():
        enough = next((n for n in (1, 3) if periods.story_count(db, last_days(db, n, now)) >= ENOUGH_STORIES), 7)
        period = last_days(db, days or enough, now) if after is None else periods.period_after(db, after, now)
        found = _changes(db, period, Selection(), NEW_SHOWN, now)
        new = [one.event for one in found.new]
        grown = {one.event: len(one.stories) for one in found.grown[:GROWN_SHOWN]}
        since = min(period.since, last_days(db, enough, now).since)
        leading, _ = events.find(db, Selection(since=since, filler=False), "sources", 150)
        earlier = [event for event in leading if event not in (*new, *grown)][: NEW_SHOWN - len(new)]
        cards = {card.event.id: card for card in cards_of(db, [*new, *grown, *earlier])}
        return FrontPage(
            since=moment(period.since, db.zone()),
            until=moment(latest_time(db, now), db.zone()),
            days=(days or enough) if after is None else None,
            cursor=stories.cursor(db),
            stories=found.stories,
            new_events=found.new_events,
            grown_events=found.grown_events,
            gaps=found.gaps,
            new=tuple(cards[event] for event in new),
            grown=tuple((cards[event], added) for event, added in grown.items()),
            earlier=tuple(cards[event] for event in earlier),
            followed=tuple(
                (watch, rule.label, tuple(_events(db, matches[:WATCHED_SHOWN])))
                for watch, rule, matches in found.watched
            ),
            first_stories=_first_reports(db),
            places=tuple(events.places_of(db, leading, 60)),
        )


def _changes(db: Database, period: Period, selection: Selection, limit: int, now: float) -> _Changes:
    gaps = gaps_in(db, period.since, min(period.until, now), now)
    if selection.is_filtered:
        found = periods.matching(db, period, selection)
        new, grown = [one for one in found if one.new], [one for one in found if not one.new]
        count = sum(len(one.stories) for one in found)
        return _Changes(count, len(new), len(grown), gaps, new[:limit], grown[:limit], [])
    new, new_count = periods.ranked(db, period, True, limit)
    grown, grown_count = periods.ranked(db, period, False, limit)
    # Follows come first, because their reader picked the very story.
    watched = [
        (watch, rule, matches)
        for watch, rule in sorted(watch_rules.rules(db).items(), key=lambda pair: not pair[1].follows)
        if (matches := periods.matching(db, period, Selection(watch=watch), rule.sources))
    ]
    return _Changes(periods.story_count(db, period), new_count, grown_count, gaps, new, grown, watched)


def _events(db: Database, found: Sequence[Matching]) -> list[Event]:
    return events.get(db, [one.event for one in found])


def _first_reports(db: Database) -> tuple[StoredStory, ...]:
    """Of the stories that arrived as new, the latest that are still the first report of their event."""
    numbers = stories.first_stories(db, 2 * FIRSTS_SHOWN)
    return tuple(stories.get(db, sorted(events.first_reports(db, numbers), reverse=True)[:FIRSTS_SHOWN]))


def _items(db: Database, found: Sequence[Matching]) -> tuple[Item, ...]:
    return tuple(_item(db, event, one.stories) for event, one in zip(_events(db, found), found, strict=True))


def _item(db: Database, event: Event, numbers: list[int]) -> Item:
    summary = summarize(stories.samples(db, [stories.by_time(db, numbers)])[0])
    headline = event.title if event.title_story in numbers else summary.headline
    summary = replace(summary, headline=headline, sentences=summary.sentences[:ITEM_SENTENCES])
    return Item(event, event.title, shown_link(stories.get(db, [event.title_story])[0].url), len(numbers), summary)


def _lead(found: _Changes, filtered: bool) -> str:
    count, new, grown, gaps, *_ = found
    if count:
        return f"{counted(count, 'story')}: {counted(new, 'new event')}, and {grown:,} that grew."
    nothing = "No stories match" if filtered else "No stories were collected" if gaps else "No new stories"
    if any(gap.cause == FAILING for gap in gaps):
        return f"{nothing}, and feeds are failing."
    return f"{nothing}, and collection had gaps." if gaps else f"{nothing}."
