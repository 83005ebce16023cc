"""Bringing an older store up to date.

A release that changes the store appends a migration, and never edits an earlier one. `user_version` counts the
migrations that a file has had.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from firststory.core.errors import NotFoundError
from firststory.store import events, ingest, jobs, options, schema, search, watches
from firststory.store.database import Database, as_json
from firststory.store.events import derivation
from firststory.store.jobs import Job
from firststory.store.records import Location
from firststory.summaries.places import path_to


class Migration(NamedTuple):
    statements: str = ""
    """SQL, each statement ending its line with a semicolon."""
    function: Callable[[Database], None] = lambda db: None
    """Called after the statements, in the same transaction."""
    jobs: tuple[Job, ...] = ()
    """Work on every story. It is done afterwards, in batches that a kill does not undo."""


def _to_second(db: Database) -> None:
    if path := db.setting("detector", {}).get("model"):
        with suppress(OSError):  # then the path stays, and `ingest` says what to do
            options.set_file(db, "model", Path(path).read_bytes())
    if db.value("SELECT 1 FROM edits WHERE story NOT IN (SELECT number FROM stories)"):
        jobs.start(db, Job.SCRUB)  # the first version did not record whether a `forget` had finished
    _store_paths(db)
    _quote_terms(db)


def _quote_terms(db: Database) -> None:
    """The first version split a filter only at " OR ". Quotes keep the other operators from splitting its terms."""
    operator = re.compile(r"[,;\n]|(?<!\S)(?:-|(?:or|OR|not|NOT|except)(?!\S))")

    def quoted(term: str, is_name: bool) -> str:
        if not operator.search(term) or re.fullmatch('"[^"]*"', term):
            return term
        return '"{}"'.format(re.sub('["“”]', "", term) if is_name else term)  # a tag or a source must match in full

    for watch, _, stored in watches.rules(db):
        rule = json.loads(stored)
        for name in rule.keys() & {"name", "source", "tag"}:
            terms = filter(None, map(str.strip, rule[name].split(" OR ")))
            rule[name] = " OR ".join(quoted(term, name == "name") for term in terms)
        watches.set_rule(db, watch, as_json(rule))


def _store_paths(db: Database) -> None:
    """The first version kept only the id of a story's main place, and gave an event the commonest of them."""
    if not (ids := [id for (id,) in db.rows("SELECT DISTINCT place FROM stories WHERE place NOT NULL")]):
        return
    from firststory.analysis.places import Gazetteer

    gazetteer = Gazetteer.load()
    db.run("CREATE TEMP TABLE paths (id TEXT PRIMARY KEY, path TEXT)")
    for id in ids:
        with suppress(NotFoundError):  # a place that has left the gazetteer votes only for itself
            path = [Location.of(gazetteer[row]) for row in path_to(gazetteer, gazetteer.row_of(id))]
            ingest.add_places(db, path[:-1])
            db.insert("INSERT INTO paths", [(id, " ".join(place.id for place in path))])
    db.run("UPDATE stories SET place = path FROM paths WHERE place = paths.id AND place != path")
    db.run("DROP TABLE paths")
    derivation.refresh(db, events.all_ids(db))


MIGRATIONS = [Migration(schema.FIRST), Migration(schema.SECOND, _to_second, (Job.REINDEX, Job.REANALYZE))]


def open_store(path: Path, *, create: bool = True, wait: float | None = None) -> Database:
    """With its tables up to date. Whoever opens a store must then finish its `jobs`."""
    db = Database(path, len(MIGRATIONS), create=create, wait=wait)
    if db.version() < len(MIGRATIONS):
        with db.writing():
            for migration in MIGRATIONS[db.version() :]:  # another process may have been quicker
                for statement in migration.statements.split(";\n"):
                    db.run(statement)
                migration.function(db)
                for job in migration.jobs if db.last_id("stories") else ():
                    jobs.start(db, job)
            db.run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            db.run(f"PRAGMA user_version = {len(MIGRATIONS)}")
    db.start_log()
    search.note_libraries(db)
    return db
