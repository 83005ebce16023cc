"""Merge files by time, in bounded memory. Ties keep the order of the files and of their rows."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from operator import itemgetter
from typing import IO

import msgspec

from firststory.core.story import Story
from firststory.files.sources import Source

Keyed = tuple[float, int, int, Story]
"""Time, file and row, which no two stories share, and the story."""

HELD_CHARACTERS = 16_000_000
STORY_OVERHEAD = 600
OPEN_FILES = 64
BEFORE_ALL = -1e18


def merged(sources: Sequence[Source]) -> Iterator[Story]:
    """A file that is in order is streamed. The others are sorted together, on disk if they are large."""
    with ExitStack() as cleanup:
        pile = Pile(cleanup)
        streamed: list[tuple[Source, int, float]] = []
        latest = BEFORE_ALL
        for rank, source in enumerate(sources):
            if source.live:
                streamed.append((source, rank, latest))
            # Sorting a small file costs less than reading it twice.
            elif 4 * source.size > pile.room and len(streamed) < OPEN_FILES and (end := _end_if_sorted(source, latest)):
                streamed.append((source, rank, latest))
                latest = end[0]
            else:
                for keyed in _keyed(source.stories(), rank, latest):
                    pile.add(keyed)
                    latest = keyed[0]
        runs = pile.runs()
        if len(streamed) == 1 and not runs:
            yield from streamed[0][0].stories()
        else:
            streams = (_keyed(source.stories(), rank, start) for source, rank, start in streamed)
            yield from map(itemgetter(3), heapq.merge(*runs, *streams))


def time_order(stories: Iterable[Story]) -> list[int]:
    """The places of some stories, oldest first."""
    return [row for _, _, row, _ in sorted(_keyed(stories, 0, BEFORE_ALL))]


class Pile:
    """Stories to be sorted. What does not fit in memory goes to one temporary file, as sorted runs."""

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
        import tempfile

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
    """An undated story sorts with the one before it, which for the first of a file is the last of the file before."""
    for row, story in enumerate(stories):
        if story.time is not None:
            time = story.time.timestamp()
        yield time, rank, row, story


def _end_if_sorted(source: Source, time: float) -> tuple[float] | None:
    previous = -math.inf
    for moment in source.times():
        if moment is not None:
            time = moment.timestamp()
        if time < previous:
            return None
        previous = time
    return (time,)
