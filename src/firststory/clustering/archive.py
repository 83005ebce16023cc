"""The stories that are clustered, oldest first. A subclass may keep their text, and work on it, on other machines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any, Protocol, TypeVar

import numpy as np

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
    def __init__(self, stories: Iterable[Story]) -> None:
        given = list(numbered(stories))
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

    def analyzed(self, method: BatchMethod) -> Iterator[Any]:
        """What the method makes of each batch."""
        return map(method.analyze, batched(self._stories))

    def map_shards(self, method: M, work: Callable[[M, Iterable[Any]], T], shards: Iterable[Array]) -> Iterator[T]:
        """Run `work` on the analysed batches of each shard. A shard is the numbers of some stories, in order."""

        def when_needed(piece: Array) -> Callable[[], list[Any]]:
            return cache(partial(analyze, method, self.take(piece.tolist())))

        for pieces in in_pieces(shards, when_needed):
            yield work(method, chain.from_iterable(piece() for piece in pieces))

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
        """For work that needs no stories."""
        return map(function, items)


def analyze(method: BatchMethod, stories: list[Story]) -> list[Any]:
    return list(map(method.analyze, batched(stories)))


def pieces_of(numbers: Array) -> list[Array]:
    return np.split(numbers, np.flatnonzero(np.diff(numbers // PIECE_STORIES)) + 1) if len(numbers) else []


def in_pieces(shards: Iterable[Array], make: Callable[[Array], T]) -> Iterator[list[T]]:
    """For each shard, what `make` gives for its pieces. One that it shares with the shard before is made once."""
    made: dict[bytes, T] = {}
    for shard in shards:
        pieces = {piece.tobytes(): piece for piece in pieces_of(shard)}
        made = {key: made[key] if key in made else make(piece) for key, piece in pieces.items()}
        yield list(made.values())
