"""The times in which news may have been missed, so that silence is not taken for a quiet day."""

from dataclasses import dataclass
from datetime import datetime

from firststory.core.wording import clock_time, counted, shortened
from firststory.monitor.feeds import addresses
from firststory.monitor.feeds.subscriptions import EVERY, subscribed
from firststory.monitor.ingest.calendar import is_ahead
from firststory.store import feeds
from firststory.store.database import Database
from firststory.store.feeds import FeedRow, Missed
from firststory.store.records import Plain, moment

FAILING, OUTAGE, POLLING_STOPPED, TURNED_OVER = "failing", "outage", "not polled", "turned over"
SET_ASIDE = "set aside"
_WORDINGS = {
    FAILING: "failing",
    OUTAGE: "failed",
    POLLING_STOPPED: "not polled",
    TURNED_OVER: "replaced all items between two polls",
    SET_ASIDE: "had items that could not be decided",
}
_NAMED_FEEDS = 3


@dataclass(frozen=True, slots=True)
class Gap(Plain):
    cause: str
    """failing, outage, not polled, turned over or set aside."""
    since: datetime
    until: datetime
    feeds: tuple[int, ...]
    text: str


def cause_of_gap(feed: FeedRow, now: float, every: float, turned_over: bool) -> str:
    """Why items may have been missed between a feed's last answer and this one. Empty if none can have been."""
    if feed.failures and (feed.failures > 1 or turned_over):
        return OUTAGE
    if now > _late_after(feed, every):
        return POLLING_STOPPED
    return TURNED_OVER if turned_over else ""


def gaps_in(db: Database, since: float, until: float, now: float) -> tuple[Gap, ...]:
    """One for each cause, however often it occurred."""
    rows = {row.id: row for row in subscribed(db, now)}
    missed = [one for one in feeds.gaps(db, since, until) if not is_ahead(one.until, now)]
    for row in rows.values():
        if row.failures:
            missed.append(Missed(row.id, row.succeeded or row.added, now, FAILING))
        elif row.tried is None or now > _late_after(row, EVERY):
            missed.append(Missed(row.id, row.tried or row.added, now, POLLING_STOPPED))
    missed = sorted((one for one in missed if one.feed in rows and one.since <= until), key=lambda one: one.since)
    by_cause = ([one for one in missed if one.cause == cause] for cause in _WORDINGS)
    return tuple(_gap(spans, rows, now) for spans in by_cause if spans)


def _late_after(feed: FeedRow, every: float) -> float:
    """If the feed has not been tried again by this time, polling must have stopped."""
    return max(feed.due, feed.added) + max(2 * every, 3600.0)


def _gap(spans: list[Missed], rows: dict[int, FeedRow], now: float) -> Gap:
    cause, hit = spans[0].cause, sorted({span.feed for span in spans})
    end, times = spans[0].until, 1
    for span in spans[1:]:
        times += span.since >= end
        end = max(end, span.until)
    since, until = moment(spans[0].since), moment(end)
    if cause == FAILING or (times == 1 and end == now):
        when = f"since {clock_time(since)}"
    elif since == until:
        when = f"at {clock_time(since)}"
    elif times > 1:
        when = f"on {times:,} occasions from {clock_time(since)} to {clock_time(until)}"
    else:
        when = f"from {clock_time(since)} to {clock_time(until)}"
    names = ", ".join(_named(rows[feed], cause) for feed in hit[:_NAMED_FEEDS])
    more = f" and {len(hit) - _NAMED_FEEDS:,} more" if len(hit) > _NAMED_FEEDS else ""
    text = f"{len(hit):,} of {counted(len(rows), 'feed')} {_WORDINGS[cause]} {when}: {names}{more}."
    return Gap(cause, since, until, tuple(hit), text)


def _named(feed: FeedRow, cause: str) -> str:
    """A digest may be shared, and any part of an address but its host may be a secret."""
    name = shortened(feed.title) or addresses.host(feed.url)
    return addresses.hosts_only(f"{name} ({feed.error})" if cause == FAILING else name, feed.url, feed.moved)
