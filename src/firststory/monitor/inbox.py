"""Decides the items that the poller has fetched."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from firststory.monitor.identity import Arrival
from firststory.monitor.ingesting import Ingested, Tally
from firststory.monitor.timing import Run
from firststory.store import feeds
from firststory.store.database import Database

if TYPE_CHECKING:
    from firststory.monitor.intake import Intake


def drain_inbox(db: Database, intake: Callable[[], "Intake"], stopped: Callable[[], bool]) -> Ingested:
    """`intake` is not called, and so no detector is loaded, if nothing is waiting."""
    tally = Tally(Run())
    while not stopped() and (waiting := feeds.inbox(db, 256)):
        arrivals = [msgspec.json.decode(item, type=Arrival) for _, item in waiting]
        remove = partial(feeds.remove_from_inbox, db, [row for row, _ in waiting])
        tally.add(intake().admit(intake().prepare(arrivals), tally.run, remove))
    return tally.total(db)
