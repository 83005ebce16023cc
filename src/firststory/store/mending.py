"""The links of the latest stories, their settled grouping, and the moves that mending makes."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.json import decode

from firststory.core.errors import NotFoundError
from firststory.store import events, stories
from firststory.store.database import EACH, Database, as_json
from firststory.store.events import derivation

_OF_LINKS = "links l CROSS JOIN stories s INDEXED BY stories_in_brief ON s.number = l.story"
_AS_SHOWN = """UPDATE links SET (event, storyline) =
    (SELECT e.id, e.storyline FROM stories s JOIN events e ON e.id = s.event WHERE s.number = links.story)"""


class Progress(NamedTuple):
    """How far a lane is mended."""

    fresh: int = 0
    """How many stories have come since the last full round."""
    is_shown: bool = True
    """An interim round has covered them."""


class StoredWindow(NamedTuple):
    columns: list[list[int]]
    """Oldest first: the stories' numbers, events and storylines as shown and as settled, and whether they may alert."""
    fixed: tuple[list[int], list[int]]
    """The events and the storylines that began before these stories, and the events that a person has corrected."""


def progress(db: Database, lane: int) -> Progress:
    return Progress(*db.setting("mending", {}).get(str(lane), ()))


def set_progress(db: Database, lane: int, value: Progress) -> None:
    db.set("mending", db.setting("mending", {}) | {str(lane): value})


def all_progress(db: Database) -> dict[int, Progress]:
    return {int(lane): Progress(*value) for lane, value in db.setting("mending", {}).items()}


def unmended_lanes(db: Database) -> list[int]:
    return [lane for lane, progress in all_progress(db).items() if not progress.is_shown]


def add(db: Database, rows: Sequence[Sequence[Any]]) -> None:
    db.insert("INSERT INTO links (lane, story, event, storyline, may_alert, candidates)", rows)


def groups_of(db: Database, lane: int, numbers: Sequence[int]) -> dict[int, tuple[int, ...]]:
    """By story: its event and storyline as shown, and as settled."""
    if not numbers:
        return {}
    sql = f"""
        SELECT json_group_array(json_array(
            number, e.id, e.storyline, coalesce(l.event, e.id), coalesce(l.storyline, e.storyline)))
        FROM stories s JOIN events e ON e.id = s.event LEFT JOIN links l ON l.lane = ? AND l.story = number
        WHERE number IN {EACH}"""
    return {number: tuple(groups) for number, *groups in decode(db.value(sql, lane, as_json(numbers)))}


def window(db: Database, lane: int) -> StoredWindow:
    columns = "story", "e.id", "e.storyline", "l.event", "l.storyline", "may_alert"
    sql = f"""
        SELECT {", ".join(f"json_group_array({column})" for column in columns)},
            json_group_array(e.id) FILTER (WHERE e.corrected)
        FROM {_OF_LINKS} CROSS JOIN events e ON e.id = s.event WHERE l.lane = ?"""
    *found, corrected = map(decode, db.rows(sql, lane)[0])
    older = (
        "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM events e WHERE e.{} = value AND first_number < ?)"
    )
    old_events, old_storylines = (
        db.column(older.format(column), as_json(sorted(set(ids))), min(found[0], default=0))
        for column, ids in (("id", found[3]), ("storyline", found[4]))
    )
    return StoredWindow(found, (old_events + corrected, old_storylines))


def candidates(db: Database, lane: int, numbers: Sequence[int]) -> bytes:
    """What `add` was given for these stories, oldest first."""
    sql = f"SELECT group_concat(hex(candidates), '') FROM links WHERE lane = ? AND story IN {EACH}"
    return bytes.fromhex(db.value(sql, lane, as_json(numbers)) or "")


def settle(db: Database, lane: int, rows: Sequence[Sequence[int]]) -> None:
    """Each row has a story's number, event and storyline."""
    for number, event, storyline in rows:
        db.run("UPDATE links SET event = ?, storyline = ? WHERE lane = ? AND story = ?", event, storyline, lane, number)


def settle_as_shown(db: Database, lane: int) -> None:
    db.run(f"{_AS_SHOWN} WHERE lane = ?", lane)


def hold(db: Database, ids: Collection[int]) -> None:
    """A person has corrected these events as they are shown. Mending may add to them, and does nothing else to them."""
    listed = as_json(list(ids))
    db.run(f"UPDATE events SET corrected = 1 WHERE id IN {EACH}", listed)
    members = f"SELECT number FROM stories WHERE event IN {EACH}"
    db.run(f"{_AS_SHOWN} WHERE event IN {EACH} OR story IN ({members})", listed, listed)


