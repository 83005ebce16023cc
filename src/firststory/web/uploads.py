"""An uploaded file: a list of feeds, or stories in any format that can be read."""

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile
from starlette.exceptions import HTTPException

from firststory.errors import InputError
from firststory.monitor.feeds import Subscribed
from firststory.monitor.ingesting import Ingested
from firststory.reading import read_batches
from firststory.web.site import Site


@dataclass(frozen=True, slots=True)
class Uploaded:
    feeds: tuple[Subscribed, ...] = ()
    """What became of each entry, if it was OPML."""
    ingested: Ingested | None = None
    """If it held stories."""


def take(site: Site, file: UploadFile, *, day_first: bool | None = None, backfill: bool = False) -> Uploaded:
    # The name's ending tells the format, and nothing else of it is trusted.
    name = re.sub(r"[^\w.-]+", "_", file.filename or "")[-60:].lstrip(".") or "upload"

    def stop_if_asked(_: int) -> None:
        if site.stop.is_set():
            raise HTTPException(503, "the server is stopping. Send the file again to add the rest of it.")

    with TemporaryDirectory(prefix="firststory-") as folder:
        path = Path(folder, name)
        with path.open("wb") as copy:
            copy.write(head := file.file.read(4096))
            shutil.copyfileobj(file.file, copy)
        try:
            if name.lower().endswith(".opml") or re.match(rb"(?is)[^<\w]*(<[?!][^>]*>\s*)*<opml", head):
                return Uploaded(feeds=tuple(site.monitor.feeds.import_opml(path)))
            # A file that is one story has its path as its id.
            batches = (
                [replace(story, id=name) if story.id == path.as_posix() else story for story in batch]
                for batch in read_batches([path], 128, day_first=day_first)
            )
            return Uploaded(ingested=site.monitor.ingest_batches(batches, backfill=backfill, progress=stop_if_asked))
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
