"""The health of the server, and the upkeep of its store."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from firststory.store.records import Status
from firststory.web.api.schemas import Body, Listing, Numbers, Words, answer, listing
from firststory.web.site import Store, site_of

router = APIRouter(tags=["Upkeep"])


class Health(BaseModel):
    status: str
    polling: bool


class Count(BaseModel):
    stories: int


class Backup(BaseModel):
    file: str


class Forget(Body):
    stories: Numbers = Field(default_factory=list)
    source: Words | None = None
    """Every story of this publisher."""


class Prune(Body):
    before: Words
    """A date, or so long ago: 2026-01-01, 90d."""


class Options(Body):
    granularity: Annotated[float, Field(ge=-10, le=10)] | None
    """Above 0 events get finer, below it coarser. Null goes back to the default."""


@router.get("/health", response_model=Health, responses={503: {"model": Health}})
def check_health(request: Request, monitor: Store) -> Response:
    """Whether the store can be read and the poller is at work. It needs no token."""
    site = site_of(request)
    monitor.cursor()
    status, code = ("failing", 503) if site.poller_error else ("ok", 200)
    return answer({"status": status, "polling": site.polling}, code)


@router.get("/status", response_model=Status)
def get_status(monitor: Store) -> Response:
    """What the store holds, and how many feeds and alerts are in trouble."""
    return answer(monitor.status())


@router.get("/check", response_model=Listing[str])
def check_store(monitor: Store) -> Response:
    """What is wrong with the store: nothing, if it is sound. It reads all of it."""
    return listing(monitor.check())


@router.post("/backup", status_code=201)
def back_up(monitor: Store) -> Backup:
    """Write a copy beside the store. It cannot be downloaded, because it holds the passwords of feeds and alerts."""
    path = monitor.path.with_name(f"{monitor.path.stem}-{datetime.now(UTC):%Y%m%d-%H%M%S}.db")
    monitor.backup(path)
    return Backup(file=path.name)


@router.post("/prune")
def prune_stories(monitor: Store, prune: Prune) -> Count:
    """Drop the text of old stories for good. Their titles, events, places and names stay."""
    return Count(stories=monitor.prune(prune.before))


@router.post("/forget")
def forget_stories(monitor: Store, forget: Forget) -> Count:
    """Remove stories from the text, the index and the detector, for good."""
    return Count(stories=monitor.forget(forget.stories, source=forget.source))


@router.get("/detector")
def get_detector(monitor: Store) -> dict[str, Any]:
    """The detector's options that differ from the defaults."""
    return monitor.configure()


@router.patch("/detector")
def configure_detector(monitor: Store, options: Options) -> dict[str, Any]:
    """Past decisions stand. Options that name a file or a model are set only by `firststory configure`."""
    return monitor.configure(granularity=options.granularity)
