"""Moving stories between events, and the log that lets it be undone."""

from typing import Any

from msgspec.json import decode

from firststory.store import events, journal, stories
from firststory.store.database import EACH, Database, as_json
from firststory.store.records import Correction, moment


def open_event(db: Database, beside: int) -> int:
    """A new, empty event in the same storyline as another."""
    event = events.next_id(db)
    db.run("INSERT INTO events (id, storyline) SELECT ?, storyline FROM events WHERE id = ?", event, beside)
    return event


def move(db: Database, numbers: list[int], event: int) -> None:
    """An event that is left empty redirects to this one."""
    left = set(stories.events_of(db, numbers).values())
    if not left:
        return
    db.run(f"UPDATE stories SET event = ? WHERE number IN {EACH}", event, as_json(numbers))
    events.refresh(db, {*left, event})
    db.run(f"UPDATE events SET merged_into = iif(stories, NULL, ?) WHERE id IN {EACH}", event, as_json([*left, event]))
    journal.note_edits(db, numbers)


def rename(db: Database, event: int, name: str | None) -> str | None:
    """Returns the name that it had."""
    before: str | None = db.value("SELECT name FROM events WHERE id = ?", event)
    db.run("UPDATE events SET name = ? WHERE id = ?", name, event)
    return before


def log(db: Database, now: float, kind: str, event: int, description: str, before: Any) -> Correction:
    sql = "INSERT INTO corrections (time, kind, event, description, before) VALUES (?, ?, ?, ?, ?) RETURNING id"
    correction = db.value(sql, now, kind, event, description, as_json(before))
    return Correction(correction, moment(now, db.zone()), kind, event, description, False)


def history(db: Database) -> list[tuple[Correction, Any]]:
    """Newest first, each with what it changed."""
    rows = db.rows("SELECT id, time, kind, event, description, undone, before FROM corrections ORDER BY id DESC")
    return [
        (Correction(row[0], moment(row[1], db.zone()), row[2], row[3], row[4], bool(row[5])), decode(row[6]))
        for row in rows
    ]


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
