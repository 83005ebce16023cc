"""An uploaded file: a list of feeds, or stories in any format that can be read."""

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import File, UploadFile
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from firststory.core.errors import InputError
from firststory.files import read_batches
from firststory.monitor.feeds.subscriptions import Subscribed
from firststory.monitor.ingest.results import Ingested
from firststory.web.site import Site

_BATCH = 128
_OPML_START = re.compile(rb"[^<\w]*(<[?!][^>]*>\s*)*<opml", re.IGNORECASE)


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    file: UploadFile
    day_first: bool | None = None
    """Whether 04/03/2026 is 4 March."""
    encoding: str = ""
    """Such as cp1252. UTF-8 unless told."""
    title_column: str = ""
    """This and the next two are for columns with unusual names."""
    text_column: str = ""
    time_column: str = ""
    backfill: bool = False
    """Keep all of it apart from live events."""


UploadForm = Annotated[Upload, File()]


@dataclass(frozen=True, slots=True)
class Uploaded:
    feeds: tuple[Subscribed, ...] = ()
    """What became of each entry, if it was OPML."""
    ingested: Ingested | None = None
    """If it held stories."""


def add_file(site: Site, upload: Upload) -> Uploaded:
    # The name's ending tells the format, and nothing else of it is trusted.
    name = re.sub(r"[^\w.-]+", "_", upload.file.filename or "")[-60:].lstrip(".") or "upload"
    with TemporaryDirectory(prefix="firststory-") as folder:
        path = Path(folder, name)
        with path.open("wb") as copy:
            copy.write(head := upload.file.file.read(4096))
            shutil.copyfileobj(upload.file.file, copy)
        try:
            if name.lower().endswith(".opml") or _OPML_START.match(head):
                return Uploaded(feeds=tuple(site.monitor.feeds.import_opml(path)))
            return Uploaded(ingested=_ingest(site, path, upload))
        except InputError as error:
            raise InputError(error.message.replace(str(path), name), error.remedy) from None


def _ingest(site: Site, path: Path, upload: Upload) -> Ingested:
    def stop_if_asked(_: int) -> None:
        if site.stop.is_set():
            raise HTTPException(503, "the server is stopping. Send the file again to add the rest of it.")

    named = {"title": upload.title_column, "text": upload.text_column, "time": upload.time_column}
    columns = {field: column for field, column in named.items() if column}
    read = read_batches([path], _BATCH, columns=columns, day_first=upload.day_first, encoding=upload.encoding or None)
    # A file that is one story has its path as its id.
    batches = (
        [replace(story, id=path.name) if story.id == path.as_posix() else story for story in batch] for batch in read
    )
    return site.monitor.ingest_batches(batches, backfill=upload.backfill, progress=stop_if_asked)
