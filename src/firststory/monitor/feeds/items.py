"""From a fetched document to its items, as arrivals."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from firststory.core.errors import FirstStoryError
from firststory.core.story import Story
from firststory.files import Feed, parse_feed
from firststory.monitor.feeds.fetcher import Failed
from firststory.monitor.feeds.listings import Entry, entry_of, overlap
from firststory.monitor.ingest.calendar import DAY, plausible_time
from firststory.monitor.ingest.documents import Documents
from firststory.monitor.ingest.identity import Arrival
from firststory.store.feeds import FeedRow

STALE_DAYS = 7
"""An item that is this many days older than the feed's newest comes from its archive, and is not news."""


class Items(NamedTuple):
    document: Feed
    stories: list[Story]
    """Those that were read and have words. Oldest first, as far as the document's order tells."""
    listing: list[Entry]
    """Of all its items, in the same order."""


def parse(body: bytes, url: str, content_type: str, known: Container[int] = ()) -> Feed | Failed:
    if not body.strip():
        return Failed("its server sent nothing")
    base = url.partition("?")[0]  # its query may hold a key, which must reach no link and no message
    try:
        return parse_feed(body, url=base, content_type=content_type, known=known)
    except FirstStoryError as error:
        return Failed(error.message.replace(base, "it", 1).rstrip("."))
    except Exception as error:  # whatever a stranger's document does to the parser, the other feeds must go on
        return Failed(f"it could not be parsed ({type(error).__name__})")


def read(body: bytes, url: str, content_type: str, before: Sequence[Entry]) -> Items | Failed:
    """Only the items that were not there `before` are read."""
    known = {entry.key: entry for entry in before}
    if isinstance(document := parse(body, url, content_type, known), Failed):
        return document
    unknown = zip((key for key in document.keys if key not in known), document.stories, strict=True)
    stories = [(key, story) for key, story in unknown if story.title or story.text][::-1]
    entries = {key: entry_of(key, story) for key, story in stories}
    # Only their words tell whether items with one link are the same.
    if overlap(entries.values(), (known[key] for key in document.keys if key in known)):
        return read(body, url, content_type, ())
    entries |= known
    listing = [entries[key] for key in reversed(document.keys) if key in entries]
    return Items(document, [story for _, story in stories], listing)


def newest_date(listing: Iterable[Entry], now: float) -> float | None:
    return max(filter(None, (plausible_time(entry.time, now) for entry in listing)), default=None)


def arrivals_of(feed: FeedRow, stories: Sequence[Story], newest: float | None, now: float) -> list[Arrival]:
    """`newest` is the latest date in their document."""
    # In a feed that stopped long ago, or is played back, an undated item is as old as the others.
    assumed = newest if newest is not None and newest < now - DAY else None

    def is_stale(story: Story) -> bool:
        dated = plausible_time(Arrival(story).claimed, now)
        return dated is not None and feed.newest is not None and dated < feed.newest - STALE_DAYS * DAY

    return [
        Arrival(
            story,
            arrived=now,
            assumed=assumed,
            feed=feed.id,
            backlog=feed.succeeded is None or is_stale(story),
            **shared,
        )
        for story, shared in zip(stories, Documents().shared(stories), strict=True)
    ]
