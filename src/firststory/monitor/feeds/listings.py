"""What a feed showed at its last poll. An item that is there again, byte for byte, is not read again."""

from collections.abc import Collection, Iterable
from zlib import crc32

import msgspec

from firststory.core.links import canonical_url
from firststory.core.story import Story
from firststory.monitor.ingest.identity import Arrival
from firststory.store import feeds
from firststory.store.database import Database


class Entry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """An item's key, hashes of its fields with 0 for an empty one, and the time that it claims."""

    key: int
    id: int
    link: int
    headline: int
    text: int
    time: float | None


def entry_of(key: int, story: Story) -> Entry:
    parts = str(story.id or ""), canonical_url(story.url), story.headline, story.text
    id, link, headline, text = (crc32(part.encode()) for part in parts)
    return Entry(key, id, link, headline, text, Arrival(story).claimed)


def last_listing(db: Database, feed: int) -> list[Entry] | None:
    """Oldest first. None before the first poll."""
    stored = feeds.listing(db, feed)
    return msgspec.json.decode(stored, type=list[Entry]) if stored else None


def overlap(ours: Collection[Entry], theirs: Iterable[Entry]) -> bool:
    """Whether items of both have one id, link or headline."""
    names = {name for entry in ours for name in (entry.id, entry.link, entry.headline)} - {0}
    return any(not names.isdisjoint((entry.id, entry.link, entry.headline)) for entry in theirs)
