"""Decides the items that the poller has fetched. One that cannot be decided is set aside, and the others go on."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from firststory.core.errors import StoreError
from firststory.core.story import Story
from firststory.core.wording import one_line
from firststory.monitor.feeds.gaps import SET_ASIDE
from firststory.monitor.ingest.calendar import Run
from firststory.monitor.ingest.identity import Arrival
from firststory.monitor.ingest.inputs import Ingested, Tally
from firststory.store import feeds, inbox
from firststory.store.database import Database
from firststory.store.feeds import Missed
from firststory.store.records import Plain

if TYPE_CHECKING:
    from firststory.monitor.ingest.writer import Writer

BATCH = 256
MOST_ATTEMPTS = 4
"""An item that was being decided this often when the program died is taken to be the cause."""
_HARMLESS = Arrival(Story(title="The council of Leeds met on Monday"))


@dataclass(frozen=True, slots=True)
class SetAside(Plain):
    """An item that could not be decided. It is kept until it is retried or its feed is removed."""

    feed: int
    title: str
    error: str


class Drained(NamedTuple):
    ingested: Ingested
    set_aside: tuple[SetAside, ...]


def drain_inbox(
    db: Database,
    intake: Callable[[], "Writer"],
    last: int,
    clock: Callable[[], float],
    stopped: Callable[[], bool],
    alerted: Callable[[], None],
) -> Drained:
    """Decide the rows up to the id `last`, in order of time. No detector is loaded if there are none.

    `alerted` is called after each batch, once there has been an alert.
    """
    tally, set_aside = Tally(Run()), []
    while not stopped() and (waiting := inbox.waiting(db, last, BATCH)):
        intake().load()
        first, attempts = waiting[0]
        if attempts:
            intake().prepare([_HARMLESS])  # if even this fails, no item is to blame
        # Items of a batch that has failed go one at a time.
        ids = [first] if attempts else [row for row, tried in waiting if not tried]
        if attempts >= MOST_ATTEMPTS:
            error = f"the program was killed {attempts} times while deciding it"
        elif not (error := _decide(db, intake(), ids, tally)):
            if tally.alerts:
                alerted()
            continue
        if attempts:
            with db.writing():
                for feed, title in inbox.set_aside(db, first, error):
                    feeds.add_gap(db, Missed(feed, clock(), clock(), SET_ASIDE))
                    set_aside.append(SetAside(feed, one_line(title), error))
    return Drained(tally.total(db), tuple(set_aside))


def _decide(db: Database, intake: "Writer", ids: list[int], tally: Tally) -> str:
    """What went wrong with the items, or nothing."""
    inbox.count_attempts(db, ids, 1)  # beforehand, since running out of memory may end the process
    try:
        arrivals = [msgspec.json.decode(item, type=Arrival) for item in inbox.items(db, ids)]
        tally.add(intake.admit(intake.prepare(arrivals), tally.run, partial(inbox.remove, db, ids)))
    except StoreError:
        with suppress(StoreError):
            inbox.count_attempts(db, ids, -1)
        raise
    except Exception as error:
        if not inbox.has(db, ids[0]):  # it came after the commit
            raise
        if isinstance(error, MemoryError):
            return "there was not enough memory"
        return f"{type(error).__name__}: {one_line(str(error))[:200]}"
    return ""
