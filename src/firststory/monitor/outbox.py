"""Delivers queued alerts, at least once each."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from firststory.errors import BusyError
from firststory.monitor.notifying import Sender, message
from firststory.store import watches
from firststory.store.database import Database

FIRST_RETRY, LONGEST_RETRY = 30.0, 3600.0


class Delivered(NamedTuple):
    accepted: int
    errors: tuple[str, ...] = ()


def deliver(db: Database, clock: Callable[[], float], stopped: Callable[[], bool] = lambda: False) -> Delivered:
    """Try what is due, all addresses at once. Senders take turns, so that no two send the same alert."""
    results: list[Delivered] = []
    if watches.deliveries(db, clock()):
        # Whatever a sender with a long queue leaves is due for the next one.
        with suppress(BusyError), db.locked("sender"), ThreadPoolExecutor(8) as senders:
            queues = watches.deliveries(db, clock())
            results += senders.map(lambda target: _send_all(db, target, queues[target], clock, stopped), queues)
    return Delivered(sum(one.accepted for one in results), tuple(error for one in results for error in one.errors))


def _send_all(
    db: Database, target: str, queue: list[int], clock: Callable[[], float], stopped: Callable[[], bool]
) -> Delivered:
    sender, accepted = Sender(target), 0
    for at, alert in enumerate(queue):
        if stopped():
            break
        if not (found := watches.alerts_by_id(db, [alert])):  # its watch was removed meanwhile
            continue
        error = sender.send(*message(found[0]))
        with db.writing():
            if error:
                wait = min(FIRST_RETRY * 2 ** min(watches.count_attempt(db, alert, target) - 1, 20), LONGEST_RETRY)
                watches.postpone(db, [alert], target, clock() + wait, error)
                # An address that is down would make each of the rest wait for a timeout.
                watches.postpone(db, queue[at + 1 :], target, clock() + FIRST_RETRY, error)
                return Delivered(accepted, (error,))
            watches.delivered(db, alert, target)
        accepted += 1
    return Delivered(accepted)
