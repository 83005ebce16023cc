"""Removing text for good. Deleted words linger in the search index and the log until `scrub` has run."""

from collections.abc import Sequence

from firststory.store import jobs, journal, options, search, stories
from firststory.store.database import EACH, Database, as_json, chunks
from firststory.store.events import choices, derivation
from firststory.store.jobs import Job

BATCH = 2000
VECTORS_HELD = 10_000
"""The live detector holds the vectors and passages of at most this many latest stories."""


def prune(db: Database, before: float) -> int:
    """Drop the text of older stories. One without a title keeps its headline."""
    numbers = db.column("SELECT number FROM stories WHERE time < ? AND text != ''", before)
    for some in chunks(numbers, BATCH):
        with db.writing():
            choices.keep(db, list(set(stories.events_of(db, some).values())))
            search.remove(db, some)
            sql = f"SELECT number, text FROM stories WHERE trim(title) = '' AND number IN {EACH}"
            for number, text in db.rows(sql, as_json(some)):
                db.run("UPDATE stories SET title = ? WHERE number = ?", stories.headline("", text), number)
            db.run(f"UPDATE stories SET text = '', pruned = 1 WHERE number IN {EACH}", as_json(some))
            db.run(f"UPDATE revisions SET text = '' WHERE story IN {EACH}", as_json(some))
            title = "(SELECT title FROM stories WHERE number = story)"
            db.run(
                f"UPDATE alerts SET development = {title} WHERE development != '' AND story IN {EACH}", as_json(some)
            )
            _prune_vectors(db, some)
            search.add_stored(db, some)
            jobs.start(db, Job.SCRUB)
    return len(numbers)


def _prune_vectors(db: Database, numbers: Sequence[int]) -> None:
    """A vector gives away much of its text, so a detector that holds one of these is rebuilt."""
    listed, older = as_json(numbers), journal.before_last(db, 0, VECTORS_HELD)
    sql = f"SELECT 1 FROM vectors JOIN stories ON number = story WHERE lane = 0 AND story > ? AND story IN {EACH}"
    if db.value(sql, older, listed):
        options.require_rebuild(db)
    db.run(f"DELETE FROM vectors WHERE story IN {EACH}", listed)


def forget(db: Database, numbers: Sequence[int]) -> None:
    """Call it within a transaction."""
    listed, touched = as_json(numbers), set(stories.events_of(db, numbers).values())
    search.remove(db, numbers)
    db.run(f"INSERT OR IGNORE INTO keys SELECT version, number FROM stories WHERE number IN {EACH}", listed)
    _hand_over_alerts(db, listed)
    for table in ("revisions", "carried", "matches", "vectors", "links", "links_before", "lessons"):
        db.run(f"DELETE FROM {table} WHERE story IN {EACH}", listed)
    db.run(f"DELETE FROM stories WHERE number IN {EACH}", listed)
    derivation.refresh(db, touched)
    db.run(f"UPDATE events SET name = NULL WHERE NOT stories AND id IN {EACH}", as_json(list(touched)))
    journal.note_edits(db, numbers)
    jobs.start(db, Job.SCRUB)


def titles(db: Database, numbers: Sequence[int]) -> set[str]:
    """Every headline that these stories have had."""
    sql = f"""SELECT title, substr(text, 1, 400) FROM stories WHERE number IN {EACH}
        UNION SELECT title, substr(text, 1, 400) FROM revisions WHERE story IN {EACH}"""
    return {stories.headline(*row) for row in db.rows(sql, as_json(numbers), as_json(numbers))} - {""}


def _hand_over_alerts(db: Database, listed: str) -> None:
    """An alert passes to another story of its event, so that it is not raised again. Without one, it goes."""
    db.run(f"UPDATE alerts SET story = 0 WHERE development NOT NULL AND story IN {EACH}", listed)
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


def scrub(db: Database, wait: float | None) -> bool:
    """Rewrite the index in steps, between which others may write, and empty the log. False if a reader held the log."""
    pages = -500  # a negative count starts a merge of everything, and a positive one goes on with it
    while True:
        with db.writing():
            before = db.value("SELECT total_changes()")
            db.run("INSERT INTO search (search, rank) VALUES ('merge', ?)", pages)
            if db.value("SELECT total_changes()") - before < 2:
                break
        pages = abs(pages)
    return db.empty_log(wait)
