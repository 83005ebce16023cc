"""What `read` gives: stories that can be iterated more than once."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from firststory.core.errors import InputError, OptionError
from firststory.core.records import SHOWN_ROWS, html_table
from firststory.core.story import Story
from firststory.files.cells import quoted
from firststory.files.file_types import FORMATS
from firststory.files.objects import snapshot_of, stories_in
from firststory.files.report import ReadReport
from firststory.files.sources import Settings, sources_in
from firststory.files.streams import STDIN, suffix_of
from firststory.files.time_order import merged, time_order, timestamps

T = TypeVar("T")


class Stories:
    """Files are read afresh on each pass, so they need not fit in memory. Stdin and iterators give one pass."""

    def __init__(self, inputs: Sequence[Any], settings: Settings) -> None:
        self._settings = settings
        self._paths = _paths_in(inputs)
        self.frame = snapshot_of(inputs[0]) if self._paths is None else None
        """The pandas or Polars frame that they come from, if any."""
        self.report = ReadReport()
        """What the latest pass has read."""
        self._items = None
        if self._paths is None and self.frame is None:
            self._items = copy(inputs[0]) if isinstance(inputs[0], list) else inputs[0]

    def __iter__(self) -> Iterator[Story]:
        if self.frame is not None:
            return iter(self._rows)
        self.report = report = ReadReport()
        if self._paths is not None:
            return report.counting(merged(sources_in(self._paths, self._settings, report)))
        return stories_in(self._items, self._settings.mapped, self._settings.day_first, report)

    @property
    def files(self) -> tuple[list[Path], Settings]:
        """Their files, if any, and how those are read."""
        return self._paths or [], self._settings

    @property
    def repeatable(self) -> bool:
        return not isinstance(self._items, Iterator) and STDIN not in (self._paths or ())

    def read_with(self, more: Settings) -> "Stories":
        """The same input, with more settings on top of those it has."""
        if more == Settings():
            return self
        given = {name: value for name, value in asdict(more).items() if value is not None}
        given["mapped"] = tuple((dict(self._settings.mapped) | dict(more.mapped)).items())
        inputs = [self._items if self.frame is None else self.frame] if self._paths is None else self._paths
        return Stories(inputs, replace(self._settings, **given))

    def as_stream(self) -> Iterable[Story]:
        """In the order of arrival. A frame is sorted by time, as a file is, and a row's number stands in for its id."""
        if self.frame is None:
            return self
        rows = list(numbered(self._rows))
        return [rows[row] for row in self._time_order]

    def as_given(self, streamed: Sequence[T]) -> Sequence[T]:
        """Put one answer for each story of `as_stream` back in the order of the rows."""
        if self.frame is None:
            return streamed
        by_row = dict(zip(self._time_order, streamed, strict=True))
        return [by_row[row] for row in range(len(streamed))]

    @cached_property
    def _rows(self) -> list[Story]:
        return list(stories_in(self.frame, self._settings.mapped, self._settings.day_first, self.report))

    @cached_property
    def _time_order(self) -> list[int]:
        return list(time_order(timestamps(self._rows)).tolist())

    def _repr_html_(self) -> str | None:
        if not self.repeatable:
            return None
        rows = [story.to_dict() for story in islice(self, SHOWN_ROWS)]
        return html_table(rows, f"The first {len(rows)} stories, as they are read")


def numbered(stories: Iterable[Story]) -> Iterator[Story]:
    """A story that has no id gets its position, counted from 1."""
    return (replace(story, id=position) if story.id is None else story for position, story in enumerate(stories, 1))


def _paths_in(inputs: Sequence[Any]) -> list[Path] | None:
    """None for stories that are already in memory."""
    if all(isinstance(one, str | PathLike) for one in inputs):
        return list(map(Path, inputs))
    if len(inputs) > 1:
        raise OptionError("only files can be read together. Join the frames or the lists first.")
    items = inputs[0]
    if not (isinstance(items, list | tuple) and items):
        return None
    if all(isinstance(item, PathLike) for item in items):
        return list(map(Path, items))
    # Strings in a list are texts, which may come from anyone, and so must never open a file.
    if all(isinstance(item, str) and " " not in Path(item).name and suffix_of(Path(item)) in FORMATS for item in items):
        raise InputError(f"{quoted(items[0])} is a file's name, in a list of texts. Pass firststory.read(*names).")
    return None
