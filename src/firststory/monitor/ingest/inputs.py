"""Stores and decides files, iterables and posted stories."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from firststory.core.batches import batched
from firststory.core.records import Records
from firststory.core.story import Story
from firststory.monitor.ingest import planner
from firststory.monitor.ingest.calendar import Run
from firststory.monitor.ingest.documents import Documents
from firststory.monitor.ingest.identity import Arrival
from firststory.monitor.ingest.recorder import Recorder
from firststory.monitor.ingest.results import Ingested, Receipt
from firststory.store import stories
from firststory.store.database import Database

if TYPE_CHECKING:
    from firststory.monitor.ingest.writer import PreparedBatch, Writer

BATCH = 2048
"""Stories of a file in one transaction. More would cost a little less, but keep other writers waiting for longer."""


def ingest(
    writer: "Writer", batches: Iterable[list[Story]], run: Run, done: Callable[[int, bool], None], recorder: Recorder
) -> Ingested:
    """Each batch is decided and written on a second core while the next is read and analysed.

    After each commit, `done` is called with the batch's size and whether it raised an alert.
    """
    total = Ingested()

    def write(prepared: "PreparedBatch") -> None:
        nonlocal run, total
        recorder.before(prepared)
        plan, counts = writer.write(prepared, run, partial(recorder.note, prepared))
        run, total = plan.run, total + counts
        done(len(prepared.arrivals), bool(counts.alerts))

    documents = Documents()
    with ThreadPoolExecutor(1) as worker:
        running: Future[None] | None = None
        for batch in batches:
            prepared = writer.prepare(_arrivals(batch, documents))
            if running:
                running.result()
            running = worker.submit(write, prepared)
        if running:
            running.result()
    if (mended := writer.release()).alerts:
        done(0, True)
    return total + mended


def post(db: Database, writer: "Writer", posted: list[Story], run: Run, now: float) -> Records[Receipt]:
    receipts: Records[Receipt] = Records()
    documents = Documents()
    for batch in batched(posted):
        plan = writer.write(writer.prepare(_arrivals(batch, documents, now)), run).plan
        run, stored = plan.run, {story.number: story for story in stories.get(db, [n for _, n in plan.outcomes])}
        for story, (outcome, number) in zip(batch, plan.outcomes, strict=True):
            if (kept := stored.get(number)) is None:
                receipts.append(Receipt(story.id, planner.FORGOTTEN, number))
            else:
                decision = kept.event, kept.storyline, kept.new, kept.novelty, kept.why, kept.copy_of, kept.revision_of
                receipts.append(Receipt(kept.id if story.id is None else story.id, outcome, number, *decision))
    return receipts


def _arrivals(batch: list[Story], documents: Documents, now: float | None = None) -> list[Arrival]:
    return [Arrival(story, now, **shared) for story, shared in zip(batch, documents.shared(batch), strict=True)]
