"""The store as a reader leafs through it: a front page, events in brief, and the shape of a period."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Unpack

from firststory.core.errors import NotFoundError
from firststory.monitor.alerts import watch_rules
from firststory.monitor.feeds.gaps import Gap, gaps_in
from firststory.monitor.ingest.calendar import DAY
from firststory.monitor.queries.cards import Card, cards_of
from firststory.monitor.queries.event_view import RETITLED_FROM, EventView
from firststory.monitor.queries.filters import Filters
from firststory.store import events, overviews, periods, queries, stories
from firststory.store.database import Database
from firststory.store.periods import Period
from firststory.store.records import Event, PlaceCount, Plain, StoredStory, moment, seconds_of
from firststory.store.search import Selection

NEW_SHOWN, GROWN_SHOWN, FIRSTS_SHOWN = 13, 8, 14
ENOUGH_STORIES = 50
"""A first visit covers the store's last day, or up to a week where a day holds fewer than this."""
MOST_BARS = 72
_STEPS = (60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, DAY, 2 * DAY, 7 * DAY, 14 * DAY, 28 * DAY)


@dataclass(frozen=True, slots=True)
class Edition(Plain):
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


@dataclass(frozen=True, slots=True)
class Histogram(Plain):
    start: datetime
    step: int
    """In seconds."""
    counts: tuple[int, ...]


