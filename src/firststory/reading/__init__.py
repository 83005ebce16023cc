"""Files, feed documents, frames and dicts become stories."""

import lzma
import sys
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from firststory.story import Story

StrPath = str | PathLike[str]


def as_story(item: Any) -> Story:
    if isinstance(item, Story):
        return item
    if isinstance(item, str):
        return Story(text=item)
    time = item.get("time")
    if isinstance(time, str):
        time = datetime.fromisoformat(time)
    return Story(
        id=item.get("id"),
        time=time.replace(tzinfo=time.tzinfo or UTC) if time else None,
        event=item.get("event"),
        path=tuple(item.get("path") or ()),
        vector=item.get("vector"),
        categories=tuple(item.get("categories") or ()),
        tags=tuple(item.get("tags") or ()),
        **{field: item.get(field) or "" for field in ("title", "text", "source", "url", "lang")},
    )


def as_stories(data: Any, columns: Mapping[str, str] | None = None, day_first: bool | None = None) -> Iterator[Story]:
    return read(data) if isinstance(data, str | PathLike) else map(as_story, data)


def read_rows(path: StrPath) -> Iterator[dict[str, Any]]:
    if path == "-":
        yield from map(msgspec.json.decode, sys.stdin.buffer)
        return
    with lzma.open(path) if Path(path).suffix == ".xz" else Path(path).open("rb") as lines:
        yield from map(msgspec.json.decode, lines)


def read(
    *paths: StrPath,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Iterator[Story]:
    for path in paths:
        yield from map(as_story, read_rows(path))


def read_batches(
    paths: Iterable[StrPath],
    size: int = 512,
    *,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Iterator[list[Story]]:
    stories = read(*paths, columns=columns, day_first=day_first, format=format, encoding=encoding)
    while batch := list(islice(stories, size)):
        yield batch
