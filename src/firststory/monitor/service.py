"""The monitor: a store, and all that writes to it."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from firststory.batching import batched
from firststory.errors import FirstStoryError, OptionError
from firststory.monitor import configuration, erasure, inbox, ingesting, outbox, upgrade
from firststory.monitor.corrections import Corrections
from firststory.monitor.feeds import DEADLINE, EVERY, Feeds, Polled, feed_record
from firststory.monitor.filters import When, seconds
from firststory.monitor.ingesting import Ingested, Receipt
from firststory.monitor.reader import Reader
from firststory.monitor.references import StoryRef, each
from firststory.monitor.timing import Run
from firststory.monitor.watches import Watches
from firststory.records import Records
from firststory.store import erasure as stored_erasure
from firststory.store import feeds as stored_feeds
from firststory.store import watches as stored_watches
from firststory.store.records import Plain
from firststory.story import Story

if TYPE_CHECKING:
    from firststory.monitor.intake import Intake

TICK = 2.0
"""How often `run` looks for due feeds and alerts, which may have come from another process."""
_STARTING = threading.Lock()


@dataclass(frozen=True, slots=True)
class PollReport(Plain):
    feeds: tuple[Polled, ...] = ()
    ingested: Ingested = field(default_factory=Ingested)
    undelivered: tuple[str, ...] = ()
    """What went wrong with each address that took no alert. It is tried again."""
    error: str = ""
    """Why `run` could not finish a round, such as a full disk. It tries again."""


class Monitor(Reader):
    """A news monitor on an SQLite file. Any number of threads may share one, and any number of processes the file."""

    _intake: "Intake | None" = None

    @cached_property
    def feeds(self) -> Feeds:
        return Feeds(self._db, self._clock)

    @cached_property
    def watches(self) -> Watches:
        return Watches(self._db, self._clock)

    @cached_property
    def corrections(self) -> Corrections:
        return Corrections(self._db, self._clock)

    def ingest(self, stories: Any, *, backfill: bool = False, alerts: bool | None = None) -> Ingested:
        """Store and decide a file, a data frame, or dicts and `Story` objects. What the store has is skipped.

        Old stories are a backfill even without `backfill`. Only the last three days' alert, unless `alerts` says.
        """
        from firststory.reading import as_stories

        return self.ingest_batches(batched(as_stories(stories)), backfill=backfill, alerts=alerts)

    def ingest_batches(
        self,
        batches: Iterable[list[Story]],
        *,
        backfill: bool = False,
        alerts: bool | None = None,
        progress: Callable[[int], None] = lambda count: None,
    ) -> Ingested:
        """Each batch is committed, and its alerts sent, before `progress` is told its size."""

        def done(count: int, alerted: bool) -> None:
            if alerted:
                self.deliver()
            progress(count)

        return ingesting.ingest(self._db, self._started(), batches, Run(backfill, alerts), done)

    def post(self, stories: Any, *, alerts: bool | None = None) -> Records[Receipt]:
        """Store stories that arrive now, and give their decisions once they are on the disk.

        A broken story refuses them all. Alerts wait for `run` or `deliver`, so that a slow service delays no answer.
        """
        from firststory.reading import as_stories

        posted = list(as_stories([stories] if isinstance(stories, dict | Story) else stories))
        return ingesting.post(self._db, self._started(), posted, Run(alerts=alerts), self._clock())

    def poll(
        self,
        feeds: Iterable[int | str] | int | str | None = None,
        *,
        due: bool = False,
        every: float = EVERY,
        deadline: float = DEADLINE,
        stop: threading.Event | None = None,
    ) -> PollReport:
        """Fetch feeds once, decide their new items in order of time, and send the alerts.

        With `due`, feeds and alerts wait for `every` seconds or for their back-off. Retry-After always holds.
        """
        if not (every > 0 and 0 < deadline < 1e6):
            raise OptionError(f"every is {every} and deadline {deadline}. Give both as seconds above 0.")
        db, now, stopped = self._db, self._clock(), (stop or threading.Event()).is_set
        wanted = None if feeds is None else {self.feeds.get(feed).id for feed in each(feeds)}
        rows = [row for row in stored_feeds.subscribed(db) if wanted is None or row.id in wanted]
        rows = [row for row in rows if not due or row.due <= now]
        results = [Polled(feed_record(row, now), "waiting", 0, row.error) for row in rows if row.not_before > now]
        if chosen := [row for row in rows if row.not_before <= now]:
            from firststory.monitor.poller import Round

            results += Round(db, self._clock, stopped, every).poll(chosen, deadline)
        ingested = inbox.drain_inbox(db, self._started, stopped)
        if not due:
            stored_watches.hasten(db)
        delivered = outbox.deliver(db, self._clock, stopped)
        if self._intake and not stopped():
            self._intake.rest()
        return PollReport(tuple(results), ingested, delivered.errors)

    def run(
        self,
        stop: threading.Event,
        *,
        every: float = EVERY,
        deadline: float = DEADLINE,
        report: Callable[[PollReport], None] = lambda report: None,
    ) -> None:
        """Poll due feeds and send due alerts until `stop` is set.

        `report` hears of each round that did anything, and of the first to end well after an error.
        """
        polled = PollReport()
        while not stop.is_set():
            had_failed = bool(polled.error)
            try:
                polled = self.poll(due=True, every=every, deadline=deadline, stop=stop)
            except OptionError:
                raise
            except FirstStoryError as error:
                polled = PollReport(error=str(error))
            if had_failed or polled != PollReport():
                report(polled)
            stop.wait(min(every, 60.0 if polled.error else TICK))

    def deliver(self) -> int:
        """Send the alerts that are due. Returns how many messages were accepted."""
        return outbox.deliver(self._db, self._clock).accepted

    def warm_up(self) -> None:
        """Load the detector now, rather than when the first story arrives."""
        self._started().load()

    def mark_read(self, cursor: int | None = None) -> None:
        """The next digest starts after this cursor, or from now."""
        with self._db.writing():
            last = self.cursor()
            self._db.set("read", {"cursor": last if cursor is None else min(cursor, last), "time": self._clock()})

    def prune(self, before: When) -> int:
        """Drop the text of stories older than this. Their titles, decisions, places and names stay."""
        with erasure.erasing(self._db, self._rewrite_snapshots):
            return stored_erasure.prune(self._db, seconds(before, self._clock()))

    def forget(self, stories: Iterable[StoryRef] | StoryRef = (), *, source: str | None = None) -> int:
        """Remove stories, or all of a source's, from the text, the index and the detector. It cannot be undone."""
        with erasure.erasing(self._db, self._rewrite_snapshots):
            return erasure.forget(self._db, stories, source)

    def configure(self, **options: Any) -> dict[str, Any]:
        """Set options of `Detector` for all who use the store, and return them. None takes one back.

        The store keeps its own copy of a `model` and of `places`. The detector is rebuilt from the stored stories, and
        past decisions stand.
        """
        values = configuration.configure(self._db, options)
        upgrade.finish_jobs(self._db)
        return values

    def _rewrite_snapshots(self) -> None:
        self._started().rewrite_snapshots()

    def _started(self) -> "Intake":
        from firststory.monitor.intake import Intake

        with _STARTING:
            self._intake = self._intake or Intake(self._db, self._clock)
            return self._intake
