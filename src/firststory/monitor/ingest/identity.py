"""Whether an arriving story is already in the store: unchanged, revised, or under another id or link."""

import re
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from firststory.core.links import canonical_url
from firststory.core.revisions import RECENT_DAYS, SUBSTANTIAL_WORDS, Likeness, is_identical, is_revision
from firststory.core.story import Story
from firststory.store.ingest import Known
from firststory.store.records import seconds_of

SAME_DAY = 20 * 3600
"""A daily item may have the same few words each day."""
MOST_CANDIDATES = 20
"""Of the stories that share a key, only the latest are compared."""
DISTINCTIVE_ID = 5
"""A shorter id may be a row number, which the next file uses for another story."""


class Arrival(msgspec.Struct, frozen=True, omit_defaults=True):
    story: Story
    arrived: float | None = None
    """Known only for what was polled or posted."""
    assumed: float | None = None
    """Its time if it has no date. None means the time of arrival."""
    feed: int | None = None
    backlog: bool = False
    """The feed had it before the monitor was looking."""
    shared_id: bool = False
    shared_url: bool = False
    shared_title: bool = False
    """Whether another item of its feed or file has the same id, link or title, which then identifies neither."""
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


def key_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "big", signed=True)


def keys_of(arrival: Arrival) -> Keys:
    """Stores hold these, so the way that each is made must never change."""
    story = arrival.story
    url = story.url and canonical_url(story.url)
    name = "" if story.id is None else f"{story.source}\0{story.id}"
    has_url = "/" in url or "?" in url
    origin = f"{name}\0{url}" if name or has_url else f"{story.source}\0{arrival.claimed}"
    return Keys(
        arrival.version or key_of(f"v{origin}\0{story.title}\0{story.text}"),
        key_of(f"i{name}") if name else 0,
        key_of(f"u{url}") if has_url else 0,
        key_of(f"w{story.source}\0{story.text or story.title}") if arrival.feed else 0,
        key_of(f"h{story.source}\0{story.title}") if arrival.feed and len(story.title.split()) >= 5 else 0,
    )


def keys_to_store(arrival: Arrival, keys: Keys) -> set[int]:
    """The keys to store. The version is in the story's row, so it is stored as a key only without an id or link."""
    own = _unshared(arrival, keys)
    return {own.id, own.url, own.wording, own.headline, 0 if own.id or own.url else own.version} - {0}


def _unshared(arrival: Arrival, keys: Keys) -> Keys:
    return Keys(
        keys.version,
        0 if arrival.shared_id else keys.id,
        0 if arrival.shared_url else keys.url,
        0 if arrival.shared_title else keys.wording,
        0 if arrival.shared_title else keys.headline,
    )


def unchanged(arrival: Arrival, keys: Keys, known: Mapping[int, list[Known]]) -> Known | None:
    """The stored story that has, or once had, just this wording."""
    same = [
        *known.get(keys.version, ()),
        *(one for key in (keys.id, keys.url) for one in known.get(key, ()) if one.version == keys.version),
    ]
    if arrival.shared_url and arrival.story.id is None:  # then only their dates tell a file's rows apart
        same = [one for one in same if one.version != keys.version or one.claimed == arrival.claimed]
    return same[0] if same else None


def changed(arrival: Arrival, keys: Keys, known: Mapping[int, list[Known]]) -> Known | None:
    """The stored story of which this is another version. In doubt there is none, and both are kept."""
    rules = _same_by_id, _same_by_url, _same_by_wording, _same_by_headline
    for key, is_same in zip(_unshared(arrival, keys)[1:], rules, strict=True):
        for earlier in reversed(known.get(key, [])[-MOST_CANDIDATES:]):
            if earlier.version is not None:
                if is_same(arrival, earlier):
                    return earlier
            elif key == keys.url or (key == keys.id and _has_distinctive_id(arrival.story)):
                return earlier  # it was forgotten, and must not be stored again
    return None


def _has_distinctive_id(story: Story) -> bool:
    return bool(story.source) and len(str(story.id)) >= DISTINCTIVE_ID


def _same_by_id(arrival: Arrival, earlier: Known) -> bool:
    story, like = arrival.story, _likeness(arrival.story, earlier)
    distinctive, polled_or_posted = _has_distinctive_id(story), arrival.arrived is not None
    linked = bool(story.url and earlier.url)
    if linked and canonical_url(story.url) == canonical_url(earlier.url):
        # A live report keeps its id and link while all its words change.
        return is_revision(like, True) or ((polled_or_posted or distinctive) and not arrival.shared_url)
    if arrival.feed is not None and arrival.feed not in earlier.feeds:  # two feeds of a site may use the same ids
        return is_revision(like, False)
    same_minute = _same_minute(arrival, earlier)
    if distinctive and same_minute and (arrival.feed is not None or like.texts >= 0.5):
        return True
    # An id may be only a row number or a position in the feed, so it needs other support.
    supported = polled_or_posted or same_minute
    return is_revision(like, (distinctive and supported) if linked else (distinctive or supported))


def _same_by_url(arrival: Arrival, earlier: Known) -> bool:
    story, like = arrival.story, _likeness(arrival.story, earlier)
    if arrival.feed is None and story.id is not None:
        # A file's own ids are trusted. If this is a revision under a new one, the detector will say so.
        return is_identical(like)
    if not _is_within(RECENT_DAYS * 86400, arrival, earlier):
        return is_revision(like, False, recent=False)
    if arrival.feed is None:  # the link is its only id
        return is_revision(like, _same_minute(arrival, earlier) or not like.titles_conflict)
    if is_revision(like, True):
        is_one_item = arrival.feed not in earlier.feeds or _same_minute(arrival, earlier)
        return not like.titles_conflict and (is_one_item or is_revision(like, False))
    return arrival.feed not in earlier.feeds  # another feed has its own words for an article


def _same_by_wording(arrival: Arrival, earlier: Known) -> bool:
    """Sites move an article, or change all their GUIDs."""
    story = arrival.story
    is_rare = _is_within(SAME_DAY, arrival, earlier) or len(story.text.split()) >= SUBSTANTIAL_WORDS
    return story.title == earlier.title and is_rare


def _same_by_headline(arrival: Arrival, earlier: Known) -> bool:
    """Sites promote an article under a second link, with its headline alone."""
    story = arrival.story
    return story.title == earlier.title and not story.text and _is_within(SAME_DAY, arrival, earlier)


def _is_within(seconds: float, arrival: Arrival, earlier: Known) -> bool:
    return arrival.claimed is None or earlier.claimed is None or abs(arrival.claimed - earlier.claimed) <= seconds


def _same_minute(arrival: Arrival, earlier: Known) -> bool:
    """A day without its time does not count."""
    return arrival.claimed == earlier.claimed and (earlier.claimed or 0) % 86400 != 0


def _likeness(story: Story, earlier: Known) -> Likeness:
    title, text, old_title, old_text = map(_words, (story.title, story.text, earlier.title, earlier.text))
    return Likeness(
        same_title=story.title == earlier.title,
        same_text=story.text == earlier.text,
        titles=_overlap(title, old_title),
        texts=_overlap(text, old_text),
        echo=len(title & text) / len(title) if title else 1.0,
        titles_conflict=bool(title - old_title - text and old_title - title - old_text),
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text[:5000].casefold()))


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / max(len(ours | theirs), 1)


def all_keys(keys: Iterable[Keys]) -> set[int]:
    return {key for some in keys for key in some} - {0}
