"""Feeds and polling."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from firststory.monitor.feeds.offers import Offer
from firststory.monitor.feeds.starter import Starter
from firststory.monitor.feeds.subscriptions import Subscribed
from firststory.monitor.pipeline import PollReport
from firststory.store.records import Feed
from firststory.web.api.schemas import Body, Listing, SomeWords, Words, answer, download, listing
from firststory.web.site import Id, Store, site_of

router = APIRouter(tags=["Feeds"])


class Address(Body):
    url: Words
    """Of a feed, or of a web page that offers one."""


class NewFeed(Address):
    title: Words = ""
    tags: SomeWords = Field(default_factory=list)
    full_text: bool = False
    """Fetch each item's article too."""


class FeedChange(Body):
    url: Words | None = None
    """On the same server, *** stands for the password or key that it has now."""
    user: Words | None = None
    password: Words | None = None
    """An empty user and password remove the login."""
    title: Words | None = None
    """An empty one brings back the feed's own."""
    tags: SomeWords | None = None
    full_text: bool | None = None
    paused: bool | None = None


class Starters(Body):
    groups: SomeWords
    """Such as "en/world", or "de" for all in German."""


@router.get("/feeds", response_model=Listing[Feed])
def list_feeds(
    monitor: Store, search: Annotated[Words, Query(description="Words of a title, address, tag or health.")] = ""
) -> Response:
    """With their health. Passwords and keys in their addresses are hidden."""
    return listing(monitor.feeds.all(search))


@router.post("/feeds", response_model=Feed, status_code=201)
def add_feed(monitor: Store, feed: NewFeed) -> Response:
    """The poller fetches it within seconds. Adding a feed again gives it the new title and tags.

    A web page's address adds the page's feed. If it has none or several, the answer is 400 and lists them.
    """
    return answer(monitor.feeds.add(**feed.model_dump(), look=True), 201)


@router.post("/feeds/find", response_model=Listing[Offer])
def find_feeds(monitor: Store, address: Address) -> Response:
    """The feeds that a web page offers. Nothing is added."""
    return listing(monitor.feeds.find(address.url))


@router.get("/feeds/starter", response_model=Listing[Starter])
def list_starter_feeds(monitor: Store) -> Response:
    """Well-known public feeds, by language and subject. None is fetched until you add it."""
    return listing(monitor.feeds.starter_list())


@router.post("/feeds/starter", response_model=Listing[Subscribed])
def add_starter_feeds(monitor: Store, chosen: Starters) -> Response:
    """Add groups of the starter list."""
    return listing(monitor.feeds.add_starters(chosen.groups))


@router.get("/feeds/{feed}", response_model=Feed)
def get_feed(monitor: Store, feed: Id) -> Response:
    """For its stories, ask /api/stories with `feed`."""
    return answer(monitor.feeds.get(feed))


@router.patch("/feeds/{feed}", response_model=Feed)
def change_feed(monitor: Store, feed: Id, change: FeedChange) -> Response:
    """Edit, pause or resume a feed. What is left out stays as it is."""
    return answer(monitor.feeds.change(feed, **change.model_dump()))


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
