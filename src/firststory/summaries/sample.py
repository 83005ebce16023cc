"""The stories of a group that are read to describe it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from firststory.analysis.language_id import language_of
from firststory.core.story import Story
from firststory.summaries.passages import LEAD_CHARACTERS

READ_STORIES = 24
"""So many, spread evenly through a group, tell what it is about."""
FEWEST_EARLIEST, MOST_EARLIEST = 12, 60
"""Its first report is sought among its earliest eighth, within these bounds."""
READ_CHARACTERS = LEAD_CHARACTERS + 200
"""More than the lead, so that a footer which starts in it is recognised."""

T = TypeVar("T")


def even_sample(items: Sequence[T], count: int) -> Sequence[T]:
    """At most `count` of the items, evenly spaced from the first to the last."""
    return items if len(items) <= count else [items[at * (len(items) - 1) // (count - 1)] for at in range(count)]


def to_read(members: Sequence[T]) -> list[T]:
    """Those of a group's members, which are oldest first, that its `Sample` holds."""
    size = len(members)
    earliest = range(min(max(size // 8, FEWEST_EARLIEST), MOST_EARLIEST, size))
    return [members[at] for at in sorted({*earliest, *even_sample(range(size), READ_STORIES)})]


@dataclass(frozen=True, slots=True)
class Sample:
    stories: tuple[Story, ...]
    """As `to_read` picks them, and as `lead_of` gives them."""
    kinds: tuple[str, ...]
    size: int
    """Of the whole group."""

    @classmethod
    def of(cls, read: Sequence[Story], kinds: Sequence[str], size: int) -> Self:
        return cls(tuple(map(lead_of, read)), tuple(kinds), size)

    @property
    def spread(self) -> list[int]:
        """Which of the stories are spread evenly through the group, and so speak for it."""
        positions = to_read(range(self.size))
        return [positions.index(at) for at in even_sample(range(self.size), READ_STORIES)]


def lead_of(story: Story) -> Story:
    title, text, lang = story.title[:READ_CHARACTERS], story.text[:READ_CHARACTERS], language_of(story)
    return Story(id=story.id, title=title, text=text, time=story.time, source=story.source, url=story.url, lang=lang)
