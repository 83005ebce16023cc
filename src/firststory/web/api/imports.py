"""Files: previewing and adding them, and undoing that."""

from contextlib import closing

from fastapi import APIRouter, Request, Response

from firststory.monitor.imports import Preview, Undone
from firststory.store.records import Import
from firststory.web.api.schemas import Listing, answer, listing
from firststory.web.site import Id, Limit, Store, site_of
from firststory.web.uploads import SavedFile, Uploaded, UploadForm

router = APIRouter(tags=["Files"])


@router.post("/files/preview", response_model=Preview)
def preview_file(upload: UploadForm) -> Response:
    """Read a file of stories as /api/files would, and store nothing."""
    with closing(SavedFile(upload.file)) as file:
        return answer(file.preview(upload.stories(file.path)))


@router.post("/files", response_model=Uploaded)
def upload_file(request: Request, monitor: Store, upload: UploadForm) -> Response:
    """Add a file of stories in any format that `ingest` reads, or the feeds of an OPML file.

    If the very same file was imported before and is now read in another way, this import replaces that one.
    """
    with closing(SavedFile(upload.file)) as file:
        return answer(file.add(monitor, upload, site_of(request).stop))


@router.get("/imports", response_model=Listing[Import])
def list_imports(monitor: Store, limit: Limit = 100) -> Response:
    """Each upload or `ingest` that stored or revised stories, newest first."""
    return listing(monitor.imports.all(limit))


@router.post("/imports/{id}/undo", response_model=Undone)
def undo_import(monitor: Store, id: Id) -> Response:
    """Remove the stories that it stored, unless a feed or another import has them too, and take back its revisions."""
    return answer(monitor.imports.undo(id))
