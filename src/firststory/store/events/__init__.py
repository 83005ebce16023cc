"""Reading events and storylines."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Any, NamedTuple

from msgspec.json import decode

from firststory.core.errors import Command, NotFoundError, OptionError, Remedy
from firststory.core.wording import shortened, shown_link
from firststory.store import search, stories
from firststory.store.database import EACH, Database, as_json
from firststory.store.events import choices
from firststory.store.events.derivation import agreed, reports_among_filler, sql_for
from firststory.store.records import Event, PlaceCount, Storyline, moment
from firststory.store.search import Selection

MOST_MATCHES = 20_000
"""A list of events is drawn from at most this many of the latest stories that match its filters."""
FEW_EVENTS = 30_000
"""Up to this many, sorting a period's events is quicker than walking down all events by rank."""
_BY_SOURCES = "e.sources DESC, e.last_time DESC, e.first_time DESC, e.first_number DESC"
ORDERS = {
    # By its stories that pass the filters, counting no more of them than it has sources.
    "matches": f"min(found.value, e.sources) DESC, found.value DESC, {_BY_SOURCES}",
    "sources": _BY_SOURCES,
    "latest": "e.last_time DESC, e.first_time DESC, e.id DESC",
    "newest": "e.first_time DESC, e.last_time DESC, e.id DESC",
}
_MAIN = "sources DESC, stories DESC, id"
"""A storyline's events, from the one that gives it its title."""
_INDEXES = {"sources": "events_by_rank", "newest": "events_by_start"}


_EVENTS = f"""
SELECT json_group_array(json_array(
    id, storyline, name, stories, sources, CAST(round(first_time * 1e3) AS INT), CAST(round(last_time * 1e3) AS INT),
    place, filler
)) FROM events WHERE stories AND id IN {EACH}
"""
_EVENTS_UNTIL = f"""
SELECT json_group_array(json((
    SELECT json_array(
        id, storyline, name, size, sources, CAST(round(began * 1e3) AS INT), CAST(round(ended * 1e3) AS INT), json((
            SELECT json_group_object(place, n) FROM (
                SELECT place, count(*) n FROM stories WHERE event = e.id AND time < ?1 AND place NOT NULL
                GROUP BY place ORDER BY min(number))
        )), filler
    ) FROM ({sql_for("e.id", "?1")})
))) FROM events e WHERE stories AND first_time < ?1 AND id IN {EACH}
"""

_OPENING = "json_array(number, title, substr(text, 1, 400), source, url)"
# A copy stands for itself once its original is forgotten or in another event.
_UNCOPIED = """FROM stories s WHERE event = first.event AND (time, number) >= (first.time, first.number)
    AND (number = first.number OR NOT EXISTS (SELECT 1 FROM stories WHERE number = s.copy_of AND event = s.event))"""
_COVERAGE = f"""
SELECT json_group_array(json((
    SELECT json_group_array(json(one)) FROM (SELECT {_OPENING} one {_UNCOPIED} ORDER BY time, number LIMIT ?2)
))) FROM json_each(?1) CROSS JOIN stories first ON first.number = value
"""


class Opening(NamedTuple):
    """The start of a story."""

    number: int
    title: str
    text: str
    source: str
    url: str


def next_id(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) + 1 FROM events"))


def all_ids(db: Database) -> list[int]:
    return db.column("SELECT id FROM events")


def resolve(db: Database, event: int) -> int:
    """The id that an event has now, after any merges."""
    current = event
    while rows := db.rows("SELECT merged_into, stories FROM events WHERE id = ?", current):
        merged_into, size = rows[0]
        if size:
            return current
        if merged_into is None:
            raise NotFoundError(f"event {event} is gone: all its stories were forgotten.")
        current = merged_into
    raise NotFoundError(f"there is no event {event}.", Remedy("See which there are", Command.LIST_EVENTS))


def get(db: Database, ids: Sequence[int], until: float = inf) -> list[Event]:
    """In the order given, without those that have no stories. Only stories dated before `until` count."""
    with db.reading():
        rows, zone = decode(db.value(_EVENTS, as_json(ids))) if until == inf else _rows_until(db, ids, until), db.zone()
        chosen = choices.of_events(db, [row[0] for row in rows], until)
        openings = _openings(db, {number for pair in chosen.values() for number in pair})
        places, found = stories.locations(db, {row[7] for row in rows}), {}
    for event, storyline, name, size, sources, first, last, place, filler in rows:
        titled, report = map(openings.__getitem__, chosen[event])
        found[event] = Event(
            id=event,
            storyline=storyline,
            title=name or stories.headline(titled.title, titled.text),
            stories=size,
            sources=sources,
            first=moment(first / 1e3, zone),
            last=moment(last / 1e3, zone),
            place=places.get(place),
            title_story=titled.number,
            first_story=report.number,
            source=shortened(report.source),
            url=shown_link(report.url),
            filler=bool(filler),
        )
    return [found[event] for event in ids if event in found]


