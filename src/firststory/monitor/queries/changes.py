"""The periods that a digest or the front page covers."""

from firststory.monitor.ingest.calendar import DAY, is_ahead
from firststory.store import periods, stories
from firststory.store.database import Database
from firststory.store.periods import Period
from firststory.store.search import Selection


def unread(db: Database, now: float) -> Period:
    """The period since `mark_read`, or the store's last day if nothing has been read."""
    if mark := db.setting("read"):
        if is_ahead(mark["time"], now):
            return last_days(db, 1, now)._replace(until=now, cursor=mark["cursor"])
        return Period(mark["time"], now, mark["cursor"])
    return last_days(db, 1, now)


def last_days(db: Database, days: float, now: float) -> Period:
    return Period(latest_time(db, now) - days * DAY, Selection().until)


def latest_time(db: Database, now: float) -> float:
    """The time of the last story, or now if there is none or that time is still to come."""
    return min(stories.latest_time(db) or now, now)


def span(db: Database, period: Period, now: float) -> tuple[float, float]:
    """The times to show for a period. They are those of its news, and not of when a file of it was ingested."""
    since, until = period.since, min(period.until, now)
    if extent := periods.arrival_times(db, period) if period.cursor is not None else None:
        return min(since, extent[0]), extent[1]
    if period.cursor is None and (extent := periods.extent(db, Selection(since=since, until=period.until))):
        return extent[0] if since == Selection().since else since, extent[1] if until == now else until
    return (since if Selection().since < since < until else until), until
