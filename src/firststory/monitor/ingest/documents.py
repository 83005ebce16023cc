"""Items that stand side by side in one feed, file or request, and so are no revisions of each other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from firststory.core.links import canonical_url
from firststory.core.story import Story

REMEMBERED_MARKS = 250_000
"""Of a long file, between this many and twice as many are kept. A story has up to three."""


class Documents:
    """Finds the ids, links and words that different items of one document share, batch after batch."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def shared(self, stories: Sequence[Story]) -> list[dict[str, Any]]:
        """For each story, those fields of its `Arrival` that say so."""
        marks, bearers = list(map(_marks, stories)), defaultdict(set)
        for story, own in zip(stories, marks, strict=True):
            for mark in own.values():
                bearers[mark].add(_item(story))
        shared = {mark for mark, items in bearers.items() if len(items) > 1}
        shared |= self._recent.intersection(bearers) | self._older.intersection(bearers)
        if len(self._recent) > REMEMBERED_MARKS:
            self._recent, self._older = set(), self._recent
        self._recent.update(bearers)
        return [{field: True for field, mark in own.items() if mark in shared} for own in marks]


def _item(story: Story) -> tuple[object, ...]:
    """What tells two items from one that is listed twice. Sites promote a bare headline under several links."""
    return story.title, story.text, story.text and story.url, story.time if story.id is None else None


def _marks(story: Story) -> dict[str, int]:
    values = {
        "shared_id": story.id is not None and f"{story.source}\0{story.id}",
        "shared_url": story.url and canonical_url(story.url),
        "shared_title": f"{story.source}\0{story.headline}",
    }
    return {field: hash((story.file, field, value)) for field, value in values.items() if value}
