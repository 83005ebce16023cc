"""The times in which news may have been missed, so that silence is not taken for a quiet day."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from math import inf

from firststory.core.wording import clock_time, counted, shortened
from firststory.monitor.feeds import addresses
from firststory.monitor.feeds.health import to_poll
from firststory.monitor.feeds.listings import Entry
from firststory.monitor.feeds.subscriptions import EVERY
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
_FULL_FEED = 10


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
    rows = {row.id: row for row in to_poll(db, now)}
    missed = [one for one in feeds.gaps(db, since, until) if not is_ahead(one.until, now)]
    for row in rows.values():
        if row.failures:
            missed.append(Missed(row.id, row.succeeded or row.added, now, FAILING))
        elif row.tried is None or now > _late_after(row, EVERY):
            missed.append(Missed(row.id, row.tried or row.added, now, POLLING_STOPPED))
    missed = sorted((one for one in missed if one.feed in rows and one.since <= until), key=lambda one: one.since)
    by_cause = ([one for one in missed if one.cause == cause] for cause in _WORDINGS)
    return tuple(_gap(spans, rows, now, db.zone()) for spans in by_cause if spans)


def _late_after(feed: FeedRow, every: float) -> float:
    """If the feed has not been tried again by this time, polling must have stopped."""
    return max(feed.due, feed.added) + max(2 * every, 3600.0)


def _gap(spans: list[Missed], rows: dict[int, FeedRow], now: float, zone: tzinfo) -> Gap:
    cause, hit = spans[0].cause, sorted({span.feed for span in spans})
    end, times = spans[0].until, 1
    for span in spans[1:]:
        times += span.since >= end
        end = max(end, span.until)
    since, until = moment(spans[0].since, zone), moment(end, zone)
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


def has_turned_over(before: Sequence[Entry], after: Sequence[Entry]) -> bool:
    """Whether a feed replaced all but a few pinned items between two polls, so that others may have gone unseen."""
    places = {key: at for at, own in enumerate(_telling(after)) for key in own}
    kept = {at: places[key] for at, own in enumerate(_telling(before)) for key in own if key in places}
    dropped, added = [entry for at, entry in enumerate(before) if at not in kept], len(after) - len(kept)
    if not before:
        return added >= _FULL_FEED
    # A feed that only ever shows its latest item would otherwise report a gap with each.
    if added < 2 or len(dropped) < len(kept):
        return False
    latest_dropped = max((entry.time for entry in dropped if entry.time is not None), default=-inf)

    def is_pinned(old: int, new: int) -> bool:
        # An ordinary item moves down as others come, and leaves before those that are newer.
        kept_its_place = old == new or len(before) - old == len(after) - new
        return kept_its_place or (before[old].time or inf) < latest_dropped

    return all(is_pinned(old, new) for old, new in kept.items())


def _telling(entries: Sequence[Entry]) -> list[list[int]]:
    """The hashes of each item that no other has. An item that has any of them again is the same one."""
    hashes = [{entry.link, entry.headline, entry.text} - {0} for entry in entries]
    counts = Counter(key for own in hashes for key in own)
    return [sorted(key for key in own if counts[key] == 1) for own in hashes]
