"""Reindexes or reanalyses every story after a migration or new places. An interrupted job resumes where it stopped."""

import logging
import time
from collections.abc import Callable
from functools import partial

from firststory.store import jobs, search, stories
from firststory.store.database import Database
from firststory.store.jobs import Job

BATCH = 500
REPORT_SECONDS = 5.0


def finish_jobs(db: Database) -> None:
    """Programs that open the store meanwhile share the work, so none of them reads it half done."""
    if jobs.progress(db, Job.REINDEX) is not None:
        _run(db, Job.REINDEX, "Rebuilding the search index", partial(_reindex, db))
    if jobs.progress(db, Job.REANALYZE) is not None:
        from firststory.monitor.ingest.reanalysis import Reanalysis

        _run(db, Job.REANALYZE, "Finding places, names and dates again", Reanalysis(db).update)


def _run(db: Database, job: Job, label: str, work: Callable[[list[int]], None]) -> None:
    reported = time.monotonic() - REPORT_SECONDS
    while True:
        with db.writing():
            if (progress := jobs.progress(db, job)) is None:
                return
            last, done = progress.setdefault("last", stories.cursor(db)), progress.get("done", 0)
            if not (numbers := [number for number in stories.after(db, done, BATCH) if number <= last]):
                jobs.finish(db, job)
                return
            work(numbers)
            jobs.advance(db, job, progress | {"done": numbers[-1]})
        if time.monotonic() - reported >= REPORT_SECONDS:
            logging.getLogger("firststory").warning(f"{label}: {numbers[-1]:,} of {last:,} stories.")
            reported = time.monotonic()


def _reindex(db: Database, numbers: list[int]) -> None:
    if numbers[:1] == stories.after(db, 0, 1):
        search.clear(db)
    search.add_stored(db, numbers)
