"""What runs on the workers."""

import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import uuid4

import msgspec
import numpy as np

from firststory.clustering.archive import days_of
from firststory.core.errors import InputError, OptionError
from firststory.core.fingerprint import package_fingerprint
from firststory.core.story import Story
from firststory.files.report import ReadReport
from firststory.files.sources import Source
from firststory.files.time_order import timestamps
from firststory.kernels.compiler import Array

T = TypeVar("T")
Tool = TypeVar("Tool")

_decode = msgspec.json.Decoder(Story).decode
_this_thread = threading.local()


class Part(NamedTuple):
    """Some files' stories as they stay on a worker: encoded, so that Dask can tell their size and spill them."""

    lines: list[bytes]
    times: Array
    checksum: int
    report: ReadReport


@dataclass(frozen=True)
class Factory(Generic[Tool]):
    """Makes a costly tool, such as an analyzer, on a worker. Each thread keeps the last one that it made."""

    make: Callable[[], Tool]
    name: str = field(default_factory=lambda: uuid4().hex)
    installation: str = field(default_factory=package_fingerprint)

    def use(self, work: Callable[[Tool, Any], T], items: Iterable[Any]) -> T:
        _check_version(self.installation)
        if getattr(_this_thread, "name", None) != self.name:
            _this_thread.tool, _this_thread.name = self.make(), self.name
        return work(_this_thread.tool, items)


def _check_version(expected: str) -> None:
    if package_fingerprint() != expected:
        raise OptionError("a worker has another version of firststory. Install this one there, and restart it.")


def read(sources: Sequence[Source], expected: str) -> Part:
    _check_version(expected)
    report = ReadReport()
    stories = [story for source in sources for story in report.counting(source.stories())]
    for source in sources:
        report.add(source.report)
    lines, checksum = list(map(msgspec.json.encode, stories)), 0
    for line in lines:
        checksum = zlib.crc32(line, checksum)
    return Part(lines, timestamps(stories), checksum, report)


def summary(part: Part) -> tuple[Array, int, ReadReport]:
    return part.times, part.checksum, part.report


def pick(rows: Array, checksum: int, part: Part) -> list[bytes]:
    # When a worker is lost, another reads its files again.
    if part.checksum != checksum:
        raise InputError("an input file has changed since the run began. Run it again on files that stay as they are.")
    return [part.lines[row] for row in rows.tolist()]


def outline(checksum: int, part: Part) -> tuple[list[bytes], Array]:
    """Each story without its text, and its day. A link is needed only in place of a source."""
    stories = map(_decode, pick(np.arange(len(part.lines)), checksum, part))
    outlines = [
        Story(id=one.id, time=one.time, source=one.source, url="" if one.source else one.url) for one in stories
    ]
    return list(map(msgspec.json.encode, outlines)), days_of(outlines)


def shard(work: Callable[[Iterable[Any]], T], *pieces: list[Any]) -> T:
    return work(chain.from_iterable(pieces))


def assemble(work: Callable[[list[Story]], T], numbers: Array, order: Array, *picked: list[bytes]) -> T:
    """`order` gives the place among all the picked lines of each story in `numbers`."""
    lines = list(chain.from_iterable(picked))
    stories = zip((_decode(lines[at]) for at in order.tolist()), numbers.tolist(), strict=True)
    return work([replace(story, id=number + 1) if story.id is None else story for story, number in stories])
