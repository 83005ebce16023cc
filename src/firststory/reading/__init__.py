"""Files, feed documents, frames and dicts become stories."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from firststory.batching import batched
from firststory.errors import InputError, OptionError
from firststory.reading.columns import check_mapping
from firststory.reading.feeds import Feed, parse_feed
from firststory.reading.objects import as_story, stories_in
from firststory.reading.ordering import merged
from firststory.reading.sources import Settings, Source, sources_of
from firststory.reading.streams import STDIN
from firststory.story import Story
from firststory.writing import from_spreadsheet_cell

__all__ = ["Feed", "as_stories", "as_story", "parse_feed", "read", "read_batches", "read_rows"]

StrPath = str | PathLike[str]


def read(
    *paths: StrPath,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Iterator[Story]:
    """The stories of files and folders, merged by time. "-" is stdin, which is never reordered.

    `columns` maps fields to columns that have unusual names, as in `{"title": "Rubriek"}`.
    """
    return merged(_sources(paths, Settings(check_mapping(columns), day_first, format, encoding)))


def read_batches(
    paths: Iterable[StrPath] | StrPath,
    size: int = 512,
    *,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Iterator[list[Story]]:
    """The stories of `read`, in lists of at most `size`. From a pipe, a list holds what has arrived."""
    paths = [paths] if isinstance(paths, str | PathLike) else paths
    sources = _sources(paths, Settings(check_mapping(columns), day_first, format, encoding))
    pipes = [source for source in sources if source.live]
    groups = _arrivals(merged(sources), size, pipes) if pipes else [merged(sources)]
    return (batch for group in groups for batch in batched(group, size))


def as_stories(data: Any, columns: Mapping[str, str] | None = None, day_first: bool | None = None) -> Iterator[Story]:
    """Stories from a path, a pandas or Polars frame, or an iterable of dicts, strings and `Story` objects.

    Only a path is put in order of time. An iterable is read lazily.
    """
    if isinstance(data, str | PathLike):
        return read(data, columns=columns, day_first=day_first)
    if isinstance(data, list | tuple) and data and all(isinstance(item, PathLike) for item in data):
        return read(*data, columns=columns, day_first=day_first)
    return stories_in(data, check_mapping(columns), day_first)


def read_rows(path: StrPath, *, format: str | None = None, encoding: str | None = None) -> Iterator[dict[str, Any]]:
    """The rows of a table as they stand, such as the records of a run. The cells of a CSV file are all strings."""
    source = Source(Path(path), Settings(format=format, encoding=encoding))
    for _, row in source.rows():
        escaped = source.format in ("csv", "tsv")
        yield {key: from_spreadsheet_cell(value) for key, value in row.items()} if escaped else dict(row)


def _sources(paths: Iterable[StrPath], settings: Settings) -> list[Source]:
    files = [Path(path) for path in paths]
    if files.count(STDIN) > 1:
        raise OptionError("stdin can be read only once. Give - once.")
    return [source for file in files for source in sources_of(file, settings)]


def _arrivals(stories: Iterator[Story], size: int, pipes: list[Source]) -> Iterator[list[Story]]:
    arrived: list[Story] = []
    try:
        for story in stories:
            arrived.append(story)
            if len(arrived) >= size or any(pipe.would_wait for pipe in pipes):
                yield arrived
                arrived = []
    except InputError:
        # A pipe cannot be read again, so the stories before the broken one still get their answers.
        yield arrived
        raise
    yield arrived
