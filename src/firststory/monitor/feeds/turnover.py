"""Whether a feed replaced its items between two polls, so that others may have come and gone unseen."""

from collections import Counter
from collections.abc import Sequence
from math import inf
from typing import NamedTuple
from zlib import crc32

from firststory.core.links import canonical_url
from firststory.monitor.ingest.identity import Arrival

_FULL_FEED = 10


class Entry(NamedTuple):
    """What is kept of an item until the next poll."""

    hashes: list[int]
    """Hashes of its link, headline and text. An item that has any of them again is the same one."""
    time: float | None


def listing(arrivals: Sequence[Arrival]) -> list[Entry]:
    hashes = [
        {crc32(part.encode()) for part in (canonical_url(story.url), story.headline, story.text) if part}
        for story in (arrival.story for arrival in arrivals)
    ]
    counts = Counter(key for own in hashes for key in own)
    return [
        Entry(sorted(key for key in own if counts[key] == 1), arrival.claimed)
        for arrival, own in zip(arrivals, hashes, strict=True)
    ]


def has_turned_over(before: Sequence[Entry], after: Sequence[Entry]) -> bool:
    """True if all items were replaced, except perhaps a few pinned ones."""
    places = {key: at for at, entry in enumerate(after) for key in entry.hashes}
    kept = {at: places[key] for at, entry in enumerate(before) for key in entry.hashes if key in places}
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
