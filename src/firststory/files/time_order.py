"""Merge files by time, in bounded memory. Ties keep the order of the files and of their rows."""

import heapq
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC
from operator import itemgetter
from typing import IO, TYPE_CHECKING

import msgspec

from firststory.core.story import Story
from firststory.files.sources import Source

if TYPE_CHECKING:  # commands that only read the store import this, and must start quickly
    from firststory.kernels.compiler import Array

Keyed = tuple[float, int, int, Story]
"""A story after its sort key: time, file and row."""

HELD_CHARACTERS = 16_000_000
STORY_OVERHEAD = 600
OPEN_FILES = 64
BEFORE_ALL = -1e18


def merged(sources: Sequence[Source]) -> Iterator[Story]:
    """A file that is in order is streamed. The others are sorted together, on disk if they are large."""
    with ExitStack() as cleanup:
        sorter = ExternalSorter(cleanup)
        streamed: list[tuple[Source, int, float]] = []
        latest = BEFORE_ALL
        for rank, source in enumerate(sources):
            # Sorting a small file costs less than reading it twice.
            is_large = 4 * source.size > sorter.room and len(streamed) < OPEN_FILES
            if source.live:
                streamed.append((source, rank, latest))
            elif is_large and (end := _end_if_sorted(source, latest)) is not None:
                streamed.append((source, rank, latest))
                latest = end
            else:
                for keyed in _keyed(source.stories(), rank, latest):
                    sorter.add(keyed)
                    latest = keyed[0]
        runs = sorter.runs()
        if len(streamed) == 1 and not runs:
            yield from streamed[0][0].stories()
        else:
            streams = (_keyed(source.stories(), rank, start) for source, rank, start in streamed)
            yield from map(itemgetter(3), heapq.merge(*runs, *streams))


def timestamps(stories: Iterable[Story]) -> "Array":
    """NaN for an undated story."""
    import numpy as np

    times = (story.time for story in stories)
    return np.array([time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else np.nan for time in times])


def time_order(times: "Array") -> "Array":
    """The indexes of these `timestamps`, oldest first. An undated story takes the time of the one before."""
    import numpy as np

    last_dated = np.maximum.accumulate(np.arange(1, len(times) + 1) * ~np.isnan(times))
    return np.argsort(np.append(-np.inf, times)[last_dated], kind="stable")


class ExternalSorter:
    """Sorts stories. What does not fit in memory goes to one temporary file, as sorted runs."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.room = HELD_CHARACTERS
        self._cleanup = cleanup
        self._held: list[Keyed] = []
        self._file: IO[bytes] | None = None
        self._spilled: list[Iterable[Keyed]] = []

    def add(self, keyed: Keyed) -> None:
        story = keyed[3]
        self._held.append(keyed)
        self.room -= STORY_OVERHEAD + len(story.title) + len(story.text) + 32 * len(story.vector or ())
        if self.room < 0:
            self._spill()

    def runs(self) -> list[Iterable[Keyed]]:
        self._held.sort()
        return [*self._spilled, self._held] if self._held else self._spilled

    def _spill(self) -> None:
        file = self._file = self._file or self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._held.sort()
        self._spilled.append(_read_run(file, file.tell(), len(self._held)))
        file.writelines(msgspec.json.encode(keyed) + b"\n" for keyed in self._held)
        self._held, self.room = [], HELD_CHARACTERS


def _read_run(file: IO[bytes], offset: int, length: int) -> Iterator[Keyed]:
    decode = msgspec.json.Decoder(Keyed).decode
    for _ in range(length):
        file.seek(offset)
        line = file.readline()
        offset += len(line)
        yield decode(line)


def _keyed(stories: Iterable[Story], rank: int, time: float) -> Iterator[Keyed]:
    """An undated story sorts with the one before it, even if that is in the previous file."""
    for row, story in enumerate(stories):
        if story.time is not None:
            time = story.time.timestamp()
        yield time, rank, row, story


def _end_if_sorted(source: Source, time: float) -> float | None:
    """The time of a file's last story, or None if the file is out of order."""
    previous = -math.inf
    for moment in source.times():
        if moment is not None:
            time = moment.timestamp()
        if time < previous:
            return None
        previous = time
    return time
