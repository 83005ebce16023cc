"""The queries that only the web app's pages need."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from typing import Unpack

from firststory.core.errors import NotFoundError
from firststory.monitor.ingest.calendar import DAY
from firststory.monitor.queries import changes
from firststory.monitor.queries.cards import Card, cards_of
from firststory.monitor.queries.event_view import EventView
from firststory.monitor.queries.filters import Filters
from firststory.monitor.queries.front_page import FrontPage, front_page
from firststory.monitor.queries.namesakes import WordedPlaces, worded
from firststory.store import events, periods, search, stories
from firststory.store.database import Database
from firststory.store.fulltext import queries
from firststory.store.records import Event, PlaceCount, Plain, StoredStory, moment, seconds_of
from firststory.store.search import Selection

MOST_BARS = 72
_STEPS = (60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, DAY, 2 * DAY, 7 * DAY, 14 * DAY, 28 * DAY)
_EVENT_ID = re.compile(r"(?:.*/events/|event)?\s*#?(\d[\d,]{0,14})(?:[?#/]\S*|\.)?", re.IGNORECASE)
"""As a person copies one from a page: "1843", "Event 1843", "#1,843" or the page's address."""


@dataclass(frozen=True, slots=True)
class Histogram(Plain):
    start: datetime
    step: int
    """In seconds."""
    counts: tuple[int, ...]


class Views:
    """`monitor.views`. It only reads."""

    def __init__(self, db: Database, clock: Callable[[], float], select: Callable[[Filters], Selection]) -> None:
        self._db, self._clock, self._select = db, clock, select

    def transaction(self) -> AbstractContextManager[None]:
        """This thread's reads in the block see one state of the store, and share their searches. It may not write."""
        return self._db.reading()

    def cards(self, listed: Sequence[Event]) -> list[Card]:
        return cards_of(self._db, listed)

    def first_reports(self, shown: Sequence[StoredStory]) -> set[int]:
        """The numbers of those that are the first report of their event."""
        return events.first_reports(self._db, [story.number for story in shown])

    def front_page(self, *, after: int | None = None, days: int | None = None) -> FrontPage:
        return front_page(self._db, after, days, self._clock())

    def histogram(self, **filters: Unpack[Filters]) -> Histogram | None:
        """The stories that pass the filters, over time. None if the period holds no story at all.

        Feeds carry a few very old items. Unless `since` is given, those count in the first bar.
        """
        db, selection = self._db, self._select(filters)
        with db.reading():
            if not (extent := periods.extent(db, selection)):
                return None
            first, last = extent
            bulk = first if filters.get("since") else periods.time_after_outliers(db)
            start, step, steps = _axis(bulk if 0 < last - bulk < bulk - first else first, last, db.zone())
            counts = periods.histogram(db, replace(selection, since=max(selection.since, start)), start, step, steps)
            if first < start:
                counts[0] += len(stories.selected(db, replace(selection, until=start)))
            return Histogram(moment(start).astimezone(self._db.zone()), step, tuple(counts))

    def event_count(self, **filters: Unpack[Filters]) -> tuple[int, bool]:
        """How many events `events` would list, and whether there are more among older stories."""
        return events.count(self._db, self._select(filters))

    def worded_places(self, place: str) -> WordedPlaces:
        return worded(self._db, place)

    def event_histogram(self, event: int) -> Histogram:
        with self._db.reading():
            times = events.times_of(self._db, events.resolve(self._db, event))
        start, step, steps = _axis(times[0], max(times[-1], times[0] + 6 * 3600), self._db.zone(), MOST_BARS // 2)
        counts = [0] * steps
        for time in times:
            counts[(time - start) // step] += 1
        return Histogram(moment(start).astimezone(self._db.zone()), step, tuple(counts))

    def forgotten_originals(self, shown: Sequence[StoredStory]) -> set[int]:
        """The stories that these copy or rewrite, and that the store no longer has."""
        originals = {number for story in shown if (number := story.copy_of or story.revision_of)}
        return originals - stories.events_of(self._db, list(originals)).keys()

    def languages(self) -> list[str]:
        """The codes of those that the store's stories are in."""
        return search.languages(self._db)

    def latest(self) -> datetime:
        return moment(changes.latest_time(self._db, self._clock()), self._db.zone())

    def neighbours(self, event: Event, count: int) -> list[Event]:
        """The events around this one in its storyline, and itself, oldest first."""
        ids = events.of_storyline(self._db, event.storyline, -1)
        at = ids.index(event.id) if event.id in ids else 0
        start = max(min(at - count // 2, len(ids) - count), 0)
        return events.get(self._db, ids[start : start + count])

    def leading_events(self, storylines: Sequence[int], count: int) -> list[list[Event]]:
        """Each storyline's most widely reported events, oldest first."""
        ids = events.leading_events(self._db, storylines, count)
        found = sorted(events.get(self._db, ids), key=lambda event: event.first)
        return [[event for event in found if event.storyline == storyline] for storyline in storylines]

    def storyline_places(self, storyline: int, limit: int) -> list[PlaceCount]:
        """How many of all its events have each place as their main one."""
        return events.places_of(self._db, events.of_storyline(self._db, storyline, -1), limit)

    def stories_among(self, event: int, numbers: Sequence[int]) -> list[StoredStory]:
        """Those of these stories that are in the event, in order of arrival."""
        return [story for story in stories.get(self._db, sorted(set(numbers))) if story.event == event]

    def merge_candidates(self, view: EventView, text: str = "", limit: int = 8) -> list[Event]:
        """Events to merge with this one: those that a search or an id finds, or else those that share its keywords."""
        db, event = self._db, view.event
        if text.strip():
            ids = []
            if typed := _EVENT_ID.fullmatch(text.strip()):
                with suppress(NotFoundError):
                    ids.append(events.resolve(db, int(typed[1].replace(",", ""))))
            ids += events.find(db, self._select({"text": text}), "latest", limit)[0]
        else:
            since, until = seconds_of(event.first) - 7 * DAY, seconds_of(event.last) + 7 * DAY
            shared: Counter[int] = Counter(dict.fromkeys(events.of_storyline(db, event.storyline, 200), 2))
            for keyword in view.summary.keywords:
                having = Selection(queries.phrase(keyword, self.languages()), since, until)
                shared.update(events.find(db, having, "sources", 200)[0])
            del shared[event.id]
            ids = [other for other, count in shared.most_common(limit) if 2 * count > max(shared.values())]
        return events.get(db, [other for other in dict.fromkeys(ids) if other != event.id][:limit])


def _axis(first: float, last: float, zone: tzinfo, most: int = MOST_BARS) -> tuple[int, int, int]:
    """A round start, a round step, and how many steps reach the last time."""
    least = (last - first) / most
    step = next((step for step in _STEPS if step >= least), int(least // DAY + 1) * DAY)
    offset = int((moment(first, zone).utcoffset() or timedelta()).total_seconds()) // 60 * 60
    start = int((first + offset) // min(step, DAY)) * min(step, DAY) - offset
    return start, step, int((last - start) // step) + 1
