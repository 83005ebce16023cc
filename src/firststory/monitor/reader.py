"""The half of the monitor that only reads. It loads no detector, and never waits for a writer."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from firststory.core.errors import NotFoundError, OptionError
from firststory.core.records import Records
from firststory.core.wording import joined
from firststory.monitor import erasure, upgrade
from firststory.monitor.alerts import watch_rules
from firststory.monitor.ingest.calendar import DAY
from firststory.monitor.queries.filters import Filters, check_size, described, select, wants_filler
from firststory.monitor.queries.namesakes import PlaceChoice, choices, namesakes
from firststory.monitor.queries.references import StoryRef, story_number
from firststory.results.coverage.attention import asked
from firststory.results.coverage.reports import level_of
from firststory.store import events, maintenance, stories, watches
from firststory.store.database import WAIT_SECONDS, Database, chunks
from firststory.store.migrations import MIGRATIONS, open_store
from firststory.store.periods import Period, period_after
from firststory.store.records import Alert, Event, Page, PlaceCount, Revision, Status, StoredStory, Storyline
from firststory.store.search import Selection

if TYPE_CHECKING:
    from firststory.analysis.places import Place
    from firststory.monitor.queries.digest import Digest
    from firststory.monitor.queries.entity_view import EntityView
    from firststory.monitor.queries.event_view import EventView
    from firststory.monitor.queries.views import Views
    from firststory.results.coverage.tables import Attention, Coverage, Spread

MOST_A_PAGE = 10_000
LEADING_EVENTS = 2000
"""Storylines and places are ranked by this many of the period's leading events."""
REPORTED_DAYS = 7


def default_path() -> Path:
    from platformdirs import user_data_path

    return user_data_path("firststory", appauthor=False) / "news.db"


def back_up(store: Path | None, copy: Path) -> None:
    """Copy a store without migrating it, which a full disk would not allow and an older firststory could not read."""
    with closing(Database((store or default_path()).expanduser(), len(MIGRATIONS), create=False)) as db:
        maintenance.backup(db, copy)


