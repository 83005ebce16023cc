"""Stories that have a day but no time. They come as midnight UTC, and are stored at midnight in the store's zone.

So every list, filter and report has them on their own day. `time - shift` is the time that the detector saw.
"""

from datetime import tzinfo

from firststory.store import search, stories
from firststory.store.database import Database, chunks
from firststory.store.events import derivation
from firststory.store.records import moment, seconds_of

_DAY = 86400


def shift(time: float, offset: float, arrived: float | None, zone: tzinfo) -> int:
    """The seconds by which a story's time is moved. `offset` is the one that it came with."""
    if offset or time % _DAY:
        return 0
    midnight = seconds_of(moment(time).replace(tzinfo=None), zone)
    # One that came before that day began here is taken at its word.
    return 0 if arrived is not None and arrived < midnight else round(midnight - time)


def set_zone(db: Database, name: str) -> None:
    with db.writing():
        db.set("time zone", name)
        zone = db.zone()
        sql = f"SELECT number, shift, time - shift, zone, arrived FROM stories WHERE (time - shift) % {_DAY} = 0"
        moved = {
            number: after
            for number, before, time, offset, arrived in db.rows(sql)
            if (after := shift(time, offset, arrived, zone)) != before
        }
        for some in chunks(list(moved)):
            search.remove(db, some)
            for number in some:
                db.run(
                    "UPDATE stories SET time = time - shift + ?1, shift = ?1 WHERE number = ?2", moved[number], number
                )
            search.add_stored(db, some)
        derivation.refresh(db, set(stories.events_of(db, list(moved)).values()))
