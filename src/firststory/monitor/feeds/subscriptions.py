"""Subscriptions and their health."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import tzinfo
from os import PathLike
from pathlib import Path

from firststory.core.errors import Command, NotFoundError, OptionError, Remedy
from firststory.core.records import Records
from firststory.monitor.feeds import addresses, opml
from firststory.monitor.ingest.calendar import DAY, is_ahead
from firststory.monitor.queries.references import each
from firststory.store import feeds
from firststory.store.database import Database
from firststory.store.feeds import FeedRow
from firststory.store.records import Feed, Plain, moment, moment_or_none

EVERY, DEADLINE = 900.0, 20.0
"""The seconds between two polls of a feed, and those that one request may take in all."""
QUIET = 30 * 86400


@dataclass(frozen=True, slots=True)
class Subscribed(Plain):
    """What became of one entry of an OPML file."""

    url: str
    outcome: str
    """added, known or refused."""
    feed: Feed | None = None
    error: str = ""


@dataclass(frozen=True, slots=True)
class Polled(Plain):
    feed: Feed
    outcome: str
    """fetched, unchanged, failed, or waiting as the server asked."""
    items: int = 0
    """New or changed ones."""
    error: str = ""


class Feeds:
    """`monitor.feeds`. A feed is named by its id or its address."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def all(self) -> Records[Feed]:
        zone = self._db.zone()
        return Records(feed_record(row, self._clock(), zone) for row in feeds.subscribed(self._db))

    def get(self, feed: int | str) -> Feed:
        for row in feeds.subscribed(self._db):
            if str(feed).strip() in (str(row.id), row.url, row.url.removeprefix("https://"), addresses.shown(row.url)):
                return feed_record(row, self._clock(), self._db.zone())
        raise NotFoundError(
            f"there is no feed {addresses.shown(str(feed))}.", Remedy("See which there are", Command.LIST_FEEDS)
        )

    def add(self, url: str, *, title: str = "", tags: Iterable[str] | str = (), full_text: bool = False) -> Feed:
        """Subscribe to a feed, from the next poll on. Adding it again updates its title, tags and `full_text`.

        Args:
            url: The address of an RSS, Atom or JSON feed.
            title: A name for it, in place of its own.
            tags: Labels to filter its stories by.
            full_text: Also fetch the article behind each new item.
        """
        with self._db.writing():
            return self._subscribe(opml.Entry(addresses.feed_url(url), title, each(tags)), full_text)[0]

    def remove(self, feed: int | str) -> Feed:
        """Its stories stay. Its items that are still undecided, or were set aside, go."""
        with self._db.writing():
            removed = self.get(feed)
            feeds.remove(self._db, removed.id)
        return removed

    def import_opml(self, document: bytes | str | PathLike[str]) -> Records[Subscribed]:
        """Add the feeds of an OPML document or file, with their folders as tags."""
        if isinstance(document, bytes):
            entries = opml.read(document, "the file")
        else:
            with Path(document).open("rb") as file:
                entries = opml.read(file.read(opml.MOST_BYTES + 1), str(document))
        report: Records[Subscribed] = Records()
        with self._db.writing():
            exported = {addresses.shown(row.url): row.url for row in feeds.subscribed(self._db)}
            for entry in entries:
                try:
                    url = exported.get(entry.url) or addresses.feed_url(entry.url)
                    feed, added = self._subscribe(entry._replace(url=url), False)
                    report.append(Subscribed(feed.url, "added" if added else "known", feed))
                except OptionError as error:
                    report.append(Subscribed(addresses.shown(entry.url), "refused", error=error.message))
        return report

    def export_opml(self, *, secrets: bool = False) -> str:
        """Passwords and keys in addresses are hidden unless `secrets` is set."""
        return opml.write(
            opml.Entry(row.url if secrets else addresses.shown(row.url), row.title, row.tags, row.link)
            for row in feeds.subscribed(self._db)
        )

    def _subscribe(self, entry: opml.Entry, full_text: bool) -> tuple[Feed, bool]:
        known = feeds.with_url(self._db, entry.url)
        row = known or feeds.add(self._db, entry.url, self._clock())
        tags = [*row.tags, *(" ".join(tag.split()) for tag in entry.tags if tag.strip())]
        title = " ".join(entry.title.split()) or row.title
        row = row._replace(title=title, tags=list(dict.fromkeys(tags)), full_text=full_text or row.full_text)
        feeds.update(self._db, row.id, title=row.title, tags=row.tags, full_text=row.full_text)
        return feed_record(row, self._clock(), self._db.zone()), known is None


def subscribed(db: Database, now: float) -> list[FeedRow]:
    return [_corrected(row, now) for row in feeds.subscribed(db)]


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
        due=moment_or_none(row.due or None, zone),
        link=row.link,
        moved=addresses.shown(row.moved),
        full_text=bool(row.full_text),
        set_aside=row.set_aside,
    )


def _health(row: FeedRow, now: float) -> str:
    if row.failures:
        return "failing"
    if row.tried is None:
        return "new"
    return "quiet" if row.newest is not None and row.newest < now - QUIET else "ok"
