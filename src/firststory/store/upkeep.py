"""Checking, copying and shrinking a store."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path

from firststory.errors import OptionError, StoreError
from firststory.store import events, journal, queries, search, stories
from firststory.store.database import EACH, Database, as_json
from firststory.store.records import Status, moment_or_none

_CHUNK = 2000
_FAULTS = {
    "stories are in an event that does not exist": "stories WHERE event NOT IN (SELECT id FROM events)",
    "events disagree with their stories": f"events WHERE ({events.DERIVED}) IS NOT ({events.DERIVATION})",
    "events both have stories and redirect": "events WHERE stories AND merged_into NOT NULL",
    "events redirect to nowhere": "events WHERE merged_into NOT IN (SELECT id FROM events)",
    "stories could not be known again": "stories WHERE number NOT IN (SELECT story FROM keys)",
    "alerts have lost their story or watch": "alerts WHERE story NOT IN (SELECT number FROM stories) "
    "OR watch NOT IN (SELECT id FROM watches)",
    "deliveries have lost their alert": "outbox WHERE alert NOT IN (SELECT id FROM alerts)",
}


def status(db: Database) -> Status:
    row = db.rows(
        """
        SELECT (SELECT count(*) FROM stories),
            (SELECT count(*) FROM events) - (SELECT count(*) FROM events WHERE sources = 0),
            (SELECT min(time) FROM stories), (SELECT max(time) FROM stories),
            (SELECT count(*) FROM feeds WHERE NOT removed), (SELECT count(*) FROM feeds WHERE failures AND NOT removed),
            (SELECT count(DISTINCT alert) FROM outbox)"""
    )[0]
    return Status(row[0], row[1], moment_or_none(row[2]), moment_or_none(row[3]), stories.cursor(db), *row[4:])


def check(db: Database) -> list[str]:
    """What is wrong. It only reads, so it can run beside a writer."""
    with db.reading():
        problems = [f"SQLite reports: {line}" for (line,) in db.rows("PRAGMA integrity_check(20)") if line != "ok"]
        if problems:
            return problems
        counts = {fault: db.value(f"SELECT count(*) FROM {rows}") for fault, rows in _FAULTS.items()}
        indexed = set(db.column("SELECT rowid FROM search WHERE search MATCH ?", queries.any_facet([search.EVERY])))
        stored = {search.row_id(*story) for story in db.rows("SELECT number, time FROM stories")}
    counts["stories are missing from the search index"] = len(stored - indexed)
    counts["entries of the search index have no story"] = len(indexed - stored)
    return [f"{count:,} {fault}" for fault, count in counts.items() if count]


def backup(db: Database, path: Path) -> None:
    if path.exists():
        raise OptionError(f"{path} already exists. Give a new name for the backup.")
    temporary = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        temporary.touch(0o600)
        db.rows("VACUUM INTO ?", str(temporary.absolute()))
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except (OSError, StoreError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.__cause__
        raise StoreError(f"cannot write the backup {path}: {cause}. Check the folder and its free space.") from error
    finally:
        temporary.unlink(missing_ok=True)


def prune(db: Database, before: float) -> int:
    """Drop the text of older stories. One without a title keeps its headline."""
    numbers = db.column("SELECT number FROM stories WHERE time < ? AND text != ''", before)
    for start in range(0, len(numbers), _CHUNK):
        with db.writing():
            some = numbers[start : start + _CHUNK]
            search.remove(db, some)
            sql = f"SELECT number, text FROM stories WHERE trim(title) = '' AND number IN {EACH}"
            for number, text in db.rows(sql, as_json(some)):
                db.run("UPDATE stories SET title = ? WHERE number = ?", stories.headline("", text), number)
            db.run(f"UPDATE stories SET text = '' WHERE number IN {EACH}", as_json(some))
            db.run(f"UPDATE revisions SET text = '' WHERE story IN {EACH}", as_json(some))
            search.add_stored(db, some)
    return len(numbers)


def forget(db: Database, numbers: Sequence[int]) -> None:
    for start in range(0, len(numbers), _CHUNK):
        with db.writing():
            some = numbers[start : start + _CHUNK]
            listed, touched = as_json(some), set(stories.events_of(db, some).values())
            search.remove(db, some)
            db.run(f"INSERT OR IGNORE INTO keys SELECT version, number FROM stories WHERE number IN {EACH}", listed)
            _hand_over_alerts(db, listed)
            for table in ("revisions", "carried", "matches"):
                db.run(f"DELETE FROM {table} WHERE story IN {EACH}", listed)
            db.run(f"DELETE FROM stories WHERE number IN {EACH}", listed)
            events.refresh(db, touched)
            db.run(f"UPDATE events SET name = NULL WHERE NOT stories AND id IN {EACH}", as_json(list(touched)))
            db.run("DELETE FROM topics")
            journal.note_edits(db, some)


def _hand_over_alerts(db: Database, listed: str) -> None:
    """An alert passes to another story of its event, so that it is not raised again. Without one, it goes."""
    db.run(
        f"""
        UPDATE alerts SET reason = 'The story that matched was forgotten.', story = coalesce((
            SELECT min(number) FROM stories
            WHERE event = (SELECT event FROM stories WHERE number = alerts.story) AND number NOT IN {EACH}), 0)
        WHERE story IN {EACH}""",
        listed,
        listed,
    )
    db.run("DELETE FROM outbox WHERE alert IN (SELECT id FROM alerts WHERE story = 0)")
    db.run("DELETE FROM alerts WHERE story = 0")


def scrub(db: Database) -> None:
    """Rewrite the index and empty the log, where deleted words linger. Other writers get a turn between the steps."""
    pages = -500  # a negative count starts a merge of everything, and a positive one goes on with it
    while True:
        with db.writing():
            before = db.value("SELECT total_changes()")
            db.run("INSERT INTO search (search, rank) VALUES ('merge', ?)", pages)
            if db.value("SELECT total_changes()") - before < 2:
                break
        pages = abs(pages)
    db.empty_log()
