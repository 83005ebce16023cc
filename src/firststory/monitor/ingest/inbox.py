"""Decides the items that the poller has fetched. One that cannot be decided is set aside, and the others go on."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from firststory.core.errors import StoreError
from firststory.core.story import Story
from firststory.core.wording import one_line
from firststory.monitor.feeds.gaps import SET_ASIDE
from firststory.monitor.ingest.calendar import Run
from firststory.monitor.ingest.identity import Arrival
from firststory.monitor.ingest.results import Ingested
from firststory.store import feeds, inbox
from firststory.store.database import Database
from firststory.store.feeds import Missed
from firststory.store.records import Plain

if TYPE_CHECKING:
    from firststory.monitor.ingest.writer import Writer, Written

BATCHES = (2048, 32, 1, 1)
"""How many items are decided together at each attempt, so that failures narrow down to one item."""
MOST_ATTEMPTS = len(BATCHES)
"""If the program has died this many times while deciding an item, the item is taken to be the cause."""
_HARMLESS = Arrival(Story(title="The council of Leeds met on Monday"))


@dataclass(frozen=True, slots=True)
class SetAside(Plain):
    """An item that could not be decided. It is kept until it is retried or its feed is removed."""

    feed: int
    title: str
    error: str


class InboxResult(NamedTuple):
    ingested: Ingested
    set_aside: tuple[SetAside, ...]


def drain_inbox(
    db: Database,
    writer: Callable[[], "Writer"],
    last: int,
    clock: Callable[[], float],
    stopped: Callable[[], bool],
    alerted: Callable[[], None],
) -> InboxResult:
    """Decide the rows up to the id `last`, in order of time. No detector is loaded if there are none.

    `alerted` is called after each batch, once there has been an alert.
    """
    run, total, set_aside = Run(), Ingested(), []
    while not stopped() and (waiting := inbox.waiting(db, last, BATCHES[0])):
        writer().load()
        first, attempts = waiting[0]
        if attempts:
            writer().prepare([_HARMLESS])  # if even this fails, no item is to blame
        ids = [row for row, tried in waiting if tried == attempts][: BATCHES[min(attempts, MOST_ATTEMPTS - 1)]]
        if attempts >= MOST_ATTEMPTS:
            error = f"the program was killed {attempts} times while deciding it"
        elif isinstance(result := _decide(db, writer(), ids, run), str):
            error = result
        else:
            run, total = result.plan.run, total + result.counts
            if total.alerts:
                alerted()
            continue
        if attempts and len(ids) == 1:
            with db.writing():
                for feed, title in inbox.set_aside(db, first, error):
                    feeds.add_gap(db, Missed(feed, clock(), clock(), SET_ASIDE))
                    set_aside.append(SetAside(feed, one_line(title), error))
    return InboxResult(total, tuple(set_aside))


def _decide(db: Database, writer: "Writer", ids: list[int], run: Run) -> "Written | str":
    """What was written, or else what went wrong with the items."""
    inbox.count_attempts(db, ids, 1)  # beforehand, since running out of memory may end the process
    try:
        arrivals = [msgspec.json.decode(item, type=Arrival) for item in inbox.items(db, ids)]
        return writer.write(writer.prepare(arrivals), run, lambda _: inbox.remove(db, ids))
    except StoreError:
        with suppress(StoreError):
            inbox.count_attempts(db, ids, -1)
        raise
    except Exception as error:
        if not inbox.has(db, ids[0]):  # the error came after the commit
            raise
        if isinstance(error, MemoryError):
            return "there was not enough memory"
        return f"{type(error).__name__}: {one_line(str(error))[:200]}"
