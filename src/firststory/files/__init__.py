"""Reading stories from files, feed documents, frames and dicts, and writing records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from firststory.core.batches import batched
from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.files.columns import check_mapping
from firststory.files.formats.feeds import Feed, parse_feed
from firststory.files.objects import as_story
from firststory.files.output import from_spreadsheet_cell
from firststory.files.report import ReadReport
from firststory.files.sources import Settings, Source, sources_in
from firststory.files.stories import Stories, numbered
from firststory.files.time_order import merged

__all__ = [
    "Feed",
    "ReadReport",
    "Stories",
    "as_stories",
    "as_story",
    "numbered",
    "parse_feed",
    "read",
    "read_batches",
    "read_rows",
]

StrPath = str | PathLike[str]


class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...


StoryInput: TypeAlias = StrPath | Frame | Iterable[Story | Mapping[str, Any] | StrPath]


def read(
    *inputs: StoryInput,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Stories:
    """Read stories. Files are read lazily, and merged by time.

    Args:
        inputs: Files and folders, with "-" for stdin. Or one data frame, or dicts, strings or `Story` objects.
        columns: The column for each field that has an unusual name, as in `{"title": "Kop"}`. "" ignores a field.
        day_first: Whether 04/03/2026 is 4 March. By default, the rest of the column decides.
        format: "jsonl", "json", "csv", "tsv", "xlsx", "parquet", "feed", "html", "text", "docx" or "lines". By
            default, the file's name or its first bytes decide.
        encoding: The encoding of text that is not UTF-8 and has no byte-order mark, such as "cp1252".
    """
    settings = Settings(check_mapping(columns), day_first, format, encoding)
    if len(inputs) == 1 and isinstance(inputs[0], Stories):
        return inputs[0].read_with(settings)
    return Stories(inputs, settings)


def as_stories(data: Any) -> Iterator[Story]:
    """One pass over whatever `read` takes."""
    return iter(read(data))


def read_batches(
    paths: Sequence[StrPath],
    size: int = 512,
    *,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
    report: ReadReport | None = None,
) -> Iterator[list[Story]]:
    """The stories of files, in lists of at most `size`. From a pipe, a list holds what has arrived.

    `report` is filled in as they are read.
    """
    report = report or ReadReport()
    sources = sources_in(list(map(Path, paths)), Settings(check_mapping(columns), day_first, format, encoding), report)
    pipes = [source for source in sources if source.live]
    groups = _available(merged(sources), size, pipes) if pipes else [merged(sources)]
    return (batch for group in groups for batch in batched(report.counting(group), size))


def read_rows(path: StrPath, *, format: str | None = None) -> Iterator[dict[str, Any]]:
    """The rows of a table as they stand, such as the records of a run. The cells of a CSV file are all strings."""
    source = Source(Path(path), Settings(format=format))
    for _, row in source.rows():
        escaped = source.format in ("csv", "tsv")
        yield {key: from_spreadsheet_cell(value) for key, value in row.items()} if escaped else dict(row)


def _available(stories: Iterable[Story], size: int, pipes: list[Source]) -> Iterator[list[Story]]:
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