def _openings(db: Database, numbers: Iterable[int]) -> dict[int, Opening]:
    sql = f"SELECT json_group_array({_OPENING}) FROM stories WHERE number IN {EACH}"
    return {one.number: one for one in decode(db.value(sql, as_json(list(numbers))), type=list[Opening])}


def _rows_until(db: Database, ids: Sequence[int], until: float) -> list[Any]:
    """As `_EVENTS` gives them, but derived from the earlier stories."""
    rows = decode(db.value(_EVENTS_UNTIL, until, as_json(ids)))
    return [(*row[:7], agreed(row[7], row[3]), row[8]) for row in rows]


def named(db: Database, ids: Sequence[int]) -> set[int]:
    """Those of these events to which a person gave a title."""
    return set(db.column(f"SELECT id FROM events WHERE name != '' AND id IN {EACH}", as_json(ids)))


def first_reports(db: Database, among: Sequence[int]) -> set[int]:
    """Those of these stories that are the first report of their event."""
    with db.reading():
        chosen = choices.of_events(db, list(set(stories.events_of(db, among).values())))
    return {report for _, report in chosen.values()}.intersection(among)


def find(
    db: Database,
    selection: Selection,
    order: str,
    limit: int,
    offset: int = 0,
    sources: int = 1,
    *,
    filler_last: bool = False,
) -> tuple[list[int], bool]:
    """The ids, and whether too many stories matched for all to be considered. A `limit` of -1 lifts both limits."""
    if order not in ORDERS:
        raise OptionError(f"events cannot be ordered by {order!r}. Choose one of: {', '.join(ORDERS)}.")
    if order == "matches" and not selection.is_filtered:
        order = "sources"
    source, parameters, partial = _source_of(db, selection, order, -1 if limit < 0 else MOST_MATCHES)

    def ranked(condition: str, most: int, skipped: int = 0) -> list[int]:
        sql = f"SELECT e.id {source} AND e.sources >= ? AND {condition} ORDER BY {ORDERS[order]} LIMIT ? OFFSET ?"
        return db.column(sql, *parameters, max(sources, 1), most, skipped)

    if not filler_last:
        return ranked("true" if selection.filler else "NOT e.filler", limit, offset), partial
    ids = ranked("NOT e.filler", limit, offset)
    if len(ids) < limit:  # two queries, since no index has this order
        before = offset if ids else len(ranked("NOT e.filler", offset))
        ids += ranked("e.filler", limit - len(ids), offset - before)
    return ids, partial


def count(db: Database, selection: Selection) -> tuple[int, bool]:
    """How many there are to `find`, and whether too many stories matched for all to be considered."""
    source, parameters, partial = _source_of(db, selection, "latest", MOST_MATCHES)
    return db.value(f"SELECT count(*) {source}", *parameters), partial


def _source_of(db: Database, selection: Selection, order: str, most: int) -> tuple[str, list[Any], bool]:
    if selection.is_filtered:
        source, parameters, newest = search.source_of(selection)
        count, matches = db.row_once(
            "SELECT total(n), json_group_object(CAST(event AS TEXT), n) FROM (SELECT event, count(*) n "
            f"FROM (SELECT s.event {source} ORDER BY {newest} LIMIT ?) GROUP BY event)",
            *parameters,
            most,
        )
        return (
            "FROM json_each(?) found CROSS JOIN events e WHERE e.id = CAST(found.key AS INT)",
            [matches],
            count == most,
        )
    period, parameters = in_period(selection.since, selection.until)
    if selection.after is not None:
        period, parameters = f"{period} AND e.last_number > ?", [*parameters, selection.after]
    index = "events_by_time" if order == "latest" or _are_few(db, period, *parameters) else _INDEXES[order]
    return f"FROM events e INDEXED BY {index} WHERE {period}", parameters, False


def in_period(since: float, until: float) -> tuple[str, list[Any]]:
    """The test of whether an event has a story in a period, and its parameters."""
    inside = "EXISTS (SELECT 1 FROM stories WHERE event = e.id AND time >= ? AND time < ?)"
    test = f"e.last_time >= ? AND e.first_time < ? AND (e.first_time >= ? OR e.last_time < ? OR {inside})"
    return test, [since, until] * 3


def _are_few(db: Database, period: str, *parameters: Any) -> bool:
    sql = f"SELECT count(*) FROM (SELECT 1 FROM events e INDEXED BY events_by_time WHERE {period} LIMIT {FEW_EVENTS})"
    return bool(db.row_once(sql, *parameters)[0] < FEW_EVENTS)


def of_storyline(db: Database, storyline: int, limit: int, offset: int = 0, order: str = "oldest") -> list[int]:
    sql = f"SELECT id FROM events e WHERE storyline = ? AND stories ORDER BY {_ordering(order)} LIMIT ? OFFSET ?"
    return db.column(sql, storyline, limit, offset)


def _ordering(order: str) -> str:
    orders = {"oldest": "e.first_time, e.id", "newest": ORDERS["newest"], "latest": ORDERS["latest"], "sources": _MAIN}
    if order not in orders:
        raise OptionError(f"a storyline cannot be ordered by {order!r}. Choose one of: {', '.join(orders)}.")
    return orders[order]


