"""The stories that are clustered, oldest first. A subclass may keep their text on other machines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC

import numpy as np

from firststory.hierarchy.method import Grouping, Retrospective
from firststory.kernels import Array
from firststory.story import Story


class Archive:
    def __init__(self, stories: Iterable[Story]) -> None:
        given = [numbered(story, at) for at, story in enumerate(stories)]
        order = time_order(timestamps(given))
        self._stories, self._positions = [given[at] for at in order], order.argsort()

    @property
    def outlines(self) -> Sequence[Story]:
        """Each story's id, time and source. The rest may be missing."""
        return self._stories

    @property
    def positions(self) -> Array:
        """The number of each story, in the order that they were given."""
        return self._positions

    def take(self, numbers: Sequence[int]) -> list[Story]:
        """Whole stories."""
        return [self._stories[at] for at in numbers]

    def __iter__(self) -> Iterator[Story]:
        return iter(self._stories)

    def __len__(self) -> int:
        return len(self.positions)

    def group(self, method: Retrospective) -> Grouping:
        return method.group(self._stories)


def numbered(story: Story, position: int) -> Story:
    return replace(story, id=position + 1) if story.id is None else story


def timestamps(stories: Iterable[Story]) -> Array:
    """NaN for an undated story."""
    times = (story.time for story in stories)
    return np.array([time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else np.nan for time in times])


def time_order(times: Array) -> Array:
    """An undated story takes the time of the one before."""
    last_dated = np.maximum.accumulate(np.arange(1, len(times) + 1) * ~np.isnan(times))
    return np.argsort(np.append(-np.inf, times)[last_dated], kind="stable")
