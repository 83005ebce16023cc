"""Whether a story that arrives is one that the store has: unchanged, revised, or under another id or link."""

import re
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from firststory.store.intake import Known
from firststory.store.records import seconds_of
from firststory.story import Story
from firststory.urls import canonical_url

RECENT = 2 * 86400
"""A site may use a link or a few stock words again for another story, but hardly this soon."""
SUBSTANTIAL_WORDS = 25
DISTINCTIVE_ID = 5
"""A shorter id may be a row number, which the next file uses for another story."""


class Arrival(msgspec.Struct, frozen=True, omit_defaults=True):
    story: Story
    arrived: float | None = None
    """Known only for what was polled or posted."""
    assumed: float | None = None
    """The time that it takes if it has no date, unless that is the time of arrival."""
    feed: int | None = None
    backlog: bool = False
    """The feed had it before the monitor was looking."""
    shared_id: bool = False
    shared_url: bool = False
    """Other items of its feed have the same, so it identifies nothing."""
    version: int | None = None
    """The key of the feed's own wording, where the article's full text has replaced that."""

    @property
    def claimed(self) -> float | None:
        return None if self.story.time is None else seconds_of(self.story.time)


class Keys(NamedTuple):
    """Zero where the story has no such key."""

    version: int
    id: int
    url: int
    wording: int
    headline: int

    def kept(self) -> set[int]:
        """Those to store. A story's row has its version, which is a key only if nothing else leads there."""
        return {self.id, self.url, self.wording, self.headline, 0 if self.id or self.url else self.version} - {0}


def key_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "big", signed=True)


def keys_of(arrival: Arrival) -> Keys:
    story = arrival.story
    url = story.url and canonical_url(story.url)
    name = "" if story.id is None else f"{story.source}\0{story.id}"
    has_id, has_url = name and not arrival.shared_id, "/" in url or "?" in url
    whose = f"{name}\0{url}" if name or has_url else f"{story.source}\0{arrival.claimed}"
    return Keys(
        arrival.version or key_of(f"v{whose}\0{story.title}\0{story.text}"),
        key_of(f"i{name}") if has_id else 0,
        key_of(f"u{url}") if has_url and not arrival.shared_url else 0,
        key_of(f"w{story.source}\0{story.text or story.title}") if arrival.feed else 0,
        key_of(f"h{story.source}\0{story.title}") if arrival.feed and len(story.title.split()) >= 5 else 0,
    )


def unchanged(keys: Keys, known: Mapping[int, list[Known]]) -> Known | None:
    """The stored story that has, or once had, just this wording."""
    if keys.version in known:
        return known[keys.version][0]
    return next((one for key in (keys.id, keys.url) for one in known.get(key, ()) if one.version == keys.version), None)


def changed(arrival: Arrival, keys: Keys, known: Mapping[int, list[Known]]) -> Known | None:
    """The stored story of which this is another version."""
    for key, is_same in zip(keys[1:], (_same_by_id, _same_by_url, _same_by_wording, _same_by_headline), strict=True):
        for earlier in reversed(known.get(key, ())):
            if earlier.version is not None:
                if is_same(arrival, earlier):
                    return earlier
            elif key == keys.url or (key == keys.id and _has_distinctive_id(arrival.story)):
                return earlier  # forgotten, and to stay so
    return None


def _has_distinctive_id(story: Story) -> bool:
    return bool(story.source) and len(str(story.id)) >= DISTINCTIVE_ID


def _same_by_id(arrival: Arrival, earlier: Known) -> bool:
    story = arrival.story
    if story.url and earlier.url and canonical_url(story.url) == canonical_url(earlier.url):
        return not arrival.shared_url or _words_agree(story, earlier)
    # Two feeds of one site may each number their items.
    if _has_distinctive_id(story) and (arrival.feed is None or arrival.feed in earlier.feeds):
        return True
    at_the_same_minute = arrival.claimed == earlier.claimed and (earlier.claimed or 0) % 86400 != 0
    return _words_agree(story, earlier) or (at_the_same_minute and bool(story.source) and arrival.feed is None)


def _same_by_url(arrival: Arrival, earlier: Known) -> bool:
    story = arrival.story
    if arrival.feed is None and story.id is not None:
        # The user's own ids stand. If this is a revision under a new one, the detector will say so.
        return (story.title, story.text) == (earlier.title, earlier.text)
    if not _is_recent(arrival, earlier):
        return story.text == earlier.text and _words_agree(story, earlier)
    if arrival.feed is not None and (arrival.feed not in earlier.feeds or arrival.claimed == earlier.claimed):
        return True
    return _words_agree(story, earlier)


def _same_by_wording(arrival: Arrival, earlier: Known) -> bool:
    story = arrival.story
    if not (_is_recent(arrival, earlier) or len(story.text.split()) >= SUBSTANTIAL_WORDS):
        return False
    if story.title == earlier.title:
        return True
    # A text that has nothing to do with the titles is a cookie notice, and the same for different stories.
    ours, theirs, text = _words(story.title), _words(earlier.title), _words(story.text)
    return _overlap(ours, theirs) >= 0.5 and any(len(word) > 3 for word in ours & theirs & text)


def _same_by_headline(arrival: Arrival, earlier: Known) -> bool:
    """Sites promote an article under a second link, with its headline alone."""
    return not (arrival.story.text and earlier.text) and _is_recent(arrival, earlier)


def _is_recent(arrival: Arrival, earlier: Known) -> bool:
    return arrival.claimed is None or earlier.claimed is None or abs(arrival.claimed - earlier.claimed) <= RECENT


def _words_agree(story: Story, earlier: Known) -> bool:
    title, text = _words(story.title), _words(story.text)
    titles = _overlap(title, _words(earlier.title))
    about_it = not title or titles > 0.2 or len(title & text) >= len(title) / 3
    return titles >= 0.5 or (_overlap(text, _words(earlier.text)) >= 0.5 and about_it)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text[:5000].casefold()))


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / max(len(ours | theirs), 1)


def all_keys(keys: Iterable[Keys]) -> set[int]:
    return {key for some in keys for key in some} - {0}
