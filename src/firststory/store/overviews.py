"""What lists of events and charts need, each in one query however many events there are."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.json import Decoder, decode

from firststory.store import search
from firststory.store.database import Database, as_json
from firststory.store.search import Selection


class Opening(NamedTuple):
    """The start of a story."""

    number: int
    title: str
    text: str
    source: str
    url: str
    lang: str


_OPENING = "json_array(number, substr(title, 1, ?2), substr(text, 1, ?2), source, url, lang)"
# A copy stands for itself once its original is forgotten or in another event, so every event has an opening.
_UNCOPIED = """FROM stories s WHERE event = e.value
    AND NOT EXISTS (SELECT 1 FROM stories original WHERE original.number = s.copy_of AND original.event = s.event)"""
_OPENINGS = f"""
SELECT json_group_array(json_array(
    (SELECT json_group_array(json(opening)) FROM (
        SELECT {_OPENING} opening {_UNCOPIED} ORDER BY time, number LIMIT ?3)),
    json((SELECT {_OPENING} {_UNCOPIED} ORDER BY time DESC, number DESC LIMIT 1))
)) FROM json_each(?1) e
"""
_DECODER = Decoder(list[tuple[tuple[Opening, ...], Opening]])


def openings(
    db: Database, events: Sequence[int], characters: int, most: int
) -> list[tuple[tuple[Opening, ...], Opening]]:
    """Each event's first stories and its latest, leaving out copies of its other stories."""
    return _DECODER.decode(db.value(_OPENINGS, as_json(events), characters, most))


def histogram(db: Database, selection: Selection, start: int, step: int, steps: int) -> list[int]:
    """How many of the selected stories fall in each step. `start` and `step` are whole minutes, in seconds."""
    if not selection.is_filtered:
        sql = """SELECT (SELECT count(*) FROM stories WHERE time >= max(value, ?2) AND time < min(value + ?3, ?4))
            FROM json_each(?1)"""
        starts = as_json([start + at * step for at in range(steps)])
        return db.column(sql, starts, selection.since, step, selection.until)
    if selection.watch is None and not selection.capitalised:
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
    sql = f"SELECT (SELECT min(time) {within}), (SELECT max(time) {within})"
    first, last = db.rows(sql, selection.since, selection.until)[0]
    return None if first is None else (first, last)


def time_after_stragglers(db: Database) -> float:
    """That of the first story once the earliest hundredth is left out."""
    skipped = db.last_id("stories") // 100
    return float(db.value("SELECT time FROM stories ORDER BY time LIMIT 1 OFFSET ?", skipped) or 0)


def first_stories(db: Database, limit: int) -> list[int]:
    """The last live ones to arrive."""
    return db.column("SELECT number FROM stories WHERE new AND lane = 0 ORDER BY number DESC LIMIT ?", limit)


def leading_events(db: Database, storylines: Sequence[int], most: int) -> list[int]:
    """Of each storyline."""
    return db.column(
        "SELECT e.id FROM json_each(?) s CROSS JOIN events e WHERE e.id IN ("
        "SELECT id FROM events WHERE storyline = s.value AND stories ORDER BY sources DESC, id LIMIT ?)",
        as_json(storylines),
        most,
    )


def times_of(db: Database, event: int) -> list[int]:
    """Of an event's stories, in order."""
    return db.column("SELECT CAST(time AS INT) FROM stories WHERE event = ? ORDER BY time", event)
