"""Stores and decides files, iterables and posted stories."""

from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from firststory.core.batches import batched
from firststory.core.records import Records
from firststory.core.story import Story, StoryId
from firststory.monitor.ingest import planner
from firststory.monitor.ingest.calendar import LIVE, Run
from firststory.monitor.ingest.documents import Documents
from firststory.monitor.ingest.identity import Arrival
from firststory.store import stories, watches
from firststory.store.database import Database
from firststory.store.records import Alert, Plain

if TYPE_CHECKING:
    from firststory.monitor.ingest.writer import Admitted, Prepared, Writer


@dataclass(frozen=True, slots=True)
class Ingested(Plain):
    stored: int = 0
    first_stories: int = 0
    backfilled: int = 0
    """This and `first_stories` are among the stored."""
    revised: int = 0
    repeated: int = 0
    """The store already had them, or had been told to forget them."""
    alerts: tuple[Alert, ...] = ()


@dataclass(frozen=True, slots=True)
class Receipt(Plain):
    """What became of a posted story. One that the store already had gets the decision that was made then."""

    id: StoryId | None
    outcome: str
    """stored, revised, repeated or forgotten. A forgotten story has no decision."""
    number: int
    event: int | None = None
    storyline: int | None = None
    new: bool = False
    novelty: float = 0.0
    why: str = ""
    copy_of: int | None = None
    revision_of: int | None = None


@dataclass
class Tally:
    run: Run
    counts: Counter[str] = field(default_factory=Counter)
    alerts: list[int] = field(default_factory=list)

    def add(self, admitted: "Admitted") -> None:
        self.run = admitted.plan.run
        self.counts.update(outcome for outcome, _ in admitted.plan.outcomes)
        self.counts["first"] += admitted.first_stories
        self.counts["backfilled"] += sum(fresh.placing.lane != LIVE for fresh in admitted.plan.fresh)
        self.alerts += admitted.alerts

    def total(self, db: Database) -> Ingested:
        counts = self.counts
        return Ingested(
            stored=counts[planner.STORED],
            first_stories=counts["first"],
            backfilled=counts["backfilled"],
            revised=counts[planner.REVISED],
            repeated=counts[planner.REPEATED] + counts[planner.FORGOTTEN],
            alerts=tuple(watches.alerts_by_id(db, self.alerts)),
        )


def ingest(
    db: Database, intake: "Writer", batches: Iterable[list[Story]], run: Run, done: Callable[[int, bool], None]
) -> Ingested:
    """Each batch is decided and written on a second core while the next is read and analysed.

    `done` is told the size of each batch once it is committed, and whether it raised an alert.
    """
    tally = Tally(run)

    def admit(prepared: "Prepared") -> None:
        tally.add(admitted := intake.admit(prepared, tally.run))
        done(len(prepared.arrivals), bool(admitted.alerts))

    documents = Documents()
    with ThreadPoolExecutor(1) as worker:
        running: Future[None] | None = None
        for batch in batches:
            prepared = intake.prepare(_arrivals(batch, documents))
            if running:
                running.result()
            running = worker.submit(admit, prepared)
        if running:
            running.result()
    intake.rest()
    return tally.total(db)


def post(db: Database, intake: "Writer", posted: list[Story], run: Run, now: float) -> Records[Receipt]:
    receipts: Records[Receipt] = Records()
    documents = Documents()
    for batch in batched(posted):
        plan = intake.admit(intake.prepare(_arrivals(batch, documents, now)), run).plan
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
