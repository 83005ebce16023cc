"""A file that is dropped in is previewed, then stored as an import that can be undone."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Request, Response

from firststory.core.errors import InputError, NotFoundError, OptionError
from firststory.core.wording import counted
from firststory.monitor.ingest.results import Ingested
from firststory.web.errors import cause_of
from firststory.web.jinja import done, render
from firststory.web.pages.feeds import subscribed_message
from firststory.web.site import Id, Site, Store, site_of
from firststory.web.uploads import COLUMN_FIELDS, NO_COLUMN, Reading, SavedFile, UploadForm
from firststory.web.wording import any_of

router = APIRouter()


@router.post("/files")
def take_file(request: Request, upload: UploadForm) -> Response:
    site, file = site_of(request), SavedFile(upload.file)
    if file.is_opml:
        return done(request, "/feeds", subscribed_message(file.add(site.monitor, upload, site.stop).feeds))
    given = urlencode(upload.model_dump(exclude={"file"}, exclude_defaults=True))
    return done(request, f"/files/{site.uploads.add(file)}?{given}".removesuffix("?"))


@router.get("/files/{draft}")
def preview_page(request: Request, monitor: Store, draft: str, reading: Annotated[Reading, Query()]) -> Response:
    file, preview, fault, stories = site_of(request).uploads.get(draft), None, "", None
    try:
        preview = file.preview(stories := reading.stories(file.path))
    except (InputError, OptionError) as error:
        fault = cause_of(request, error)
    earlier, is_same = monitor.imports.earlier(stories) if stories else (None, False)
    columns = preview.columns if preview else file.columns(reading)
    form = {"reading": reading, "columns": columns, "fields": COLUMN_FIELDS, "no_column": NO_COLUMN}
    return render(
        request, "preview.html", name=file.name, preview=preview, fault=fault, earlier=earlier, is_same=is_same, **form
    )


@router.post("/files/{draft}")
def store_file(request: Request, draft: str, reading: Annotated[Reading, Form()]) -> Response:
    site = site_of(request)
    ingested = site.uploads.get(draft).add(site.monitor, reading, site.stop).ingested or Ingested()
    _discard(site, draft)
    added = f"Added {counted(ingested.stored, 'story')}, with {counted(ingested.first_stories, 'new event')}"
    counts = any_of(
        {"already here": ingested.repeated, "revised": ingested.revised, "filed as an archive": ingested.backfilled}
    )
    replaced = f" It replaces import {ingested.replaced}." * bool(ingested.replaced)
    replaced += f" Import {ingested.beside} read other stories from this file, and stays." * bool(ingested.beside)
    undoing = " You can undo it under Feeds, Imports." * bool(ingested.import_id)
    return done(request, "/explore" if ingested.backfilled else "/", f"{added}{counts}.{replaced}{undoing}")


@router.post("/files/{draft}/cancel")
def discard_file(request: Request, draft: str) -> Response:
    _discard(site_of(request), draft)
    return done(request, "/feeds", "Nothing was stored.")


@router.get("/imports")
def imports_page(request: Request, monitor: Store) -> Response:
    return render(request, "imports.html", imports=monitor.imports.all())


@router.post("/imports/{id}/undo")
def undo_import(request: Request, monitor: Store, id: Id) -> Response:
    return done(request, "/imports", str(monitor.imports.undo(id)))


def _discard(site: Site, draft: str) -> None:
    with suppress(NotFoundError):  # it has just expired
        site.uploads.get(draft).close()
    site.uploads.remove(draft)
