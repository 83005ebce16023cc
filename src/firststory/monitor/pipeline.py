"""Fetches, decides and sends side by side. The stages share only the store's inbox and outbox."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from firststory.core.errors import FirstStoryError, OptionError
from firststory.monitor.alerts.outbox import Delivered, Senders
from firststory.monitor.alerts.schedule import Schedule
from firststory.monitor.feeds.health import Polled, feed_record, recounted, to_poll
from firststory.monitor.feeds.rounds import Rounds
from firststory.monitor.ingest.inbox import InboxResult, SetAside, drain_inbox
from firststory.monitor.ingest.results import Ingested
from firststory.store import inbox
from firststory.store.database import Database
from firststory.store.feeds import FeedRow
from firststory.store.records import Plain

if TYPE_CHECKING:
    from firststory.monitor.feeds.fetcher import Failed
    from firststory.monitor.feeds.poller import Poller, Update
    from firststory.monitor.ingest.writer import Writer

TICK = 2.0
"""How often to look for due feeds, items and alerts, which may have come from another process."""
AFTER_AN_ERROR = 60.0
BRIEFING_WAIT = 300.0
"""How long a due briefing may wait for the feeds that are being polled."""
_STEP = 0.2


@dataclass(frozen=True, slots=True)
class PollReport(Plain):
    feeds: tuple[Polled, ...] = ()
    ingested: Ingested = field(default_factory=Ingested)
    undelivered: tuple[str, ...] = ()
    """What went wrong with alerts that will be tried again."""
    error: str = ""
    """Why `run` cannot fetch, decide or send, such as a full disk. It tries again."""
    set_aside: tuple[SetAside, ...] = ()
    rejected: tuple[str, ...] = ()
    """The alerts that were given up, each with its address's answer."""
    briefings: int = 0
    """How many addresses accepted the daily briefing."""
    briefing_errors: tuple[str, ...] = ()


