"""What changed in a period: the queries behind the digest."""

from typing import Any, NamedTuple

from firststory.store import events
from firststory.store.database import EACH, Database, as_json

_CONTENDERS = 300


class Period(NamedTuple):
    """Either the stories dated from `since` to `until`, or the live ones that arrived after a cursor."""

    since: float
    until: float
    cursor: int | None = None

    def stories(self) -> tuple[str, list[Any]]:
        if self.cursor is None:
            return "s.time >= ? AND s.time < ?", [self.since, self.until]
        return "s.number > ? AND s.lane = 0", [self.cursor]


def period_after(db: Database, cursor: int, now: float) -> Period:
    last_seen = db.value("SELECT coalesce(arrived, time) FROM stories WHERE number = ?", cursor)
    return Period(now if last_seen is None else last_seen, now, cursor)


def story_count(db: Database, period: Period) -> int:
    where, parameters = period.stories()
    return int(db.value(f"SELECT count(*) FROM stories s WHERE {where}", *parameters))


def ranked(db: Database, period: Period, new: bool, limit: int) -> tuple[list[int], int]:
    """The leading events that began in the period, or else that began before it and grew; and how many there are."""
    if period.cursor is None:
        where = f"e.last_time >= ?1 AND e.first_time < ?2 AND e.first_time {'>=' if new else '<'} ?1"
        if not new:
            where += " AND EXISTS (SELECT 1 FROM stories WHERE event = e.id AND time >= ?1 AND time < ?2)"
        parameters: list[Any] = [period.since, period.until]
        counted = f"events e INDEXED BY events_by_time WHERE {where}"
    else:
        where, parameters = f"e.last_number > ?1 AND e.first_number {'>' if new else '<='} ?1", [period.cursor]
        counted = f"events e NOT INDEXED WHERE e.id IN (SELECT event FROM stories WHERE number > ?1) AND {where}"
        if db.last_id("stories") - period.cursor > events.FEW_EVENTS:
            counted = f"events e INDEXED BY events_by_rank WHERE {where}"
    count = db.value(f"SELECT count(*) FROM {counted}", *parameters)
    source = counted if count < events.FEW_EVENTS else f"events e INDEXED BY events_by_rank WHERE {where}"
    most = limit if new else max(limit, _CONTENDERS)
    ids = db.column(f"SELECT e.id FROM {source} ORDER BY {events.ORDERS['sources']} LIMIT {most:d}", *parameters)
    if not new:
        gains = growth(db, period, ids)
        ids.sort(key=lambda event: gains[event][::-1], reverse=True)
    return ids[:limit], count


def growth(db: Database, period: Period, ids: list[int]) -> dict[int, tuple[int, int]]:
    """How many stories each event got in the period, and from how many independent sources."""
    where, parameters = period.stories()
    sql = (
        "SELECT event, count(*), count(DISTINCT voice) FROM stories s INDEXED BY stories_by_event "
        f"WHERE event IN {EACH} AND {where} GROUP BY event"
    )
    return {event: (count, voices) for event, count, voices in db.rows(sql, as_json(ids), *parameters)}


def stories_of(db: Database, period: Period, event: int) -> list[int]:
    where, parameters = period.stories()
    sql = f"SELECT number FROM stories s INDEXED BY stories_by_event WHERE event = ? AND {where} ORDER BY time"
    return db.column(sql, event, *parameters)


def watched(db: Database, period: Period, watch: int, sources: int, limit: int) -> list[int]:
    """The leading events with a story in the period that matched the watch."""
    where, parameters = period.stories()
    earliest = "SELECT min(+number) FROM stories INDEXED BY stories_by_time WHERE time >= ?"
    first = db.value(earliest, period.since) if period.cursor is None else period.cursor
    where, parameters = f"{where} AND m.story >= ?", [*parameters, first]
    return db.column(
        "SELECT e.id FROM events e NOT INDEXED WHERE e.id IN ("
        f"SELECT s.event FROM matches m CROSS JOIN stories s ON s.number = m.story WHERE m.watch = ? AND {where}"
        f") AND e.sources >= ? ORDER BY {events.ORDERS['sources']} LIMIT ?",
        *(watch, *parameters, sources, limit),
    )