class Reader:
    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        create: bool = True,
        wait: float = WAIT_SECONDS,
        clock: Callable[[], float] = time.time,
        upgrade_in_background: bool = False,
    ) -> None:
        """`path` is in the user's data folder unless given. `wait` is how many seconds a write waits for another.

        The stories of an older store are analysed again before this returns, unless `upgrade_in_background` is set.
        """
        self._db = open_store(default_path() if path is None else Path(path).expanduser(), create=create, wait=wait)
        self._clock = clock
        self.path = self._db.path
        upgrade.reindex(self._db)
        erasure.resume(self._db)
        self._closing = threading.Event()
        self._upgrader = threading.Thread(target=upgrade.resume_reanalysis, args=(self._db, self._closing), daemon=True)
        if upgrade_in_background:
            self._upgrader.start()
        else:
            upgrade.resume_reanalysis(self._db, self._closing)

    def close(self) -> None:
        """Call it only when no other thread is using the monitor."""
        self._closing.set()
        if self._upgrader.is_alive():
            self._upgrader.join()
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def uid(self) -> str:
        """A random id, unique to this store."""
        return str(self._db.setting("uid"))

    @property
    def time_zone(self) -> str:
        """The zone in which times are given, and in which a day or a time without an offset is read."""
        return str(self._db.zone())

    @cached_property
    def views(self) -> "Views":
        from firststory.monitor.queries.views import Views

        return Views(self._db, self._clock, self._select)

    def status(self) -> Status:
        with self._db.reading():
            return maintenance.status(self._db)

    def cursor(self) -> int:
        """The number of the last story to arrive. It takes microseconds, so it can be asked often."""
        return stories.cursor(self._db)

    def arrivals(self, after: int, limit: int = 100) -> Records[StoredStory]:
        """The stories that arrived after a cursor, in that order. The last one's `number` is the next cursor."""
        return Records(stories.get(self._db, stories.after(self._db, after, _checked(limit))))

    def events(
        self, *, order: str = "matches", sources: int = 1, limit: int = 50, offset: int = 0, **filters: Unpack[Filters]
    ) -> Page[Event]:
        """Events with a story that passes the filters. Filler comes last, unless a `kind` is given.

        Args:
            order: "sources", "latest" (activity), "newest", or "matches": by how many stories pass the filters.
            sources: The fewest independent sources that an event must have.
            limit: The size of the page.
            offset: Where the page starts: the `next_offset` of the page before.
            filters: `text`, `since`, `until`, `place`, `name`, `subject`, `kind`, `source`, `tag` and `watch`.
        """
        with self._db.reading():
            selection, size = self._select(filters), _page_size(limit, offset)
            ids, partial = events.find(
                self._db, selection, order, size, offset, sources, filler_last=not wants_filler(filters)
            )
            return Page(events.get(self._db, ids), limit, offset, partial=partial)

    def event(self, event: int) -> Event:
        """An event by its id. The id of a merged event leads to the one that it was merged into."""
        with self._db.reading():
            return events.get(self._db, [events.resolve(self._db, event)])[0]

    def show(self, event: int, *, limit: int = 200, offset: int = 0) -> "EventView":
        """An event in full. `limit` and `offset` page its timeline."""
        from firststory.monitor.queries.event_view import view

        return view(self._db, event, _checked(limit, offset), offset)

    def entity(self, name: str, *, order: str = "newest", limit: int = 50, offset: int = 0) -> "EntityView":
        """A person or an organisation by any form of its name: its events, and who appears with it.

        A surname leads to whoever the latest stories most often mean by it. `order`, `limit` and `offset` are as for
        `events`.
        """
        from firststory.monitor.queries.entity_view import view

        return view(self._db, name, lambda name: self._select({"name": name}), order, _checked(limit, offset), offset)

    def search(self, *, limit: int = 50, offset: int = 0, **filters: Unpack[Filters]) -> Page[StoredStory]:
        """Stories that pass the filters, newest first. With `watch` alone, the last to arrive first."""
        with self._db.reading():
            numbers = stories.newest(self._db, self._select(filters), _page_size(limit, offset), offset)
            return Page(stories.get(self._db, numbers), limit, offset)

    def story(self, story: StoryRef) -> StoredStory:
        """A story by its number, or by its own id or link."""
        with self._db.reading():
            return stories.get(self._db, [story_number(self._db, story)])[0]

    def revisions(self, story: StoryRef) -> Records[Revision]:
        """A story's earlier wordings, oldest first."""
        return Records(stories.revisions(self._db, story_number(self._db, story)))

    def storylines(
        self, *, order: str = "sources", limit: int = 50, offset: int = 0, **filters: Unpack[Filters]
    ) -> Page[Storyline]:
        """The storylines of the events that pass the filters, in an `order` as for `events`."""
        with self._db.reading():
            selection, filler_last = self._select(filters), not wants_filler(filters)
            ids, partial = events.find(self._db, selection, order, LEADING_EVENTS, filler_last=filler_last)
            ranked = events.storylines_of(self._db, ids, _page_size(limit, offset), offset, order == "sources")
            found = events.storylines(self._db, ranked)
            return Page(found, limit, offset, partial=partial or len(ids) == LEADING_EVENTS)

    def storyline(
        self, storyline: int, *, order: str = "oldest", limit: int = 200, offset: int = 0
    ) -> tuple[Storyline, Page[Event]]:
        """A storyline and its events. One that merges emptied leads to where its first event went.

        `order` is "oldest", "newest", "latest" (activity) or "sources".
        """
        db = self._db
        with db.reading():
            try:
                [found] = events.storylines(db, [storyline]) or events.storylines(db, [self.event(storyline).storyline])
            except NotFoundError:
                raise NotFoundError(f"there is no storyline {storyline}. Each event names its own.") from None
            ids = events.of_storyline(db, found.id, _page_size(limit, offset), offset, order)
            return found, Page(events.get(db, ids), limit, offset)

    def places(self, *, limit: int = 500, **filters: Unpack[Filters]) -> Records[PlaceCount]:
        """For a map: how many of the leading events have each place as their main one."""
        with self._db.reading():
            ids, _ = events.find(self._db, self._select_news(filters), "matches", LEADING_EVENTS)
            return Records(events.places_of(self._db, ids, _checked(limit)))

    def coverage(self, *, by: str = "source", **filters: Unpack[Filters]) -> "Coverage":
        """A record for each "source" or "feed", of its stories that pass the filters: who was first, and who behind."""
        from firststory.monitor.queries.coverage import of_sources

        with self._db.reading():
            return of_sources(self._db, self._select(filters), by)

    def spread(self, event: int | None = None, *, storyline: int | None = None) -> "Spread":
        """The order in which sources took up an event or a storyline, who copied whom, and who ignored it."""
        from firststory.monitor.queries.coverage import spread

        level, id = level_of(event, storyline)
        with self._db.reading():
            return spread(self._db, level, events.resolve(self._db, id) if level == "event" else self._storyline(id).id)

    def attention(
        self,
        *,
        storylines: int | Iterable[int] = (),
        names: str | Iterable[str] = (),
        places: str | Iterable[str] = (),
        sources: str | Iterable[str] = (),
        every: str | None = None,
        **filters: Unpack[Filters],
    ) -> "Attention":
        """The stories on each of these over time, also as shares of the news. By default, on the largest storylines.

        `every` is "hour", "day", "week" or "month". The filters choose the news among which they are counted.
        """
        from firststory.monitor.queries.coverage import attention_to

        sought = {"name": asked(names), "place": asked(places), "source": asked(sources)}
        with self._db.reading():
            found = list(map(self._storyline, asked(storylines)))
            return attention_to(self._db, self._select, filters, found, sought, every)

    def find_place(self, name: str) -> list["Place"]:
        """The place that a `place` filter would choose for a name or an id, and then any likely alternatives."""
        return namesakes(self._db, name)

    def place_choices(self, place: str | None) -> list[PlaceChoice]:
        """For each ambiguous name in a `place` filter, what it is taken for and how to ask for the others."""
        return choices(self._db, place or "")

    def hints(self, **filters: Unpack[Filters]) -> list[str]:
        """A sentence for each name, source or tag in the filters that no stored story has, with any near match."""
        from firststory.monitor.queries.hints import hints

        check_size(filters)
        return hints(self._db, filters)

    def digest(self, *, limit: int = 10, complete: bool = False, **filters: Unpack[Filters]) -> "Digest":
        """What happened in a period, or after a cursor, or else since `mark_read`. It marks nothing as read.

        Args:
            limit: How many storylines `top` has, and how many events `new` and `grown`. Above 10, the rest grows too.
            complete: List every event that `events` would for the same filters, and not five minutes' reading.
            filters: `since` and `until` set the period, or `after` a cursor, such as an earlier digest's. Any other
                makes it a report on the stories that pass them, by default over the store's last week.
        """
        from firststory.monitor.queries import briefing, changes

        db, now, selection = self._db, self._clock(), self._select(filters) if complete else self._select_news(filters)
        since, until, watch = filters.get("since"), filters.get("until"), filters.get("watch")
        days = REPORTED_DAYS if selection.is_filtered else 1
        if (after := selection.after) is not None:
            if since or until:
                raise OptionError("a digest is of a period or of what came after a cursor. Give only one.")
            period = period_after(db, after, now)
        elif complete:
            period = Period(selection.since, selection.until)
        elif since or until:
            period = Period(selection.since if since else selection.until - days * DAY, selection.until)
        else:
            period = changes.last_days(db, days, now) if selection.is_filtered else changes.unread(db, now)
        if watch is None:
            title = f"News {described(filters) or ('report' if complete else 'briefing')}"
        else:
            title = joined(watch_rules.rule_of(db, watch).label, described(filters), by=", ")
        return briefing.digest(db, title, period, selection, now, _checked(limit), complete)

    def alerts(self, *, watch: int | None = None, after: int = 0, limit: int = 50, offset: int = 0) -> Page[Alert]:
        """The alert log, newest first. `after` is the id of an alert."""
        if watch is not None:
            watch_rules.rule_of(self._db, watch)
        return Page(
            watches.alerts(self._db, _page_size(limit, offset), offset, watch=watch, after=after), limit, offset
        )

    def all_stories(self, **filters: Unpack[Filters]) -> Iterator[StoredStory]:
        """Every story that passes the filters, in order of arrival."""
        numbers = stories.selected(self._db, self._select(filters))
        return (story for some in chunks(numbers) for story in stories.get(self._db, some))

    def all_events(self, **filters: Unpack[Filters]) -> Iterator[Event]:
        """Every event with a story that passes the filters, oldest first."""
        ids = events.find(self._db, self._select(filters), "newest", -1)[0][::-1]
        return (event for some in chunks(ids) for event in events.get(self._db, some))

    def export(
        self, what: str, path: str | PathLike[str] | None = None, format: str | None = None, **filters: Unpack[Filters]
    ) -> None:
        """Write every story or event that passes the filters.

        Args:
            what: "stories" or "events".
            path: The file to write. By default, stdout.
            format: "jsonl", "csv", "geojson" or "atom". By default the file's ending decides.
            filters: As for `events`.
        """
        from firststory.monitor.queries import exports

        if what not in exports.COLUMNS:
            raise OptionError(f'cannot export "{what}". Choose stories or events.')
        self.refuse_overwriting(path)
        records = self.all_stories(**filters) if what == "stories" else self.all_events(**filters)
        exports.write(what, records, path, format, self.uid)

    def refuse_overwriting(self, path: str | PathLike[str] | None) -> None:
        if path and Path(path).resolve() in (self.path, self._db.beside("wal"), self._db.beside("shm")):
            raise OptionError(f"{path} is the store itself, and would be lost. Write to another file.")

    def check(self) -> list[str]:
        """What is wrong with the store: nothing, if it is sound."""
        return erasure.resume(self._db) + maintenance.check(self._db)

    def backup(self, path: str | PathLike[str]) -> None:
        """Write a consistent copy, which is a store in its own right. Writers go on meanwhile."""
        maintenance.backup(self._db, Path(path))

    def _storyline(self, storyline: int) -> Storyline:
        return self.storyline(storyline, limit=1)[0]

    def _select_news(self, filters: Filters) -> Selection:
        """Without filler, unless the filters ask for it."""
        return replace(self._select(filters), filler=wants_filler(filters))

    def _select(self, filters: Filters) -> Selection:
        if (watch := filters.get("watch")) is not None:
            watch_rules.rule_of(self._db, watch)
        check_size(filters)
        return select(self._db, filters, self._clock())


def _checked(limit: int, offset: int = 0) -> int:
    if not 1 <= limit <= MOST_A_PAGE or offset < 0:
        raise OptionError(
            f"limit is {limit} and offset {offset}. Give a limit from 1 to {MOST_A_PAGE:,}, and no offset below 0."
        )
    return limit


def _page_size(limit: int, offset: int) -> int:
    """One more than a page, to learn whether there is a next one."""
    return _checked(limit, offset) + 1
