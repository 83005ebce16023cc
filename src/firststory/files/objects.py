"""Stories from what a Python program holds: dicts, strings, `Story` objects and data frames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from firststory.core.errors import InputError
from firststory.core.story import Story
from firststory.files.cells import plain, quoted, well_formed
from firststory.files.columns import NAMES, Mapped
from firststory.files.formats.tables import unique_names
from firststory.files.layouts import Row
from firststory.files.limits import STORY_CHARACTERS
from firststory.files.report import ReadReport
from firststory.files.rows import Position, RowReader, Rows


def is_polars(data: Any) -> bool:
    return hasattr(data, "iter_rows")


def is_frame(data: Any) -> bool:
    return is_polars(data) or hasattr(data, "itertuples")


def snapshot_of(data: Any) -> Any:
    """A frame that shares the data, but stays as it is when the user's is sorted in place. None for anything else."""
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # Polars' lazy frame
        return data.collect()
    if not is_frame(data):
        return None
    return data.clone() if is_polars(data) else data.copy(deep=False)


def frame_rows(frame: Any) -> Iterator[Row]:
    if is_polars(frame):
        yield from frame.iter_rows(named=True)
        return
    index = frame.index.to_timestamp() if frame.index.dtype.name.startswith("period") else frame.index
    # An index counts as a column when it has a name or holds dates.
    levels = [name or ("date" if index.dtype.kind == "M" else None) for name in index.names]
    kept = [level for level, name in enumerate(levels) if name is not None and name not in frame.columns]
    names = unique_names([*frame.columns, *(levels[level] for level in kept)])
    columns = [frame.iloc[:, at] for at in range(frame.shape[1])] + [index.get_level_values(level) for level in kept]
    for cells in zip(*(column.tolist() for column in columns), strict=True):
        yield dict(zip(names, cells, strict=True))


def as_story(item: Story | Mapping[str, Any] | str) -> Story:
    """One story, with its fields checked and its time given a zone."""
    return _story(RowReader(), "", item)


def stories_in(data: Any, mapped: Mapped, day_first: bool | None, report: ReadReport) -> Iterator[Story]:
    if hasattr(data, "to_pylist"):  # Arrow
        data = data.to_pylist()
    if isinstance(data, Mapping | Story | bytes) or not isinstance(data, Iterable):
        raise InputError(f"{quoted(data)} is not a list of stories. Pass a list of dicts, a data frame or a path.")

    def items() -> Iterator[tuple[int, Any]]:
        return enumerate(frame_rows(data) if is_frame(data) else data, 1)

    def reread() -> Rows:
        return ((number, item) for number, item in items() if isinstance(item, Mapping))

    repeatable = is_frame(data) or isinstance(data, Sequence)
    reader = RowReader("", mapped, day_first, reread if repeatable else None, report=report)
    return report.counting(_story(reader, number, item) for number, item in items())


def _story(reader: RowReader, position: Position, item: Any) -> Story:
    if isinstance(item, dict | Mapping):
        return reader.story(position, item)
    if isinstance(item, Story):
        if _is_clean(item):
            return item
        return RowReader().story(position, {field.name: getattr(item, field.name) for field in fields(item)})
    if isinstance(item, str) or (position and plain(item) is None):  # a column of texts may have gaps
        return RowReader().story(position, {"text": item})
    if hasattr(item, "_asdict"):
        return reader.story(position, item._asdict())
    if hasattr(item, "keys"):  # a row of pandas or of sqlite3
        return reader.story(position, dict(item))
    raise reader.error(
        position, f"{quoted(item)} is not a story. Use a string, or a dict with keys from {', '.join(NAMES)}."
    )


def _is_clean(story: Story) -> bool:
    texts = story.title, story.text, story.source, story.url
    return (
        (story.time is None or (type(story.time) is datetime and story.time.tzinfo is not None))
        and (story.id is None or type(story.id) in (str, int))
        and all(type(text) is str and well_formed(text) is text for text in texts)
        and sum(map(len, texts)) <= STORY_CHARACTERS
        and (story.lang == "" or (type(story.lang) is str and len(story.lang) == 2 and story.lang.islower()))
    )
