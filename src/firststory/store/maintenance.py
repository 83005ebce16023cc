"""Checking and copying a store."""

import sqlite3
from contextlib import closing
from pathlib import Path

from firststory.core.errors import OptionError, StoreError
from firststory.files.output import partial_file
from firststory.store import events, jobs, search, stories
from firststory.store.database import Database
from firststory.store.events import derivation
from firststory.store.fulltext import queries
from firststory.store.jobs import Job
from firststory.store.records import Status, moment_or_none

_FAULTS = {
    "stories are in an event that does not exist": "stories WHERE event NOT IN (SELECT id FROM events)",
    "events disagree with their stories": f"events WHERE ({derivation.DERIVED}) IS NOT ({derivation.DERIVATION})",
    "events both have stories and redirect": "events WHERE stories AND merged_into NOT NULL",
    "events redirect to nowhere": "events WHERE merged_into NOT IN (SELECT id FROM events)",
    "stories could not be known again": "stories WHERE number NOT IN (SELECT story FROM keys)",
    "alerts have lost their story or watch": "alerts WHERE story NOT IN (SELECT number FROM stories) "
    "OR watch NOT IN (SELECT id FROM watches)",
    "vectors have lost their story": "vectors WHERE story NOT IN (SELECT number FROM stories)",
    "deliveries have lost their alert": "outbox WHERE alert NOT IN (SELECT id FROM alerts)",
}


def status(db: Database) -> Status:
    row = db.rows(
        """
        SELECT (SELECT count(*) FROM stories),
            (SELECT count(*) FROM events) - (SELECT count(*) FROM events WHERE sources = 0),
            (SELECT min(time) FROM stories), (SELECT max(time) FROM stories),
            (SELECT count(*) FROM feeds WHERE NOT removed),
            (SELECT count(*) FROM feeds WHERE failures AND NOT (removed OR paused)),
            (SELECT count(DISTINCT alert) FROM outbox WHERE NOT given_up),
            (SELECT count(DISTINCT alert) FROM outbox WHERE given_up), (SELECT count(*) FROM inbox WHERE error != '')"""
    )[0]
    first, last = (moment_or_none(time, db.zone()) for time in row[2:4])
    return Status(row[0], row[1], first, last, stories.cursor(db), *row[4:])


def check(db: Database) -> list[str]:
    """What is wrong. It only reads, so it can run beside a writer."""
    with db.reading():
        problems = [f"SQLite reports: {line}" for (line,) in db.rows("PRAGMA integrity_check(20)") if line != "ok"]
        if problems:
            return problems
        counts = {fault: db.value(f"SELECT count(*) FROM {rows}") for fault, rows in _FAULTS.items()}
        misplaced = derivation.outdated_places(db, events.all_ids(db))
        counts["events have a place that their stories do not"] = len(misplaced)
        indexed = set(db.column("SELECT rowid FROM search WHERE search MATCH ?", queries.any_facet([search.EVERY])))
        stored = {search.row_id(*story) for story in db.rows("SELECT number, time FROM stories")}
    counts["stories are missing from the search index"] = len(stored - indexed)
    counts["entries of the search index have no story"] = len(indexed - stored)
    return [f"{count:,} {fault}" for fault, count in counts.items() if count]


def backup(db: Database, path: Path) -> None:
    if path.exists():
        raise OptionError(f"{path} already exists. Give a new name for the backup.")
    try:
        with partial_file(path, 0o600) as file:
            copy = f"{Path(file.name).absolute().as_uri()}?nolock=1"  # the file is already locked as unfinished
            db.rows("VACUUM INTO ?", copy)
            with closing(sqlite3.connect(copy, uri=True, isolation_level=None)) as connection:
                _scrub_copy(connection)
    except (OSError, StoreError, sqlite3.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.__cause__ or error
        raise StoreError(f"cannot write the backup {path}: {cause}. Check the folder and its free space.") from error


def _scrub_copy(connection: sqlite3.Connection) -> None:
    """The index of a store whose `forget` or `prune` has not finished still holds the deleted words.

    A store of the first version does not record whether one has.
    """
    sql = "SELECT 1 FROM settings, pragma_user_version WHERE name = ? OR user_version = 1"
    if connection.execute(sql, [jobs.setting_of(Job.SCRUB)]).fetchall():
        connection.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA secure_delete = ON; INSERT INTO search (search) VALUES ('optimize')"
        )
