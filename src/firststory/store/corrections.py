"""Moving stories between events, and the log that lets it be undone."""

from typing import Any, NamedTuple

from msgspec.json import decode

from firststory.store import events, journal, mending, stories
from firststory.store.database import EACH, Database, as_json
from firststory.store.events import derivation


class Entry(NamedTuple):
    """A row of the log. It holds no headline, so that none outlasts its story."""

    id: int
    time: float
    kind: str
    event: int
    description: str
    undone: int
    before: dict[str, Any]
    """The `events` that it touched. If it changed them: where the `stories` were, and the `name` that `event` had.
    `vouched` has the stories that may be the first report of `event`, however unlike the rest they are."""


def open_event(db: Database, beside: int) -> int:
    """A new, empty event in the same storyline as another."""
    event = events.next_id(db)
    storylines = "storyline, decided_storyline"
    db.run(f"INSERT INTO events (id, {storylines}) SELECT ?, {storylines} FROM events WHERE id = ?", event, beside)
    return event


def move(db: Database, numbers: list[int], event: int) -> None:
    """An event that is left empty redirects to this one."""
    left = set(stories.events_of(db, numbers).values())
    if not left:
        return
    db.run(f"UPDATE stories SET event = ? WHERE number IN {EACH}", event, as_json(numbers))
    derivation.refresh(db, {*left, event})
    db.run(f"UPDATE events SET merged_into = iif(stories, NULL, ?) WHERE id IN {EACH}", event, as_json([*left, event]))
    journal.note_edits(db, numbers)
    mending.hold(db, {*left, event})


def names(db: Database, ids: list[int]) -> dict[int, str]:
    """The given titles of these events, the largest event first. A merged event keeps its own, for an undo."""
    sql = f"SELECT id, name FROM events WHERE id IN {EACH} AND name NOT NULL ORDER BY stories DESC, id"
    return dict(db.rows(sql, as_json(ids)))


def rename(db: Database, event: int, name: str | None) -> str | None:
    """Returns the name that it had."""
    before = names(db, [event]).get(event)
    db.run("UPDATE events SET name = ? WHERE id = ?", name, event)
    mending.hold(db, [event])
    return before


def log(db: Database, now: float, kind: str, event: int, description: str, before: dict[str, Any]) -> Entry:
    sql = "INSERT INTO corrections (time, kind, event, description, before) VALUES (?, ?, ?, ?, ?) RETURNING id"
    correction = db.value(sql, now, kind, event, description, as_json(before))
    return Entry(correction, now, kind, event, description, 0, before)


def history(db: Database, event: int | None = None, limit: int = -1) -> list[Entry]:
    """Newest first."""
    columns = ", ".join(Entry._fields)
    sql = f"SELECT {columns} FROM corrections WHERE event = coalesce(?, event) ORDER BY id DESC LIMIT ?"
    return [Entry._make([*row, decode(before)]) for *row, before in db.rows(sql, event, limit)]


def mark_undone(db: Database, correction: int) -> None:
    db.run("UPDATE corrections SET undone = 1 WHERE id = ?", correction)


def with_repeats(db: Database, numbers: list[int]) -> list[int]:
    """These stories, and those of their events that are copies or revisions of them."""
    chosen = set(stories.events_of(db, numbers))
    for number, original in db.rows(
        "SELECT number, coalesce(copy_of, revision_of) FROM stories "
        f"WHERE event IN (SELECT event FROM stories WHERE number IN {EACH}) ORDER BY number",
        as_json(numbers),
    ):
        if original in chosen:
            chosen.add(number)
    return sorted(chosen)