class Pipeline:
    """The calling thread only starts work and stores what feeds answer. It never waits for the network."""

    def __init__(
        self,
        db: Database,
        clock: Callable[[], float],
        writer: Callable[[], "Writer"],
        on_idle: Callable[[], None],
        stop: threading.Event,
        every: float,
        deadline: float,
    ) -> None:
        """`on_idle` is called whenever nothing is left to decide."""
        if not (every > 0 and 0 < deadline < 1e6):
            raise OptionError(f"every is {every} and deadline {deadline}. Give both as seconds above 0.")
        self._db, self._clock, self._writer, self._on_idle, self._stop = db, clock, writer, on_idle, stop
        self._every, self._deadline = every, deadline
        self._wake, self._closing, self._resources = threading.Event(), threading.Event(), ExitStack()
        self._senders = Senders(db, clock, self._stopped)
        self._decider = ThreadPoolExecutor(1, "decider")
        self._schedule, self._briefer = Schedule(db, clock), ThreadPoolExecutor(1, "briefing")
        self._briefing: Future[Delivered] | None = None
        self._briefing_deadline: float | None = None
        """Set while a briefing is due and waits for the news."""
        self._rounds = Rounds()
        self._fetches: dict[int, tuple[FeedRow, Future[Update | Failed]]] = {}
        self._drain: Future[InboxResult] | None = None
        self._released = 0
        """The inbox's rows up to this id may be decided."""
        self._is_drain_due = True
        self._report = PollReport()
        self._errors: dict[Callable[[], bool], tuple[str, float]] = {}
        """For each stage that has failed, why, and when to try it again."""

    def __enter__(self) -> Self:
        self._resources.enter_context(self._senders)
        self._resources.enter_context(self._decider)
        self._resources.enter_context(self._briefer)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._resources.close()

    def poll(self, feeds: Sequence[FeedRow]) -> PollReport:
        """Poll these feeds, and return when all that is waiting has been decided and tried."""
        now, zone = self._clock(), self._db.zone()
        waiting = [
            Polled(feed_record(row, now, zone), "waiting", 0, row.error) for row in feeds if row.not_before > now
        ]
        self._report = PollReport(tuple(waiting))
        with self._senders:
            self._senders.start()
            self._fetch([row for row in feeds if row.not_before <= now])
            while self._drain or not self._stopped():
                self._store_answers()
                self._decide()
                if not (self._fetches or self._drain):
                    break
                self._wait()
            self._senders.start()
            if not self._stopped():
                self._note_briefings(self._schedule.send_due())
        self._note_deliveries()
        return self._take_report()

    def run(self, report: Callable[[PollReport], None]) -> None:
        next_tick, reported_error = 0.0, ""
        while not self._stopped():
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + min(self._every, TICK)
                self._is_drain_due = True
                self._attempt(self._fetch_due)
                self._attempt(self._send)
            self._attempt(self._store_answers)
            self._attempt(self._decide)
            self._attempt(self._brief)
            # Feeds are reported together with their stories.
            if self._errors or not (self._drain or self._rounds.holds_items()):
                polled = self._take_report()
                if polled != PollReport(error=reported_error):
                    report(polled)
                reported_error = polled.error
            self._wait()

    @cached_property
    def _poller(self) -> "Poller":
        from firststory.monitor.feeds.fetcher import Fetcher
        from firststory.monitor.feeds.poller import Poller

        return Poller(self._db, self._clock, self._every, self._resources.enter_context(Fetcher(self._deadline)))

    def _stopped(self) -> bool:
        return self._stop.is_set() or self._closing.is_set()

    def _wait(self) -> None:
        self._wake.wait(min(self._every, _STEP))
        self._wake.clear()

    def _attempt(self, stage: Callable[[], bool]) -> None:
        """A stage that fails is paused for a while, and the others go on. Its error is reported until it succeeds."""
        if stage not in self._errors or time.monotonic() >= self._errors[stage][1]:
            try:
                if stage():
                    self._errors.pop(stage, None)
            except FirstStoryError as error:
                self._errors[stage] = error.message, time.monotonic() + min(self._every, AFTER_AN_ERROR)

    def _fetch_due(self) -> bool:
        now = self._clock()
        self._fetch([row for row in to_poll(self._db, now) if row.due <= now and row.id not in self._fetches])
        return True

    def _fetch(self, feeds: Sequence[FeedRow]) -> None:
        for feed in feeds:
            self._fetches[feed.id] = feed, (future := self._poller.start(feed))
            future.add_done_callback(self._note_answer)
        self._rounds.start(feeds, time.monotonic())

    def _note_answer(self, _: object) -> None:
        """Only the last answer wakes the loop. The others wait for its next step, and share one commit."""
        if all(future.done() for _, future in reversed([*self._fetches.values()])):
            self._wake.set()

    def _store_answers(self) -> bool:
        """An answer that cannot be stored yet is kept for the next call."""
        answered = [one for one in self._fetches.values() if one[1].done()]
        if not answered:
            return False
        with self._db.writing():
            stored = [(feed, self._poller.store(feed, future.result())) for feed, future in answered]
        for feed, polled in stored:
            if polled:
                self._report = replace(self._report, feeds=(*self._report.feeds, polled))
                self._is_drain_due |= polled.items > 0 and not self._rounds.holds_items()  # to load the detector
            del self._fetches[feed.id]
            self._rounds.answered(feed.id, polled.items if polled else 0, time.monotonic())
        return True

    def _decide(self) -> bool:
        if self._rounds.release(time.monotonic()) and (last := inbox.last_id(self._db)) > self._released:
            self._released, self._is_drain_due = last, True
        if finished := self._drain if self._drain and self._drain.done() else None:
            self._drain = None
            (ingested, set_aside), report = finished.result(), self._report
            self._report = replace(report, ingested=report.ingested + ingested, set_aside=report.set_aside + set_aside)
        if self._is_drain_due and not (self._drain or self._stopped()):
            self._is_drain_due = False
            self._drain = self._decider.submit(self._drain_inbox, self._released, self._rounds.holds_items())
            self._drain.add_done_callback(lambda _: self._wake.set())
        return finished is not None

    def _drain_inbox(self, last: int, expects_more: bool) -> InboxResult:
        if expects_more:
            self._writer().load()  # while the items wait for slower feeds
        drained = drain_inbox(self._db, self._writer, last, self._clock, self._stopped, self._senders.start)
        if not self._stopped():
            self._on_idle()
        return drained

    def _send(self) -> bool:
        self._note_deliveries()
        self._senders.start()
        if not (self._briefing or self._briefing_deadline) and self._schedule.is_due():
            self._briefing_deadline = time.monotonic() + BRIEFING_WAIT
        return True

    def _brief(self) -> bool:
        """After the news is in, so that a computer which slept through the night does not send an empty briefing."""
        if finished := self._briefing if self._briefing and self._briefing.done() else None:
            self._briefing = None
            self._note_briefings(finished.result())
        is_busy = self._fetches or self._drain or self._rounds.holds_items()
        if self._briefing_deadline and not (is_busy and time.monotonic() < self._briefing_deadline):
            self._briefing, self._briefing_deadline = self._briefer.submit(self._schedule.send_due), None
        return finished is not None

    def _note_briefings(self, sent: Delivered) -> None:
        self._report = replace(self._report, briefings=sent.accepted, briefing_errors=sent.errors)

    def _note_deliveries(self) -> None:
        sent, report = self._senders.collect(), self._report
        self._report = replace(
            report, undelivered=report.undelivered + sent.errors, rejected=report.rejected + sent.rejected
        )

    def _take_report(self) -> PollReport:
        report, self._report = self._report, PollReport()
        error = next((error for error, _ in self._errors.values()), "")
        return replace(report, feeds=recounted(self._db, report.feeds), error=error)