def take_back(db: Database, numbers: Sequence[int]) -> None:
    """These stories no longer count towards the next round, and the next run shows the others mended without them."""
    latest = "SELECT story FROM links WHERE lane = ?1 ORDER BY story DESC LIMIT ?2"
    sql = f"DELETE FROM links WHERE lane = ?1 AND story IN ({latest}) AND story IN {EACH} RETURNING story"
    for lane, (fresh, _) in all_progress(db).items():
        if taken := db.rows(sql, lane, fresh, as_json(numbers)):
            set_progress(db, lane, Progress(fresh - len(taken), is_shown=False))


def keep_latest(db: Database, lane: int, count: int) -> None:
    last = "SELECT story FROM links WHERE lane = ?1 ORDER BY story DESC LIMIT 1 OFFSET ?2"
    db.run(f"DELETE FROM links WHERE lane = ?1 AND story <= ({last})", lane, count)


def regroup(
    db: Database, moves: Sequence[Sequence[int]], storylines: Mapping[int, int], redirects: Mapping[int, int]
) -> None:
    """`moves` has a story's number, its event and its new event. The other two are by event."""
    origins = {after: before for _, before, after in moves}
    having = db.column(f"SELECT id FROM events WHERE stories AND id IN {EACH}", as_json(list(origins)))
    opened = {event: origin for event, origin in origins.items() if event not in having}
    db.run(
        "INSERT OR IGNORE INTO events (id, storyline, decided_storyline) "
        "SELECT CAST(key AS INT), storyline, decided_storyline FROM json_each(?) CROSS JOIN events e ON e.id = value",
        as_json(opened),
    )
    _assign(db, "stories", "number", "event", {number: after for number, _, after in moves})
    _assign(db, "events", "id", "storyline", storylines)
    _assign(db, "events", "id", "merged_into", {**dict.fromkeys(opened), **redirects})
    derivation.refresh(db, {event for move in moves for event in move[1:]})
    _part_alerts(db, moves)


def _assign(db: Database, table: str, key: str, column: str, values: Mapping[int, int | None]) -> None:
    db.run(
        f"UPDATE {table} SET {column} = given.value FROM json_each(?) given "
        f"WHERE {table}.{key} = CAST(given.key AS INT) AND {column} IS NOT given.value",
        as_json(values),
    )


def _part_alerts(db: Database, moves: Sequence[Sequence[int]]) -> None:
    """An alert belongs to the part of its event that has its story. The other parts may yet have their own."""
    sql = f"""SELECT a.id, a.watch, a.event, s.number, s.event FROM stories s
        CROSS JOIN matches m ON m.story = s.number
        CROSS JOIN alerts a ON a.watch = m.watch AND a.story = s.number WHERE s.event IN {EACH}"""
    alerts = db.rows(sql, as_json(list({event for move in moves for event in move[1:]})))
    told = {(watch, event) for _, watch, *_, event in alerts}
    origins, leavers = {number: before for number, before, _ in moves}, defaultdict(list)
    for number, before, after in moves:
        leavers[before].append((number, after))
    for alert, watch, named, story, event in alerts:
        origin = origins.get(story, event)
        untold = [number for number, after in leavers[origin] if (watch, after) not in told]
        if (watch, origin) not in told:
            untold += stories.of_event(db, origin)
        if named != event:  # an id can have only one alert
            db.run("UPDATE OR IGNORE alerts SET event = ? WHERE id = ?", event, alert)
        if untold:
            db.run(f"UPDATE matches SET settled = 0 WHERE watch = ? AND story IN {EACH}", watch, as_json(untold))


def mended_in(db: Database, event: int) -> list[tuple[int, int, bool]]:
    """Each event from which mending brought stories here, how many, and whether its id now leads here."""
    rows = db.rows(
        "SELECT decided_event, count(*) FROM stories WHERE event = ? AND decided_event != event "
        "AND number NOT IN (SELECT story FROM edits) GROUP BY 1 ORDER BY 1",
        event,
    )
    return [(other, count, _leads_to(db, other, event)) for other, count in rows]


def _leads_to(db: Database, other: int, event: int) -> bool:
    with suppress(NotFoundError):  # all its stories were forgotten
        return events.resolve(db, other) == event
    return False


def mended_out(db: Database, event: int) -> list[tuple[int, int]]:
    """Each event to which mending took stories that arrived in this one, and how many."""
    return db.rows(
        "SELECT event, count(*) FROM stories WHERE decided_event = ? AND decided_event != event "
        "AND number NOT IN (SELECT story FROM edits) GROUP BY 1 ORDER BY 1",
        event,
    )
