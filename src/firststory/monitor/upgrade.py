"""Reindexes or reanalyses every story after a migration or new places. An interrupted job resumes where it stopped."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from firststory.core.errors import BusyError, StoreError
from firststory.store import jobs, search, stories
from firststory.store.database import Database
from firststory.store.jobs import Job

BATCH = 500
REPORT_SECONDS = 5.0

_log = logging.getLogger("firststory")


def reindex(db: Database) -> None:
    """Programs that open the store meanwhile share the work, so that none of them searches half an index."""
    if jobs.progress(db, Job.REINDEX) is not None:
        _run(db, Job.REINDEX, "Rebuilding the search index", partial(_reindex, db), threading.Event())


def reanalyze(db: Database, stop: threading.Event | None = None) -> None:
    """Until its turn comes, a story keeps what was found in it before, so the store can be used meanwhile."""
    if jobs.progress(db, Job.REANALYZE) is not None:
        from firststory.monitor.ingest.reanalysis import Reanalysis

        _run(db, Job.REANALYZE, "Analysing the stories again", Reanalysis(db).update, stop or threading.Event())


def resume_reanalysis(db: Database, stop: threading.Event) -> None:
    """Reanalyse, unless another program is doing so. A store that cannot be written now can still be read."""
    if jobs.progress(db, Job.REANALYZE) is None:
        return
    try:
        with ExitStack() as lock:
            try:
                lock.enter_context(db.locked("upgrade", wait=False))
            except BusyError:
                _log.warning(
                    "Another program is analysing the stories again. Until it ends, filters may miss old ones."
                )
            else:
                reanalyze(db, stop)
    except StoreError as error:
        _log.warning(f"Filters may miss old stories until they have been analysed again. {error.message}")


def _run(db: Database, job: Job, label: str, work: Callable[[list[int]], None], stop: threading.Event) -> None:
    """The latest stories first, since most reading is of those."""
    reported = time.monotonic() - REPORT_SECONDS
    while not stop.is_set():
        with db.writing():
            if (progress := jobs.progress(db, job)) is None:
                return
            last = progress.setdefault("last", stories.cursor(db))
            if not (numbers := stories.before(db, progress.get("reached", last + 1), BATCH)):
                jobs.finish(db, job)
                return
            work(numbers)
            jobs.advance(db, job, progress | {"reached": numbers[-1]})
        if time.monotonic() - reported >= REPORT_SECONDS:
            _log.warning(f"{label}: {last + 1 - numbers[-1]:,} of {last:,} stories.")
            reported = time.monotonic()


def _reindex(db: Database, numbers: list[int]) -> None:
    if not jobs.progress(db, Job.REINDEX):  # the first batch
        search.clear(db)
    search.add_stored(db, numbers)