class Browsing:
    """`monitor.browsing`. It only reads."""

    def __init__(self, db: Database, clock: Callable[[], float], select: Callable[[Filters], Selection]) -> None:
        self._db, self._clock, self._select = db, clock, select

    def still(self) -> AbstractContextManager[None]:
        """This thread's reads in the block see one state of the store, and share their searches. It may not write."""
        return self._db.reading()

    def cards(self, listed: Sequence[Event]) -> list[Card]:
        return cards_of(self._db, listed)

    def titled(self, listed: Sequence[Event]) -> list[Event]:
        """With the titles that their cards have."""
        large = [event for event in listed if event.stories >= RETITLED_FROM]
        retitled = {card.event.id: card.event for card in self.cards(large)} if large else {}
        return [retitled.get(event.id, event) for event in listed]

    def edition(self, *, after: int | None = None, days: int | None = None) -> Edition:
        """A front page of what came after a cursor, or of the store's last days."""
        db, now = self._db, self._clock()
        with db.reading():
            end = seconds_of(self.latest())
            if after is None:
                days = days or self._days_to_fill_a_page(end)
                period = Period(end - days * DAY, now + DAY)
            else:
                period, days = periods.period_after(db, after, now), None
            new, new_count = periods.ranked(db, period, True, NEW_SHOWN)
            grown, grown_count = periods.ranked(db, period, False, GROWN_SHOWN)
            lately = Selection(since=min(period.since, end - self._days_to_fill_a_page(end) * DAY))
            leading, _ = events.find(db, lately, "sources", 150)
            earlier = [event for event in leading if event not in new + grown][: NEW_SHOWN - len(new)]
            cards = {card.event.id: card for card in self.cards(events.get(db, new + grown + earlier))}
            gains = periods.growth(db, period, grown)
            followed = [
                (watch, rule.label, tuple(self.titled(events.get(db, [one.event for one in found[:3]]))))
                for watch, rule in watch_rules.rules(db).items()
                if (found := periods.matching(db, period, Selection(watch=watch), rule.sources))
            ]
            return Edition(
                since=moment(period.since),
                until=moment(end),
                days=days,
                cursor=stories.cursor(db),
                stories=periods.story_count(db, period),
                new_events=new_count,
                grown_events=grown_count,
                gaps=gaps_in(db, period.since, now, now),
                new=tuple(cards[event] for event in new),
                grown=tuple((cards[event], gains[event][0]) for event in grown),
                earlier=tuple(cards[event] for event in earlier),
                followed=tuple(followed),
                first_stories=tuple(stories.get(db, overviews.first_stories(db, FIRSTS_SHOWN))),
                places=tuple(events.places_of(db, leading, 60)),
            )

    def histogram(self, **filters: Unpack[Filters]) -> Histogram | None:
        """The stories that pass the filters, over time. None if the period holds no story at all.

        Feeds carry the odd ancient item. Unless `since` is given, the first bar takes those in.
        """
        db, selection = self._db, self._select(filters)
        with db.reading():
            if not (extent := overviews.extent(db, selection)):
                return None
            first, last = extent
            bulk = first if filters.get("since") else overviews.time_after_stragglers(db)
            start, step, steps = _axis(bulk if 0 < last - bulk < bulk - first else first, last)
            counts = overviews.histogram(db, replace(selection, since=max(selection.since, start)), start, step, steps)
            if first < start:
                counts[0] += len(stories.selected(db, replace(selection, until=start)))
            return Histogram(moment(start), step, tuple(counts))

    def event_histogram(self, event: int) -> Histogram:
        with self._db.reading():
            times = overviews.times_of(self._db, events.resolve(self._db, event))
        start, step, steps = _axis(times[0], max(times[-1], times[0] + 6 * 3600), MOST_BARS // 2)
        counts = [0] * steps
        for time in times:
            counts[(time - start) // step] += 1
        return Histogram(moment(start), step, tuple(counts))

    def forgotten_originals(self, shown: Sequence[StoredStory]) -> set[int]:
        """The stories that these copy or rewrite, and that the store no longer has."""
        originals = {number for story in shown if (number := story.copy_of or story.revision_of)}
        return originals - stories.events_of(self._db, list(originals)).keys()

    def is_forgotten(self, event: int) -> bool:
        try:
            events.resolve(self._db, event)
        except NotFoundError:
            return True
        return False

    def latest(self) -> datetime:
        """The time of the last story, or now if there is none or that is still to come."""
        return moment(min(stories.latest_time(self._db) or self._clock(), self._clock()))

    def neighbours(self, event: Event, count: int) -> list[Event]:
        """The events around this one in its storyline, and itself, oldest first."""
        ids = events.of_storyline(self._db, event.storyline, -1)
        at = ids.index(event.id) if event.id in ids else 0
        start = max(min(at - count // 2, len(ids) - count), 0)
        return self.titled(events.get(self._db, ids[start : start + count]))

    def leading_events(self, storylines: Sequence[int], count: int) -> list[list[Event]]:
        """Each storyline's most widely reported events, oldest first."""
        ids = overviews.leading_events(self._db, storylines, count)
        found = sorted(self.titled(events.get(self._db, ids)), key=lambda event: event.first)
        return [[event for event in found if event.storyline == storyline] for storyline in storylines]

    def lookalikes(self, view: EventView, text: str = "", limit: int = 8) -> list[Event]:
        """Events to merge with this one: those that a search or an id finds, or else those that share its keywords."""
        db, event = self._db, view.event
        if text.strip():
            ids = [int(text)] if text.strip().isdecimal() and len(text) < 16 else []
            ids += events.find(db, self._select({"text": text}), "latest", limit)[0]
        else:
            since, until = seconds_of(event.first) - 7 * DAY, seconds_of(event.last) + 7 * DAY
            shared: Counter[int] = Counter(dict.fromkeys(events.of_storyline(db, event.storyline, 200), 2))
            for keyword in view.summary.keywords:
                shared.update(events.find(db, Selection(queries.phrase(keyword), since, until), "sources", 200)[0])
            del shared[event.id]
            ids = [other for other, count in shared.most_common(limit) if 2 * count > max(shared.values())]
        return self.titled(events.get(db, [other for other in dict.fromkeys(ids) if other != event.id])[:limit])

    def _days_to_fill_a_page(self, end: float) -> int:
        counts = ((days, periods.story_count(self._db, Period(end - days * DAY, end + DAY))) for days in (1, 3))
        return next((days for days, count in counts if count >= ENOUGH_STORIES), 7)


def _axis(first: float, last: float, most: int = MOST_BARS) -> tuple[int, int, int]:
    """A round start, a round step, and how many steps reach the last time."""
    least = (last - first) / most
    step = next((step for step in _STEPS if step >= least), int(least // DAY + 1) * DAY)
    start = int(first // min(step, DAY)) * min(step, DAY)
    return start, step, int((last - start) // step) + 1
