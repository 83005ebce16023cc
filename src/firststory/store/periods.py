"""What changed in a period: the queries behind the digest, the front page and the histograms."""

from dataclasses import replace
from typing import Any, NamedTuple

from msgspec.json import decode

from firststory.store import events, search
from firststory.store.database import EACH, Database, as_json
from firststory.store.search import Selection

_CANDIDATES = 300
"""The events that grew most are looked for among this many of the largest."""


class Period(NamedTuple):
    """Either the stories dated from `since` to `until`, or the live ones that arrived after a cursor."""

    since: float
    until: float
    cursor: int | None = None

    def stories(self) -> tuple[str, list[Any]]:
        if self.cursor is None:
            return "s.time >= ? AND s.time < ?", [self.since, self.until]
        return "s.number > ? AND s.lane = 0", [self.cursor]


class Matching(NamedTuple):
    event: int
    new: int
    """Whether it began in the period."""
    stories: list[int]


def period_after(db: Database, cursor: int, now: float) -> Period:
    last_seen = db.value("SELECT coalesce(arrived, time) FROM stories WHERE number = ?", cursor)
    return Period(now if last_seen is None else last_seen, now, cursor)


def story_count(db: Database, period: Period) -> int:
    where, parameters = period.stories()
    return int(db.value(f"SELECT count(*) FROM stories s WHERE {where}", *parameters))


def ranked(db: Database, period: Period, new: bool, limit: int) -> tuple[list[Matching], int]:
    """The leading events that began in the period, or else that began before it and grew; and how many there are.

    Filler is left out.
    """
    if period.cursor is None:
        where = f"NOT e.filler AND e.last_time >= ?1 AND e.first_time < ?2 AND e.first_time {'>=' if new else '<'} ?1"
        if not new:
            where += " AND EXISTS (SELECT 1 FROM stories WHERE event = e.id AND time >= ?1 AND time < ?2)"
        parameters: list[Any] = [period.since, period.until]
        counted = f"events e INDEXED BY events_by_time WHERE {where}"
    else:
        where = f"NOT e.filler AND e.last_number > ?1 AND e.first_number {'>' if new else '<='} ?1"
        parameters = [period.cursor]
        counted = f"events e NOT INDEXED WHERE e.id IN (SELECT event FROM stories WHERE number > ?1) AND {where}"
        if db.last_id("stories") - period.cursor > events.FEW_EVENTS:
            counted = f"events e INDEXED BY events_by_rank WHERE {where}"
    count = db.value(f"SELECT count(*) FROM {counted}", *parameters)
    source = counted if count < events.FEW_EVENTS else f"events e INDEXED BY events_by_rank WHERE {where}"
    most = limit if new else max(limit, _CANDIDATES)
    ids = db.column(f"SELECT e.id FROM {source} ORDER BY {events.ORDERS['sources']} LIMIT {most:d}", *parameters)
    if not new:
        ids.sort(key=_growth(db, period, ids).__getitem__, reverse=True)
    return [Matching(event, new, _stories_of(db, period, event)) for event in ids[:limit]], count


def _growth(db: Database, period: Period, ids: list[int]) -> dict[int, tuple[int, int]]:
    """How many independent sources and stories each event got in the period."""
    where, parameters = period.stories()
    sql = (
        "SELECT event, count(*), count(DISTINCT voice) FROM stories s INDEXED BY stories_by_event "
        f"WHERE event IN {EACH} AND {where} GROUP BY event"
    )
    return {event: (voices, count) for event, count, voices in db.rows(sql, as_json(ids), *parameters)}


def _stories_of(db: Database, period: Period, event: int) -> list[int]:
    where, parameters = period.stories()
    sql = f"SELECT number FROM stories s INDEXED BY stories_by_event WHERE event = ? AND {where}"
    return db.column(sql, event, *parameters)


def matching(db: Database, period: Period, selection: Selection, sources: int = 1) -> list[Matching]:
    """The events with a selected story in the period. Those with the most such stories and sources come first."""
    if period.cursor is None:
        selection = replace(selection, since=period.since, until=period.until)
        is_new, start = "e.first_time >= ?", period.since
    else:
        is_new, start = "e.first_number > ?", period.cursor
    source, parameters, _ = search.source_of(selection)
    where, within = period.stories()
    if selection.watch is not None:  # its matches are in order of arrival, so the older ones can be skipped
        earliest = "SELECT min(+number) FROM stories INDEXED BY stories_by_time WHERE time >= ?"
        where += " AND m.story >= ?"
        within.append(db.value(earliest, start) if period.cursor is None else start)
    sql = f"""
        SELECT json_group_array(json_array(id, new, json(numbers))) FROM (
            SELECT e.id, {is_new} new, numbers FROM (
                SELECT s.event, count(*) n, json_group_array(s.number) numbers {source} AND {where} GROUP BY s.event
            ) CROSS JOIN events e ON e.id = event
            WHERE e.sources >= ? ORDER BY min(n, e.sources) DESC, {events.ORDERS["sources"]})"""
    return decode(db.value(sql, start, *parameters, *within, sources), type=list[Matching])


def histogram(db: Database, selection: Selection, start: int, step: int, steps: int) -> list[int]:
    """How many of the selected stories fall in each step. `start` and `step` are whole minutes, in seconds."""
    if not selection.is_filtered and selection.after is None:
        sql = """SELECT (SELECT count(*) FROM stories WHERE time >= max(value, ?2) AND time < min(value + ?3, ?4))
            FROM json_each(?1)"""
        starts = as_json([start + at * step for at in range(steps)])
        return db.column(sql, starts, selection.since, step, selection.until)
    if selection.watch is None and selection.after is None and not selection.names:
        # An entry's id begins with its minute, so no story need be read.
        found = "SELECT ((rowid - ?) >> 32) / ? step FROM search WHERE search MATCH ? AND rowid >= ? AND rowid < ?"
        period = search.row_id(0, selection.since), search.row_id(0, selection.until + 59)
        parameters = [search.row_id(0, start), step // 60, selection.match, *period]
    else:
        source, parameters, _ = search.source_of(selection)
        found, parameters = f"SELECT CAST((s.time - ?) / ? AS INT) step {source}", [start, step, *parameters]
    sql = f"SELECT json_group_array(json_array(step, n)) FROM (SELECT step, count(*) n FROM ({found}) GROUP BY step)"
    counts = dict(decode(db.value(sql, *parameters)))
    return [counts.get(at, 0) for at in range(steps)]


def extent(db: Database, selection: Selection) -> tuple[float, float] | None:
    """The times of the first and the last story in the selection's period, whether or not they match it."""
    within = "FROM stories WHERE time >= ?1 AND time < ?2"
    if selection.after is not None:
        within += f" AND number > {selection.after:d} AND lane = 0"
    sql = f"SELECT (SELECT min(time) {within}), (SELECT max(time) {within})"
    first, last = db.rows(sql, selection.since, selection.until)[0]
    return None if first is None else (first, last)


def time_after_outliers(db: Database) -> float:
    """The time of the first story once the earliest hundredth is left out."""
    skipped = db.last_id("stories") // 100
    return float(db.value("SELECT time FROM stories ORDER BY time LIMIT 1 OFFSET ?", skipped) or 0)
