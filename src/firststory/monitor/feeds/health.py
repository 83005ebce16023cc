"""The state of feeds: their health, which may be polled, and what a poll did."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import tzinfo

from firststory.core.errors import OptionError, StoreError
from firststory.monitor.feeds import addresses
from firststory.monitor.ingest.calendar import DAY, is_ahead
from firststory.store import feeds
from firststory.store.database import Database
from firststory.store.feeds import FeedRow
from firststory.store.records import Feed, Plain, moment, moment_or_none

QUIET = 30 * 86400


@dataclass(frozen=True, slots=True)
class Polled(Plain):
    feed: Feed
    outcome: str
    """fetched, unchanged, failed, or waiting: no request was sent, as the server asked."""
    items: int = 0
    """New or changed ones."""
    error: str = ""


def to_poll(db: Database, now: float, named: Sequence[Feed] | None = None) -> list[FeedRow]:
    """The named feeds, or else all that are not paused."""
    for feed in named or ():
        if feed.health == "paused":
            raise OptionError(f"feed {feed.id} is paused. Resume it first.")
    rows = [_corrected(row, now) for row in feeds.subscribed(db) if not row.paused]
    return rows if named is None else [row for row in rows if any(row.id == feed.id for feed in named)]


def recounted(db: Database, polled: Iterable[Polled]) -> tuple[Polled, ...]:
    """In order of id, with each feed's counts as they are now that its items have been decided."""
    results = sorted(polled, key=lambda one: one.feed.id)
    with suppress(StoreError):  # the report may be about that very error
        for at, one in enumerate(results):
            if row := feeds.get(db, one.feed.id):
                feed = replace(one.feed, stories=row.stories, set_aside=row.set_aside, undecided=row.undecided)
                results[at] = replace(one, feed=feed)
    return tuple(results)


def _corrected(row: FeedRow, now: float) -> FeedRow:
    """Reset times that lie in the future because the system's clock was put back. The feed is then due."""
    if is_ahead(row.newest, now + DAY):
        row = row._replace(newest=None)
    if is_ahead(row.tried, now):
        row = row._replace(tried=now, succeeded=row.succeeded and min(row.succeeded, now), due=now, not_before=0)
    return row._replace(added=now) if is_ahead(row.added, now) else row


def feed_record(row: FeedRow, now: float, zone: tzinfo) -> Feed:
    row = _corrected(row, now)
    return Feed(
        id=row.id,
        url=addresses.shown(row.url),
        title=row.title,
        tags=tuple(row.tags),
        health=_health(row, now),
        error=row.error,
        failures=row.failures,
        stories=row.stories,
        added=moment(row.added, zone),
        tried=moment_or_none(row.tried, zone),
        succeeded=moment_or_none(row.succeeded, zone),
        due=None if row.paused else moment_or_none(row.due or None, zone),
        link=row.link,
        moved=addresses.shown(row.moved),
        full_text=bool(row.full_text),
        set_aside=row.set_aside,
        undecided=row.undecided,
        waiting_until=moment(row.not_before, zone) if row.not_before > now else None,
    )


def _health(row: FeedRow, now: float) -> str:
    if row.paused:
        return "paused"
    if row.failures:
        return "failing"
    if row.tried is None:
        return "new"
    return "quiet" if row.newest is not None and row.newest < now - QUIET else "ok"
