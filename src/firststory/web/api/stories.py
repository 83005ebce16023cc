"""Stories: posting, finding and exporting them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from firststory.core.errors import InputError
from firststory.monitor import Monitor
from firststory.monitor.ingest.results import Receipt
from firststory.store.records import Revision, StoredStory
from firststory.web.api.schemas import Listing, Matches, answer, listing, matches
from firststory.web.api.story_schema import STORY, check_fields
from firststory.web.site import Filtered, Id, Limit, Offset, Store, site_of

MOST_POSTED = 10_000
_MEDIA = {
    "jsonl": "application/jsonl",
    "csv": "text/csv",
    "geojson": "application/geo+json",
    "atom": "application/atom+xml",
}
_SHAPE = 'A story is a JSON object such as {"title": "Storm shuts port", "time": "2026-03-09T06:00Z"}.'
_POSTED = {
    "schema": {"anyOf": [STORY, {"type": "array", "items": STORY, "maxItems": MOST_POSTED}]},
    "example": {"id": "a1", "title": "Storm shuts Leixões port", "source": "harbourwire.example"},
}

router = APIRouter(tags=["Stories"])


@router.post(
    "/stories",
    response_model=Receipt | list[Receipt],
    openapi_extra={"requestBody": {"required": True, "content": {"application/json": _POSTED}}},
)
async def post_stories(
    request: Request,
    alerts: Annotated[bool | None, Query(description="Alert on live stories of any age, or on none.")] = None,
) -> Response:
    """Store a story, a list of stories or JSON Lines, and get the decisions once they are on the disk.

    A story that is sent again gets its first decision, so a retry is safe. One broken story refuses them all.
    """
    site, body = site_of(request), await request.body()
    async with site.post_slots:
        return await run_in_threadpool(_post, site.monitor, body, alerts)


def _post(monitor: Monitor, body: bytes, alerts: bool | None) -> Response:
    posted = _decoded(body)
    stories = posted if isinstance(posted, list) else [posted]
    if len(stories) > MOST_POSTED:
        raise InputError(f"the request has {len(stories):,} stories. Send at most {MOST_POSTED:,} at a time.")
    if not all(isinstance(story, dict) for story in stories):
        raise InputError(f"the body holds something other than stories. {_SHAPE}")
    try:
        check_fields(stories)
        receipts = list(monitor.post(stories, alerts=alerts))
    except InputError as error:
        raise InputError(f"{error.message} {_SHAPE}") from None
    return answer(receipts if isinstance(posted, list) else receipts[0])


@router.get("/stories", response_model=Matches[StoredStory])
def search_stories(monitor: Store, filters: Filtered, limit: Limit = 50, offset: Offset = 0) -> Response:
    """Stories that pass the filters, newest first."""
    return matches(monitor.search(limit=limit, offset=offset, **filters), monitor, filters.get("place"))


@router.get("/stories/lookup", response_model=StoredStory)
def look_up_story(
    monitor: Store, id: Annotated[str, Query(max_length=4000, description="The id that it came with, or its link.")]
) -> Response:
    """A story whose number is not known."""
    return answer(monitor.story(f"id:{id}"))


@router.get("/stories/{number}", response_model=StoredStory)
def get_story(monitor: Store, number: Id) -> Response:
    """A story with its decision, places, names and dates."""
    return answer(monitor.story(number))


@router.get("/stories/{number}/revisions", response_model=Listing[Revision])
def list_revisions(monitor: Store, number: Id) -> Response:
    """A story's earlier wordings, oldest first."""
    return listing(monitor.revisions(number))


@router.get("/export/{what}", response_class=FileResponse)
def export(
    monitor: Store,
    what: Literal["stories", "events"],
    filters: Filtered,
    format: Literal["jsonl", "csv", "geojson", "atom"] = "jsonl",
) -> Response:
    """All the stories or events that pass the filters, as a file."""
    folder = TemporaryDirectory(prefix="firststory-")
    path = Path(folder.name, f"{what}.{format}")
    try:
        monitor.export(what, path, format, **filters)
    except BaseException:
        folder.cleanup()
        raise
    return FileResponse(path, media_type=_MEDIA[format], filename=path.name, background=BackgroundTask(folder.cleanup))


def _decoded(body: bytes) -> Any:
    body = body.removeprefix(b"\xef\xbb\xbf").strip()
    first, _, rest = body.partition(b"\n")
    is_lines = first.startswith(b"{") and first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")
    try:
        return msgspec.json.Decoder().decode_lines(body) if is_lines else msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body cannot be read as JSON ({error}). Send a story or a list of them.") from None
