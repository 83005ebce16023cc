"""An uploaded file: a list of feeds, or stories in any format that can be read."""

import re
import shutil
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated, TypeVar

from fastapi import File, UploadFile
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from firststory.core.batches import batched
from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story
from firststory.files import Stories, read
from firststory.monitor import Monitor
from firststory.monitor.feeds.subscriptions import Subscribed
from firststory.monitor.imports import Preview, PreviewedStory, preview
from firststory.monitor.ingest.results import Ingested

COLUMN_FIELDS = ("title", "text", "time", "source", "url", "id")
NO_COLUMN = "-"
_BATCH = 128
_OPML_START = re.compile(rb"[^<\w]*(<[?!][^>]*>\s*)*<opml", re.IGNORECASE)

S = TypeVar("S", Story, PreviewedStory)


class Reading(BaseModel):
    """How to read and store a file of stories."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    day_first: bool | None = None
    """Whether 04/03/2026 is 4 March."""
    encoding: str = ""
    """Such as cp1252. UTF-8 unless told."""
    title_column: str = ""
    """This and the next five are for columns with unusual names. With "-", the field is not read."""
    text_column: str = ""
    time_column: str = ""
    source_column: str = ""
    url_column: str = ""
    id_column: str = ""
    backfill: bool = False
    """Keep all of it apart from live events."""
    replace: Annotated[int | None, Field(ge=1)] = None
    """An import to undo first, if the file can be read."""

    def column(self, field: str) -> str:
        return str(getattr(self, f"{field}_column"))

    def stories(self, path: Path) -> Stories:
        named = {field: self.column(field) for field in COLUMN_FIELDS}
        columns = {field: "" if column == NO_COLUMN else column for field, column in named.items() if column}
        return read(path, columns=columns, day_first=self.day_first, encoding=self.encoding.strip() or None)


class Upload(Reading):
    file: UploadFile


UploadForm = Annotated[Upload, File()]


@dataclass(frozen=True, slots=True)
class Uploaded:
    feeds: tuple[Subscribed, ...] = ()
    """What became of each entry, if it was OPML."""
    ingested: Ingested | None = None
    """If it held stories."""
    summary: str = ""
    """What was read: stories, their dates, and the columns that were used and ignored."""


class SavedFile:
    """A copy of an upload in a private folder, which is deleted with this object at the latest."""

    def __init__(self, upload: UploadFile) -> None:
        # The name's ending tells the format, and nothing else of it is trusted.
        self.name = re.sub(r"[^\w.-]+", "_", upload.filename or "")[-60:].lstrip(".") or "upload"
        self.path = Path(mkdtemp(prefix="firststory-"), self.name)
        self.close = weakref.finalize(self, shutil.rmtree, self.path.parent, ignore_errors=True)
        with self.path.open("wb") as copy:
            copy.write(head := upload.file.read(4096))
            shutil.copyfileobj(upload.file, copy)
        self.is_opml = self.name.lower().endswith(".opml") or bool(_OPML_START.match(head))

    def as_named(self, text: str) -> str:
        """Without the server's own folder."""
        return text.replace(str(self.path), self.name).replace(self.path.as_posix(), self.name)

    @contextmanager
    def errors_by_name(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(self.as_named(error.message), error.remedy) from None

    def preview(self, stories: Stories) -> Preview:
        with self.errors_by_name():
            seen = preview(stories)
        rows = tuple(map(self._with_own_id, seen.rows))
        return replace(seen, summary=self.as_named(seen.summary), rows=rows)

    def columns(self, reading: Reading) -> dict[str, str]:
        """Those of its first row, for a file that cannot be read until one of them has been chosen."""
        unread = Reading(
            encoding=reading.encoding, title_column=NO_COLUMN, text_column=NO_COLUMN, time_column=NO_COLUMN
        )
        with suppress(InputError, OptionError):
            next(iter(stories := unread.stories(self.path)), None)
            return dict.fromkeys(stories.report.columns, "")
        return {}

    def add(self, monitor: Monitor, reading: Reading, stop: threading.Event) -> Uploaded:
        def stop_if_asked(_: int) -> None:
            if stop.is_set():
                raise HTTPException(503, "the server is stopping. Send the file again to add the rest of it.")

        with self.errors_by_name():
            if self.is_opml:
                return Uploaded(feeds=tuple(monitor.feeds.import_opml(self.path)))
            source = reading.stories(self.path)
            batches = batched(map(self._with_own_id, source), _BATCH)
            ingested = monitor.ingest_batches(
                batches, source=source, backfill=reading.backfill, replace=reading.replace, progress=stop_if_asked
            )
        return Uploaded(ingested=ingested, summary=self.as_named(str(source.report)))

    def _with_own_id(self, story: S) -> S:
        """A file that is one story has its path as its id."""
        return replace(story, id=self.name) if story.id == self.path.as_posix() else story
