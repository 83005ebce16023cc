"""Delivers queued alerts, at least once each. Every address has a thread, a lock and a back-off of its own."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from hashlib import blake2b
from math import inf
from queue import SimpleQueue
from typing import NamedTuple, Self

from firststory.core.errors import BusyError
from firststory.monitor.alerts import timing, watch_rules
from firststory.monitor.alerts.sender import Failure, Fault, Sender
from firststory.monitor.ingest.calendar import back_off, is_waiting
from firststory.store import watches
from firststory.store.database import Database
from firststory.store.records import Alert
from firststory.store.watches import Delivery

FIRST_RETRY, LONGEST_RETRY = 30.0, 3600.0
MOST_REJECTIONS, MOST_OVERTAKEN = 3, 5
"""An alert is given up when it was rejected this often, or failed this often while the address took others."""
AT_ONCE = 64
MOST_BUNDLED = 500
_DOWN = 10
_BLAME = {Fault.MESSAGE: 1, Fault.UNCLEAR: 5, Fault.ADDRESS: _DOWN}
"""Points against an address for each failed alert, until it accepts one. At `_DOWN` points it counts as down."""


class Delivered(NamedTuple):
    accepted: int = 0
    """Messages, each of which may be a bundle of alerts."""
    errors: tuple[str, ...] = ()
    """The errors of alerts that will be tried again."""
    rejected: tuple[str, ...] = ()
    """The errors of alerts that were given up."""


class Senders:
    """Sends in the background. Leaving the `with` block waits until all that is due has been tried."""

    def __init__(self, db: Database, clock: Callable[[], float], stopped: Callable[[], bool] = lambda: False) -> None:
        self._db, self._clock, self._stopped = db, clock, stopped
        self._threads: dict[str, threading.Thread] = {}
        self._starting, self._slots = threading.Lock(), threading.Semaphore(AT_ONCE)
        self._results: SimpleQueue[Delivered | Exception] = SimpleQueue()
        self._is_abandoned = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            if not isinstance(error, KeyboardInterrupt):
                self._join()
        finally:
            self._is_abandoned = True
            self._join()

    def start(self) -> None:
        """Start on each address that has an alert due. Any thread may call it."""
        targets = watches.waiting_targets(self._db)
        held = self._held() if targets else {}
        for target in targets:
            if self._due(target, held):
                with self._starting:
                    if target not in self._threads:
                        self._threads[target] = threading.Thread(target=self._work, args=[target], name="sender")
                        self._threads[target].start()

    def collect(self) -> Delivered:
        """What has happened since the last call. An error that stopped a sender is raised here."""
        accepted, errors, rejected = 0, list[str](), list[str]()
        while not self._results.empty():
            if isinstance(result := self._results.get(), Exception):
                raise result
            accepted += result.accepted
            errors += result.errors
            rejected += result.rejected
        return Delivered(accepted, tuple(dict.fromkeys(errors)), tuple(rejected))

    def _join(self) -> None:
        with self._starting:
            threads = list(self._threads.values())
        for thread in threads:
            thread.join()

    def _held(self) -> dict[int, tuple[float, float]]:
        rules = {watch: watch_rules.decoded(rule) for watch, rule in watches.timed_rules(self._db)}
        return timing.held(rules, self._clock(), self._db.zone())

    def _with_bundle(self, alert: int, target: str) -> list[Alert]:
        """The alert, and any that go out with it. Nothing if its watch was removed meanwhile."""
        db = self._db
        with db.reading():
            if not (found := watches.alerts_by_id(db, [alert])):
                return []
            rule = watch_rules.rule_of(db, found[0].watch)
            until = timing.bundled_until(rule, self._clock(), db.zone())
            if until == -inf and alert > rule.bundled_to:
                return found
            ids = watches.bundle(db, target, found[0].watch, until, rule.bundled_to)
            others = [other for other in ids if other != alert][: MOST_BUNDLED - 1]
            return watches.alerts_by_id(db, [alert, *others]) if alert in ids else found

    def _due(self, target: str, held: Mapping[int, tuple[float, float]] | None = None) -> int | None:
        if self._is_abandoned or self._stopped():
            return None
        return next_alert(watches.queue(self._db, target, self._held() if held is None else held), self._clock())

    def _work(self, target: str) -> None:
        try:
            with self._slots:
                while self._send_queue(target):
                    # Look again: others that found this thread or its lock busy rely on it to send their alerts.
                    with self._starting:
                        if not self._due(target):
                            del self._threads[target]
                            return
        except Exception as error:
            self._results.put(error)
        with self._starting:
            del self._threads[target]

    def _send_queue(self, target: str) -> bool:
        """False if another program is sending to the address."""
        db, name = self._db, f"sender-{blake2b(target.encode(), digest_size=4).hexdigest()}"
        with ExitStack() as stack:
            try:
                stack.enter_context(db.locked(name, wait=False))
            except BusyError:
                return False
            sender = Sender(target)
            while alert := self._due(target):
                found = self._with_bundle(alert, target)
                failure, ids = sender.send_alerts(found) if found else None, [one.id for one in found] or [alert]
                with db.writing():
                    if failure:
                        result = self._note_failure(alert, ids, target, failure)
                    else:
                        watches.delivered(db, ids, target)
                        result = Delivered(min(len(found), 1))
                self._results.put(result)
        return True

    def _note_failure(self, alert: int, bundled: Sequence[int], target: str, failure: Failure) -> Delivered:
        queue = watches.queue(self._db, target, including=alert)
        if not (own := next((one for one in queue if one.alert == alert), None)):
            return Delivered()
        # An alert that has failed before while others got through says little about the address.
        blame = _BLAME[Fault.MESSAGE if own.overtaken and failure.fault is Fault.UNCLEAR else failure.fault]
        is_down = blame + sum(one.blame for one in queue if one.alert not in bundled) >= _DOWN
        if failure.fault is Fault.MESSAGE:
            is_rejected = own.rejections + 1 >= MOST_REJECTIONS
        else:
            is_rejected = failure.fault is Fault.UNCLEAR and own.overtaken >= MOST_OVERTAKEN and not is_down
        failed = own._replace(
            attempts=own.attempts + 1,
            tried=self._clock(),
            blame=blame,
            outages=max(one.outages for one in queue) + 1 if is_down else 0,
            rejections=own.rejections + (failure.fault is Fault.MESSAGE),
            given_up=is_rejected,
        )
        watches.failed(self._db, target, failed, failure.error, bundled)
        if is_rejected:
            more = f" and the {len(bundled) - 1} bundled with it" if len(bundled) > 1 else ""
            return Delivered(rejected=(f"alert {alert}{more}: {failure.error}",))
        return Delivered(errors=(failure.error,))


def next_alert(queue: Sequence[Delivery], now: float) -> int | None:
    """The oldest that is due. An address that is down gets one try after each back-off, however long its queue."""
    down = max(queue, key=lambda one: one.outages, default=None)
    if down is None or backs_off(down.tried, down.outages, now):
        return None
    due = [one for one in queue if not (one.given_up or backs_off(one.tried, one.attempts, now))]
    if down.outages and down.outages % 2 == 0:  # every other try, in case only the oldest alerts are at fault
        due.sort(key=lambda one: (one.attempts, -one.alert))
    return due[0].alert if due else None


def backs_off(tried: float | None, failures: int, now: float) -> bool:
    if tried is None or not failures:
        return False
    return is_waiting(tried, tried + back_off(FIRST_RETRY, LONGEST_RETRY, failures), now)
