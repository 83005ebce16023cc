"""The monitor: a store, and all that writes to it."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from firststory.core.batches import batched
from firststory.core.errors import StoreError
from firststory.core.records import Records
from firststory.core.story import Story
from firststory.files import Stories, StoryInput, as_stories, read
from firststory.files.placeholders import has_words, require_words
from firststory.monitor import configuration, erasure, upgrade
from firststory.monitor.alerts.outbox import Senders
from firststory.monitor.alerts.schedule import Schedule
from firststory.monitor.alerts.watches import Watches
from firststory.monitor.corrections import Corrections
from firststory.monitor.feeds.gaps import SET_ASIDE
from firststory.monitor.feeds.health import to_poll
from firststory.monitor.feeds.subscriptions import DEADLINE, EVERY, Feeds
from firststory.monitor.imports import Imports
from firststory.monitor.ingest import inputs
from firststory.monitor.ingest.calendar import Run
from firststory.monitor.ingest.results import Ingested, Receipt
from firststory.monitor.pipeline import Pipeline, PollReport
from firststory.monitor.queries.filters import When, seconds
from firststory.monitor.queries.references import StoryRef, each
from firststory.monitor.reader import Reader
from firststory.store import days, inbox
from firststory.store import erasure as stored_erasure
from firststory.store import feeds as stored_feeds
from firststory.store import watches as stored_watches

if TYPE_CHECKING:
    from firststory.monitor.ingest.writer import Writer

_STARTING = threading.Lock()


class Monitor(Reader):
    """A news monitor on an SQLite file. Any number of threads may share one, and any number of processes the file."""

    _writer: "Writer | None" = None
    _has_posted = False

    @cached_property
    def feeds(self) -> Feeds:
        return Feeds(self._db, self._clock)

    @cached_property
    def imports(self) -> Imports:
        return Imports(self._db, self._clock)

    @cached_property
    def watches(self) -> Watches:
        return Watches(self._db, self._clock)

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self._db, self._clock)

    @cached_property
    def corrections(self) -> Corrections:
        return Corrections(self._db, self._clock)

    def ingest(
        self, stories: StoryInput, *, backfill: bool = False, alerts: bool | None = None, replace: int | None = None
    ) -> Ingested:
        """Store and decide stories. Those that the store already has are skipped.

        Args:
            stories: A file, a data frame, or dicts and `Story` objects.
            backfill: Decide them apart from the live stream, without alerts. Old stories are always treated so.
            alerts: Whether they may raise alerts. By default, only those of the last three days may.
            replace: An import to undo first. By default, one that read the same stories of this file in another way.
        """
        source = read(stories)
        batches = batched(filter(has_words, source), inputs.BATCH)
        return self.ingest_batches(batches, source=source, backfill=backfill, alerts=alerts, replace=replace)

    def ingest_batches(
        self,
        batches: Iterable[list[Story]],
        *,
        source: Stories | None = None,
        backfill: bool = False,
        alerts: bool | None = None,
        replace: int | None = None,
        progress: Callable[[int], None] = lambda count: None,
    ) -> Ingested:
        """As `ingest`, for lists read from `source`. `progress` gets the size of each once it is committed."""

        def done(count: int, alerted: bool) -> None:
            if alerted:
                senders.start()
            progress(count)

        recorder = self.imports.begin(source, replace)
        with Senders(self._db, self._clock) as senders:
            ingested = inputs.ingest(
                self._get_writer(), batches, Run(backfill, alerts, recorder.alerted), done, recorder
            )
        senders.collect()
        return ingested + Ingested(import_id=recorder.id, replaced=recorder.replaced, beside=recorder.beside)

    def post(self, stories: StoryInput | Story | dict[str, Any], *, alerts: bool | None = None) -> Records[Receipt]:
        """Store stories that arrive now, and return their decisions once they are on the disk.

        Args:
            stories: One story or several. If any is broken, none is stored.
            alerts: As for `ingest`. They are sent by `run` or `deliver`, so that a slow service delays no answer.
        """
        posted = list(as_stories([stories] if isinstance(stories, dict | Story) else stories))
        require_words(posted)
        self._has_posted = True
        return inputs.post(self._db, self._get_writer(), posted, Run(alerts=alerts), self._clock())

    def poll(
        self,
        feeds: Iterable[int | str] | int | str | None = None,
        *,
        due: bool = False,
        every: float = EVERY,
        deadline: float = DEADLINE,
        stop: threading.Event | None = None,
    ) -> PollReport:
        """Fetch feeds once, decide their new items in order of time, and send the alerts and a due briefing.

        Args:
            feeds: Ids or addresses. By default, all feeds that are not paused.
            due: Skip the feeds and alerts that are not due yet. A server's Retry-After is always obeyed.
            every: The seconds after which a feed is due again.
            deadline: The seconds that one request may take.
            stop: Set this to end the poll early.
        """
        now = self._clock()
        rows = to_poll(self._db, now, None if feeds is None else [self.feeds.get(feed) for feed in each(feeds)])
        with self._pipeline(stop or threading.Event(), every, deadline) as pipeline:
            if not due:
                stored_watches.make_due(self._db)
            return pipeline.poll([row for row in rows if not due or row.due <= now])

    def run(
        self,
        stop: threading.Event,
        *,
        every: float = EVERY,
        deadline: float = DEADLINE,
        report: Callable[[PollReport], None] = lambda report: None,
    ) -> None:
        """Keep polling the feeds and sending the alerts and briefings that are due.

        Args:
            stop: Set this to end the run.
            every: The seconds between two polls of a feed.
            deadline: The seconds that one request may take.
            report: Called with what was polled, decided or not delivered, and when an error begins or ends.
        """
        with self._pipeline(stop, every, deadline) as pipeline:
            pipeline.run(report)

    def mend(self) -> None:
        """Mend the stories that were posted a few at a time. `run`, `poll`, `ingest` and `close` do so too."""
        self._get_writer().release()

    def close(self) -> None:
        """Call it only when no other thread is using the monitor."""
        if self._has_posted:
            self._has_posted = False
            with suppress(StoreError):  # the next writer will do it
                self.mend()
        super().close()

    def deliver(self) -> int:
        """Send the alerts and briefings that are due. Returns how many messages were accepted."""
        with Senders(self._db, self._clock) as senders:
            senders.start()
        return senders.collect().accepted + self.schedule.send_due().accepted

    def retry(self) -> None:
        """Have the next poll try again the items that were set aside, and the alerts that were rejected."""
        with self._db.writing():
            inbox.restore(self._db)
            stored_feeds.remove_gaps(self._db, SET_ASIDE)
            stored_watches.requeue(self._db)

    def warm_up(self) -> None:
        """Load the detector now, rather than when the first story arrives."""
        self._get_writer().load()

    def mark_read(self, cursor: int | None = None) -> None:
        """Start the next digest after `cursor`, a story's number. By default, after the latest story."""
        with self._db.writing():
            last = self.cursor()
            self._db.set("read", {"cursor": last if cursor is None else min(cursor, last), "time": self._clock()})

    def prune(self, before: When) -> int:
        """Drop the text of stories older than `before`, and count them. Titles, decisions, places and names stay."""
        with erasure.erasing(self._db, self._rewrite_snapshots):
            return stored_erasure.prune(self._db, seconds(before, self._clock(), self._db.zone()))

    def forget(self, stories: Iterable[StoryRef] | StoryRef = (), *, source: str | None = None) -> int:
        """Remove stories from the store, its index and its detector for good, and return how many.

        Args:
            stories: Their numbers, ids or links.
            source: A publisher, all of whose stories are removed.
        """
        with erasure.erasing(self._db, self._rewrite_snapshots):
            return erasure.forget(self._db, stories, source)

    def configure(self, **options: Unpack[configuration.StoreOptions]) -> dict[str, Any]:
        """Set the detector's options for every program that uses the store, and return all that are set.

        The detector is rebuilt from the stored stories, and past decisions stand. None restores an option's default.

        Args:
            encoder: Adds sentence vectors: "minilm" or "multilingual".
            model: What `train` made, or its file. The store keeps a copy.
            places: Your own places, as dicts or a file. The store keeps a copy.
            granularity: Above 0 events get finer, and below it coarser.
            window: How many of the latest stories are remembered.
        """
        values = configuration.configure(self._db, dict(options))
        upgrade.reanalyze(self._db)
        return values

    def set_time_zone(self, name: str) -> None:
        """Set `time_zone` for every program that uses the store: "UTC", or a name such as "Europe/Helsinki"."""
        days.set_zone(self._db, configuration.zone_name(name))

    def _rewrite_snapshots(self) -> None:
        self._get_writer().rewrite_snapshots()

    def _pipeline(self, stop: threading.Event, every: float, deadline: float) -> Pipeline:
        def on_idle() -> None:
            if self._writer:
                self._writer.release()

        return Pipeline(self._db, self._clock, self._get_writer, on_idle, stop, every, deadline)

    def _get_writer(self) -> "Writer":
        from firststory.monitor.ingest.writer import Writer

        with _STARTING:
            self._writer = self._writer or Writer(self._db, self._clock)
            return self._writer
