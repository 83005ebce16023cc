"""Feeds and polling."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from firststory.monitor.pipeline import PollReport
from firststory.store.records import Feed
from firststory.web.api.schemas import Body, Listing, SomeWords, Words, answer, download, listing
from firststory.web.site import Id, Store, site_of

router = APIRouter(tags=["Feeds"])


class NewFeed(Body):
    url: Words
    title: Words = ""
    tags: SomeWords = Field(default_factory=list)
    full_text: bool = False
    """Fetch each item's article too."""


@router.get("/feeds", response_model=Listing[Feed])
def list_feeds(monitor: Store) -> Response:
    """With their health. Passwords and keys in their addresses are hidden."""
    return listing(monitor.feeds.all())


@router.post("/feeds", response_model=Feed, status_code=201)
def add_feed(monitor: Store, feed: NewFeed) -> Response:
    """The poller fetches it within seconds. Adding a feed again gives it the new title and tags."""
    return answer(monitor.feeds.add(**feed.model_dump()), 201)


@router.delete("/feeds/{feed}", response_model=Feed)
def remove_feed(monitor: Store, feed: Id) -> Response:
    """Its stories stay."""
    return answer(monitor.feeds.remove(feed))


@router.get("/feeds.opml", response_class=Response)
def export_feeds(monitor: Store) -> Response:
    """The feeds as OPML, with passwords and keys hidden. To import OPML, post it to /api/files."""
    return download(monitor.feeds.export_opml(), "feeds.opml", "text/x-opml")


@router.post("/poll", response_model=PollReport)
def poll(
    request: Request, monitor: Store, feed: Annotated[int | None, Query(description="Only this one.")] = None
) -> Response:
    """Fetch the feeds now, decide their new items, and send the alerts that are waiting."""
    return answer(monitor.poll(feed, stop=site_of(request).stop))
