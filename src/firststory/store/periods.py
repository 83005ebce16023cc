"""What changed in a period: the queries behind the digest, the front page and the histograms."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from msgspec.json import decode

from firststory.store import events, search
from firststory.store.database import Database, as_json
from firststory.store.events import derivation
from firststory.store.search import Selection


class Period(NamedTuple):
    """Either the stories dated from `since` to `until`, or the live ones that arrived after a cursor."""

    since: float
    until: float
    cursor: int | None = None

    def stories(self) -> tuple[str, list[Any]]:
        if self.cursor is None:
            return "s.time >= ? AND s.time < ?", [self.since, self.until]
        return "s.number > ? AND s.lane = 0", [self.cursor]

    def began(self) -> tuple[str, float]:
        """The test of whether an event began in it, and its parameter."""
        return ("e.first_time >= ?", self.since) if self.cursor is None else ("e.first_number > ?", self.cursor)

    @property
    def known_until(self) -> float:
        """Stories dated from this time on were not yet known at its end."""
        return self.until if self.cursor is None and self.until < Selection().until else inf


class Activity(NamedTuple):
    """An event's selected stories in a period."""

    event: int
    storyline: int
    new: int
    """Whether it began in the period."""
    filler: int
    stories: list[int]
    voices: list[int]
    """One for each story."""
    reports: list[int] | None
    """If most of the event is filler, its reports of any period."""

    def news(self) -> "Activity":
        """With only its reports, if they are among filler. It may then have no stories."""
        if not self.reports:
            return self
        reports = set(self.reports)
        kept = [at for at, story in enumerate(self.stories) if story in reports]
        return self._replace(stories=[self.stories[at] for at in kept], voices=[self.voices[at] for at in kept])


def period_after(db: Database, cursor: int, now: float) -> Period:
    # The cursor's own story may have been forgotten, or be from an archive.
    sql = "SELECT coalesce(arrived, time) FROM stories WHERE number <= ? AND lane = 0 ORDER BY number DESC LIMIT 1"
    last_seen = db.value(sql, cursor)
    return Period(now if last_seen is None else last_seen, now, cursor)


def arrival_times(db: Database, period: Period) -> tuple[float, float] | None:
    """When its first and last stories came. For one from a file, that is its date."""
    where, parameters = period.stories()
    times = "min(coalesce(arrived, time)), max(coalesce(arrived, time))"
    first, last = db.rows(f"SELECT {times} FROM stories s WHERE {where}", *parameters)[0]
    return None if first is None else (first, last)


def story_count(db: Database, period: Period, selection: Selection) -> int:
    where, parameters = period.stories()
    source, parameters = (
        _selected(db, period, selection) if selection.is_filtered else (f"FROM stories s WHERE {where}", parameters)
    )
    return int(db.value(f"SELECT count(*) {source}", *parameters))


def activity(db: Database, period: Period, selection: Selection, most: int) -> tuple[list[Activity], int, int]:
    """At most so many of the period's events, the largest; and how many in all began in it, and how many grew."""
    if selection.is_filtered:
        found = matching(db, period, selection)
        new = sum(one.new for one in found)
        return sorted(found, key=lambda one: -len(one.stories))[:most], new, len(found) - new
    parameters: list[Any]
    if period.cursor is None:
        where, parameters = events.in_period(period.since, period.until)
        tables = "events e INDEXED BY events_by_time"
    elif db.last_id("stories") - period.cursor > events.FEW_EVENTS:
        tables, where, parameters = "events e INDEXED BY events_by_rank", "e.last_number > ?", [period.cursor]
    else:
        tables, parameters = "events e NOT INDEXED", [period.cursor] * 2
        where = "e.id IN (SELECT event FROM stories WHERE number > ?) AND e.last_number > ?"
    where += "" if selection.filler else " AND NOT e.filler"
    is_new, start = period.began()
    count, new = db.rows(f"SELECT count(*), total({is_new}) FROM {tables} WHERE {where}", start, *parameters)[0]
    tables = tables if count < events.FEW_EVENTS else "events e INDEXED BY events_by_rank"
    largest = f"SELECT e.id FROM {tables} WHERE {where} ORDER BY {events.ORDERS['sources']} LIMIT {most:d}"
    within, times = period.stories()
    source = f"FROM stories s INDEXED BY stories_by_event WHERE s.event IN ({largest}) AND {within}"
    return _activity(db, period, source, [*parameters, *times], selection.filler), int(new), count - int(new)


def matching(db: Database, period: Period, selection: Selection, sources: int = 1) -> list[Activity]:
    """The events with a selected story in the period, that had so many independent sources by its end."""
    return _activity(db, period, *_selected(db, period, selection), selection.filler, sources)


def _selected(db: Database, period: Period, selection: Selection) -> tuple[str, list[Any]]:
    if period.cursor is None:
        selection = replace(selection, since=period.since, until=period.until)
    source, parameters, _ = search.source_of(selection)
    where, within = period.stories()
    if selection.watch is not None:  # its matches are in order of arrival, so the older ones can be skipped
        earliest = "SELECT min(+number) FROM stories INDEXED BY stories_by_time WHERE time >= ?"
        where += " AND m.story >= ?"
        within.append(db.value(earliest, period.since) if period.cursor is None else period.cursor)
    return f"{source} AND {where}", parameters + within


def _activity(
    db: Database, period: Period, source: str, parameters: list[Any], filler: bool, sources: int = 1
) -> list[Activity]:
    is_new, start = period.began()
    until = "" if period.known_until == inf else repr(period.known_until)
    reports = derivation.reports_among_filler("json_group_array(number)", "e.id", until)
    sql = f"""
        SELECT json_group_array(json_array(
            e.id, e.storyline, {is_new}, e.filler, json(numbers), json(voices), json({reports})
        )) FROM (
            SELECT s.event, json_group_array(s.number) numbers, json_group_array(s.voice) voices {source}
            GROUP BY s.event
        ) CROSS JOIN events e ON e.id = event
        WHERE {sources:d} = 1 OR (SELECT sources FROM ({derivation.sql_for("e.id", until)})) >= {sources:d}"""
    found = decode(db.value(sql, start, *parameters), type=list[Activity])
    return [news if news.stories else one for one in found if (news := one.news()).stories or filler]


def subjects(db: Database, found: Sequence[Activity]) -> list[str]:
    """For each, the commonest subject of its stories."""
    sql = """
        SELECT json_group_array((
            SELECT subject FROM json_each(some.value) one CROSS JOIN stories ON number = one.value
            GROUP BY subject ORDER BY subject = 'unknown', count(*) DESC, min(number) LIMIT 1
        )) FROM json_each(?) some"""
    return decode(db.value(sql, as_json([one.stories for one in found])), type=list[str])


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
