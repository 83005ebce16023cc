"""Long work that has begun and is not done. It is recorded in the store, so that the next program finishes it."""

from enum import StrEnum
from typing import Any

from firststory.store.database import Database


class Job(StrEnum):
    REINDEX = "reindex"
    """Build the search index again."""
    REANALYZE = "reanalyze"
    """Analyse every story again, for all that the store keeps of it."""
    SCRUB = "scrub"
    """Overwrite what is left of deleted text."""


def start(db: Database, job: Job) -> None:
    """From the beginning, even if it is under way."""
    advance(db, job, {})


def progress(db: Database, job: Job) -> dict[str, Any] | None:
    """What `advance` last recorded. None if there is nothing to do."""
    recorded: dict[str, Any] | None = db.setting(setting_of(job))
    return recorded


def advance(db: Database, job: Job, progress: dict[str, Any]) -> None:
    db.set(setting_of(job), progress)


def finish(db: Database, job: Job) -> None:
    db.run("DELETE FROM settings WHERE name = ?", setting_of(job))


def setting_of(job: Job) -> str:
    return f"job {job}"
