"""Delivers queued alerts, at least once each."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from firststory.monitor.notifying import Sender, message
from firststory.store import watches
from firststory.store.database import Database

FIRST_RETRY, LONGEST_RETRY = 30.0, 3600.0
LEASE = 120.0
"""How long an alert that is being sent is left to its sender, who may have died."""


class Delivered(NamedTuple):
    accepted: int
    errors: tuple[str, ...] = ()


def deliver(db: Database, clock: Callable[[], float], stopped: Callable[[], bool] = lambda: False) -> Delivered:
    """Try what is due, all addresses at once."""
    queues = defaultdict(list)
    for alert, target, attempts in watches.deliveries(db, clock()):
        queues[target].append((alert, attempts))

    def send_all(target: str) -> Delivered:
        sender, accepted = Sender(target), 0
        for at, (alert, attempts) in enumerate(queues[target]):
            if stopped():
                break
            with db.writing():
                claimed = watches.claim(db, alert, target, clock(), clock() + LEASE)
            if not claimed or not (found := watches.alerts_by_id(db, [alert])):
                continue
            error = sender.send(*message(found[0]))
            with db.writing():
                if error:
                    wait = min(FIRST_RETRY * 2 ** min(attempts, 20), LONGEST_RETRY)
                    watches.failed(db, alert, target, clock() + wait, error)
                    # An address that is down would make each of the rest wait for a timeout.
                    rest = [later for later, _ in queues[target][at + 1 :]]
                    watches.postpone(db, rest, target, clock(), clock() + FIRST_RETRY, error)
                    return Delivered(accepted, (error,))
                watches.delivered(db, alert, target)
                accepted += 1
        return Delivered(accepted)

    with ThreadPoolExecutor(8) as senders:
        results = list(senders.map(send_all, queues))
    return Delivered(sum(one.accepted for one in results), tuple(error for one in results for error in one.errors))
