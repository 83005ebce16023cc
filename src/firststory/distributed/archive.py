"""An archive whose text stays on the workers that read it. This process knows where each story is, and their order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from firststory.clustering.archive import Archive, BatchMethod, analyze, days_of, in_pieces, pieces_of
from firststory.clustering.spool import SpooledStories
from firststory.core.errors import OptionError
from firststory.core.fingerprint import package_fingerprint
from firststory.core.story import Story
from firststory.distributed import tasks
from firststory.distributed.workers import Future, Workers, with_absolute_paths
from firststory.files import ReadReport, StrPath
from firststory.files.sources import Settings, Source, sources_of
from firststory.files.streams import STDIN
from firststory.files.time_order import time_order
from firststory.kernels.compiler import Array
from firststory.kernels.keys import offsets

T = TypeVar("T")
M = TypeVar("M", bound=BatchMethod)

PART_BYTES = 16_000_000
FEWEST_PARTS = 64
"""Small files are read several to a task, but not so many that one worker would hold a whole small archive."""


class _Layout(NamedTuple):
    parts: list[Future]
    checksums: list[int]
    bounds: Array
    """Where each part starts, with all the files laid end to end."""
    order: Array
    """Where each story is among those, oldest first."""


class RemoteArchive(Archive):
    """Its stories and their order are those of `read`. Nothing is read until they are needed."""

    def __init__(
        self,
        paths: Iterable[StrPath],
        scheduler: Any,
        settings: Settings | None = None,
        on_read: Callable[[ReadReport], None] = lambda report: None,
    ) -> None:
        self._on_read = on_read
        self._sources = [source for path in paths for source in _sources(Path(path), settings or Settings())]
        self._workers = Workers(scheduler)

    @cached_property
    def _layout(self) -> _Layout:
        submit = self._workers.submit
        parts = [submit(partial(tasks.read, sources, package_fingerprint())) for sources in _parts(self._sources)]
        found = list(self._workers.results(submit(tasks.summary, part) for part in parts))
        report = ReadReport()
        for *_, read in found:
            report.add(read)
        self._on_read(report)
        times = [np.zeros(0), *(times for times, *_ in found)]
        bounds = offsets(list(map(len, times)))[1:]
        return _Layout(parts, [checksum for _, checksum, _ in found], bounds, time_order(np.concatenate(times)))

    @cached_property
    def _outlines(self) -> tuple[SpooledStories, Array]:
        """In the order of the files, and then each story's day."""
        parts, checksums, _, order = self._layout
        futures = (
            self._workers.submit(partial(tasks.outline, checksum), part)
            for part, checksum in zip(parts, checksums, strict=True)
        )
        outlines, days = SpooledStories(), [days_of([])]
        for lines, of_part in self._workers.results(futures):
            outlines.extend_encoded(lines)
            days.append(of_part)
        return outlines, np.concatenate(days)[order]

    @property
    def order(self) -> Array:
        return np.arange(len(self))

    @property
    def days(self) -> Array:
        return self._outlines[1]

    def take(self, numbers: Sequence[int] | Array) -> list[Story]:
        return list(self._workers.result(self._submit(list, np.array(numbers, np.int64)))) if len(numbers) else []

    def outlines(self, numbers: Sequence[int] | Array) -> list[Story]:
        found = ((self._outlines[0][self._layout.order[number]], int(number)) for number in numbers)
        return [replace(story, id=number + 1) if story.id is None else story for story, number in found]

    def __len__(self) -> int:
        return len(self._layout.order)

    def map_pieces(self, work: Callable[[list[Story]], T]) -> Iterator[T]:
        """Run `work` on the workers, over runs of consecutive stories, whichever files they are from."""
        return self._workers.results(self._submit(work, piece) for piece in pieces_of(np.arange(len(self))))

    def analyzed(self, method: BatchMethod) -> Iterator[Any]:
        return chain.from_iterable(self.map_pieces(partial(_factory(method).use, analyze)))

    def map_shards(self, method: M, work: Callable[[M, Iterable[Any]], T], shards: Iterable[Array]) -> Iterator[T]:
        """The evidence goes from the workers that analysed a shard's pieces straight to the one that runs `work`."""
        use = _factory(method).use
        analyzed = in_pieces(shards, partial(self._submit, partial(use, analyze)))
        futures = (self._workers.submit(partial(tasks.shard, partial(use, work)), *pieces) for pieces in analyzed)
        return self._workers.results(futures, ahead=1)

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
        return self._workers.results(self._workers.submit(partial(function, item)) for item in items)

    def _submit(self, work: Callable[[list[Story]], Any], numbers: Array) -> Future:
        """Only the stories that are wanted leave the workers that hold them."""
        parts, checksums, bounds, order = self._layout
        wanted, places = np.unique(order[numbers], return_inverse=True)
        owners, starts = np.unique(bounds.searchsorted(wanted, "right") - 1, return_index=True)
        picked = [
            self._workers.submit(partial(tasks.pick, rows - bounds[owner], checksums[owner]), parts[owner])
            for owner, rows in zip(owners, np.split(wanted, starts[1:]), strict=True)
        ]
        return self._workers.submit(partial(tasks.assemble, work, numbers, places), *picked)


def _factory(method: M) -> tasks.Factory[M]:
    options = {field.name: getattr(method, field.name) for field in fields(method)}  # type: ignore[arg-type]
    make: Callable[..., Any] = type(method)
    return tasks.Factory(partial(make, **with_absolute_paths(options)))


def _sources(path: Path, settings: Settings) -> list[Source]:
    """With absolute paths, since a worker has a working folder of its own."""
    if path.is_dir():
        return sources_of(path.absolute(), settings)
    if path == STDIN or (source := Source(path.absolute(), settings, path.as_posix())).live:
        raise OptionError(f"{path} is a pipe, which the workers cannot read. Save the stories to files.")
    return [source]


def _parts(sources: list[Source]) -> Iterator[list[Source]]:
    enough = min(PART_BYTES, sum(source.size for source in sources) / FEWEST_PARTS)
    start = size = 0
    for stop, source in enumerate(sources, 1):
        size += source.size
        if size >= enough or stop == len(sources):
            yield sources[start:stop]
            start, size = stop, 0
