"""The stories that are clustered, oldest first. A subclass may keep their text, and work on it, on other machines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, Protocol, TypeVar

import numpy as np

from firststory.clustering.spool import SpooledStories
from firststory.core.batches import batched
from firststory.core.story import Story
from firststory.files import numbered
from firststory.files.time_order import time_order, timestamps
from firststory.kernels.compiler import Array


class BatchMethod(Protocol):
    def analyze(self, stories: list[Story]) -> Any: ...


T = TypeVar("T")
M = TypeVar("M", bound=BatchMethod)

PIECE_STORIES = 2048
"""So many consecutive stories are analysed as one task."""


class Archive:
    def __init__(self, stories: Iterable[Story], *, from_files: bool = False) -> None:
        """Stories from files are kept on disk. Others are in the caller's memory anyway."""
        self._stories: SpooledStories | list[Story] = SpooledStories() if from_files else []
        times, days = [np.zeros(0)], [days_of([])]
        for batch in batched(numbered(stories)):
            self._stories.extend(batch)
            times.append(timestamps(batch))
            days.append(days_of(batch))
        self._order = time_order(np.concatenate(times))
        self._days = np.concatenate(days)[self._order]

    @property
    def order(self) -> Array:
        """Each story's place among them as they were given."""
        return self._order

    @property
    def days(self) -> Array:
        """As `days_of` gives them."""
        return self._days

    def take(self, numbers: Sequence[int] | Array) -> list[Story]:
        """Whole stories."""
        return [self._stories[row] for row in self._order.take(numbers).tolist()] if len(numbers) else []

    def outlines(self, numbers: Sequence[int] | Array) -> list[Story]:
        """Their ids, times and sources. The rest may be missing."""
        return self.take(numbers)

    def __iter__(self) -> Iterator[Story]:
        return chain.from_iterable(self.map_pieces(list))

    def __len__(self) -> int:
        return len(self._order)

    def map_pieces(self, work: Callable[[list[Story]], T]) -> Iterator[T]:
        """Run `work` over runs of consecutive stories."""
        return (work(self.take(piece)) for piece in pieces_of(np.arange(len(self))))

    def analyzed(self, method: BatchMethod) -> Iterator[Any]:
        """What the method makes of each batch."""
        return map(method.analyze, batched(self))

    def map_shards(self, method: M, work: Callable[[M, Iterable[Any]], T], shards: Iterable[Array]) -> Iterator[T]:
        """Run `work` on the analysed batches of each shard. A shard is the numbers of some stories, in order."""
        for pieces in in_pieces(shards, lambda piece: analyze(method, self.take(piece))):
            yield work(method, chain.from_iterable(pieces))

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
        """For work that needs no stories."""
        return map(function, items)


def days_of(stories: Iterable[Story]) -> Array:
    """The ordinal of each story's day of publication, or 0."""
    return np.array([story.time.toordinal() if story.time else 0 for story in stories], np.int32)


def analyze(method: BatchMethod, stories: list[Story]) -> list[Any]:
    return list(map(method.analyze, batched(stories)))


def pieces_of(numbers: Array) -> list[Array]:
    return np.split(numbers, np.flatnonzero(np.diff(numbers // PIECE_STORIES)) + 1) if len(numbers) else []


def in_pieces(shards: Iterable[Array], make: Callable[[Array], T]) -> Iterator[Iterator[T]]:
    """For each shard, what `make` gives for its pieces. Only those that the next shard has too are kept."""
    kept: dict[bytes, T] = {}

    def made(pieces: list[Array], following: set[bytes]) -> Iterator[T]:
        for piece in pieces:
            found = kept.pop(key) if (key := piece.tobytes()) in kept else make(piece)
            if key in following:
                kept[key] = found
            yield found

    for pieces, following in pairwise(chain(map(pieces_of, shards), [[]])):
        yield made(pieces, {piece.tobytes() for piece in following})