def storylines(db: Database, ids: Sequence[int]) -> list[Storyline]:
    rows = db.rows(
        f"SELECT storyline, (SELECT id FROM events WHERE storyline = e.storyline ORDER BY {_MAIN} LIMIT 1), "
        "count(*), sum(stories), min(first_time), max(last_time) "
        f"FROM events e WHERE storyline IN {EACH} AND stories GROUP BY storyline",
        as_json(ids),
    )
    titles = {event.id: event.title for event in get(db, [row[1] for row in rows])}
    zone = db.zone()
    found = {
        row[0]: Storyline(row[0], titles[row[1]], row[2], row[3], moment(row[4], zone), moment(row[5], zone))
        for row in rows
    }
    return [found[storyline] for storyline in ids if storyline in found]


def storylines_of(db: Database, events: Sequence[int], limit: int, offset: int, by_sources: bool) -> list[int]:
    """Those with the most sources among these events first, or else in the order of the events."""
    rank = "sum(sources * NOT filler) DESC, sum(sources) DESC" if by_sources else "min(given.key)"
    return db.column(
        "SELECT storyline FROM json_each(?) given CROSS JOIN events e WHERE e.id = given.value GROUP BY storyline "
        f"ORDER BY {rank}, storyline DESC LIMIT ? OFFSET ?",
        as_json(events),
        limit,
        offset,
    )


def places_of(db: Database, events: Sequence[int], limit: int) -> list[PlaceCount]:
    counts = db.rows(
        f"SELECT place, count(*) FROM events WHERE id IN {EACH} AND place NOT NULL GROUP BY 1 ORDER BY 2 DESC LIMIT ?",
        as_json(events),
        limit,
    )
    places = stories.locations(db, [place for place, _ in counts])
    return [PlaceCount(places[place], count) for place, count in counts]


def activity(db: Database, events: Sequence[int], buckets: int) -> dict[int, list[int]]:
    """Each event's stories, counted in equal steps from its first to its last."""
    counts = {event: [0] * buckets for event in events}
    sql = f"""
        SELECT json_group_array(json_array(id, step, n)) FROM (
            SELECT e.id, CAST((s.time - e.first_time) * ? / (e.last_time - e.first_time + 1) AS INT) step, count(*) n
            FROM events e JOIN stories s ON s.event = e.id WHERE e.id IN {EACH} GROUP BY 1, 2)"""
    for event, step, count in decode(db.value(sql, buckets, as_json(events))):
        counts[event][step] = count
    return counts


def source_times(db: Database, event: int) -> list[float]:
    """When each independent source first reported it, in order."""
    counts = f"kind IN ('report', 'unknown') OR NOT (SELECT coalesce({reports_among_filler('count(*)', '?1')}, 0))"
    sql = f"SELECT CAST(min(time) AS INT) FROM stories WHERE event = ?1 AND ({counts}) GROUP BY voice"
    return sorted(db.column(sql, event))


def source_times_in(db: Database, since: float, until: float, sources: int) -> tuple[int, list[list[float]]]:
    """How many events began in the period, and the times within it for each that has this many sources."""
    times = "SELECT CAST(min(time) AS INT) first FROM stories WHERE event = e.id AND time < ?2 GROUP BY voice"
    sql = f"""
        SELECT count(*), json_group_array(json((SELECT json_group_array(first) FROM ({times}))))
            FILTER (WHERE sources >= ?3)
        FROM events e WHERE first_time >= ?1 AND first_time < ?2 AND NOT filler"""
    [(total, listed)] = db.rows(sql, since, until, sources)
    return total, list(map(sorted, decode(listed)))


def source_counts(db: Database, event: int) -> list[tuple[str, int, int]]:
    """Each publisher's stories and how many of them are copies, in the order in which they reported."""
    sql = "SELECT source, count(*), count(copy_of) FROM stories WHERE event = ? GROUP BY source ORDER BY min(time)"
    return [(shortened(source), count, copies) for source, count, copies in db.rows(sql, event)]


def coverage(db: Database, first_reports: Sequence[int], most: int) -> list[list[Opening]]:
    """For each first report: the stories of its event from it on. Copies of others are left out."""
    return decode(db.value(_COVERAGE, as_json(first_reports), most), type=list[list[Opening]])


def leading_events(db: Database, storylines: Sequence[int], most: int) -> list[int]:
    """The most widely reported events of each storyline."""
    return db.column(
        "SELECT e.id FROM json_each(?) s CROSS JOIN events e WHERE e.id IN ("
        f"SELECT id FROM events WHERE storyline = s.value AND stories ORDER BY {_MAIN} LIMIT ?)",
        as_json(storylines),
        most,
    )


def times_of(db: Database, event: int) -> list[int]:
    """The times of an event's stories, in order."""
    return db.column("SELECT CAST(time AS INT) FROM stories WHERE event = ? ORDER BY time", event)
