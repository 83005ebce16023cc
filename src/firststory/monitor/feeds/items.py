"""From a fetched document to its items, as arrivals."""

from collections.abc import Iterable, Sequence

from firststory.core.errors import FirstStoryError
from firststory.core.story import Story
from firststory.files import Feed, parse_feed
from firststory.monitor.feeds.fetcher import Failed
from firststory.monitor.ingest.calendar import DAY, plausible_time
from firststory.monitor.ingest.documents import Documents
from firststory.monitor.ingest.identity import Arrival
from firststory.store.feeds import FeedRow

STALE_DAYS = 7
"""An item that is this many days older than the feed's newest comes from its archive, and is not news."""


def parse(body: bytes, url: str, content_type: str) -> Feed | Failed:
    if not body.strip():
        return Failed("its server sent nothing")
    base = url.partition("?")[0]  # its query may hold a key, which must reach no link and no message
    try:
        return parse_feed(body, url=base, content_type=content_type)
    except FirstStoryError as error:
        return Failed(error.message.replace(base, "it", 1).rstrip("."))
    except Exception as error:  # whatever a stranger's document does to the parser, the other feeds must go on
        return Failed(f"it could not be parsed ({type(error).__name__})")


def newest_date(stories: Iterable[Story], now: float) -> float | None:
    return max(filter(None, (plausible_time(Arrival(story).claimed, now) for story in stories)), default=None)


def arrivals_of(feed: FeedRow, stories: Sequence[Story], now: float) -> list[Arrival]:
    """Oldest first, as far as the document's order tells."""
    stories = [story for story in reversed(stories) if story.title or story.text]
    # In a feed that stopped long ago, or is played back, an undated item is as old as the others.
    newest = newest_date(stories, now)
    assumed = newest if newest is not None and newest < now - DAY else None

    def is_stale(story: Story) -> bool:
        dated = newest_date([story], now)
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
