"""Different items of one feed, file or request may share an id or a link. They are not revisions of each other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from firststory.core.links import canonical_url
from firststory.core.story import Story

REMEMBERED_HASHES = 250_000
"""Of a long file, between this many and twice as many are kept. A story has up to three."""


class Documents:
    """Finds the ids, links and words that different items of one document share, batch after batch."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def shared(self, stories: Sequence[Story]) -> list[dict[str, Any]]:
        """For each story, the `shared_id`, `shared_url` and `shared_title` of its `Arrival`, where they are true."""
        hashes, items_with = list(map(_hashes, stories)), defaultdict(set)
        for story, own in zip(stories, hashes, strict=True):
            for key in own.values():
                items_with[key].add(_item(story))
        shared = {key for key, items in items_with.items() if len(items) > 1}
        shared |= self._recent.intersection(items_with) | self._older.intersection(items_with)
        if len(self._recent) > REMEMBERED_HASHES:
            self._recent, self._older = set(), self._recent
        self._recent.update(items_with)
        return [{field: True for field, key in own.items() if key in shared} for own in hashes]


def _item(story: Story) -> tuple[object, ...]:
    """Equal for an item that is listed twice. Without a text the link is ignored, as sites vary it."""
    return story.title, story.text, story.text and story.url, story.time if story.id is None else None


def _hashes(story: Story) -> dict[str, int]:
    values = {
        "shared_id": story.id is not None and f"{story.source}\0{story.id}",
        "shared_url": story.url and canonical_url(story.url),
        "shared_title": f"{story.source}\0{story.headline}",
    }
    return {field: hash((story.file, field, value)) for field, value in values.items() if value}
