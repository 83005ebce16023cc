"""Events, storylines, entities, places and the digest."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from firststory.monitor.queries.digest import Digest
from firststory.monitor.queries.entity_view import EntityView
from firststory.monitor.queries.event_view import EventView
from firststory.monitor.queries.views import Histogram
from firststory.store.records import Event, PlaceCount, Storyline
from firststory.web.api.schemas import (
    Listing,
    Matches,
    answer,
    download,
    listing,
    matches,
)
from firststory.web.site import Cursor, Filtered, Id, Limit, Named, Offset, Order, Sources, Store

router = APIRouter(tags=["Events"])


@router.get("/events", response_model=Matches[Event])
def list_events(
    monitor: Store,
    filters: Filtered,
    order: Order = "sources",
    sources: Sources = 1,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Response:
    """Events with a story that passes the filters. The order `matches` ranks them by how many do."""
    found = monitor.events(order=order, sources=sources, limit=limit, offset=offset, **filters)
    return matches(found, monitor, filters.get("place"))


@router.get("/events/{event}", response_model=EventView)
def get_event(monitor: Store, event: Id, limit: Limit = 200, offset: Offset = 0) -> Response:
    """An event in full, with a page of its timeline. A merged event's id gives the one that it was merged into."""
    return answer(monitor.show(event, limit=limit, offset=offset))


@router.get("/entity", response_model=EntityView)
def get_entity(monitor: Store, name: Named, order: Order = "newest", limit: Limit = 50, offset: Offset = 0) -> Response:
    """A person or an organisation, with a page of its events and those who appear with it."""
    return answer(monitor.entity(name, order=order, limit=limit, offset=offset))


@router.get("/storylines", response_model=Matches[Storyline])
def list_storylines(monitor: Store, filters: Filtered, limit: Limit = 50, offset: Offset = 0) -> Response:
    """The most widely reported first."""
    return matches(monitor.storylines(limit=limit, offset=offset, **filters), monitor, filters.get("place"))


@router.get("/storylines/{storyline}/events", response_model=Listing[Event])
def list_storyline_events(monitor: Store, storyline: Id, limit: Limit = 200, offset: Offset = 0) -> Response:
    """Oldest first."""
    return listing(monitor.storyline(storyline, limit=limit, offset=offset)[1])


@router.get("/places", response_model=Matches[PlaceCount])
def count_places(monitor: Store, filters: Filtered, limit: Limit = 500) -> Response:
    """For a map: how many of the leading events have each place as their main one."""
    return matches(monitor.places(limit=limit, **filters), monitor, filters.get("place"))


@router.get("/histogram", response_model=Histogram | None)
def count_stories(monitor: Store, filters: Filtered) -> Response:
    """The stories that pass the filters, in equal steps of time. It is null if the period holds no story."""
    return answer(monitor.views.histogram(**filters))


@router.get("/digest", response_model=Digest)
def get_digest(
    monitor: Store,
    filters: Filtered,
    limit: Annotated[int, Query(ge=1, le=100, description="How many storylines the top has.")] = 10,
    complete: Annotated[bool, Query(description="List every event that passes the filters.")] = False,
    format: Annotated[Literal["json", "html", "markdown"], Query(description="The last two are a report.")] = "json",
) -> Response:
    """The top storylines, watches and subjects: of a period, after a cursor, or else since it was marked as read.

    With other filters it covers the stories that pass them, in the store's last week unless a period is given.
    """
    digest = monitor.digest(limit=limit, complete=complete, **filters)
    if format == "html":
        return download(digest.to_html(), "digest.html", "text/html")
    if format == "markdown":
        return download(digest.to_markdown(), "digest.md", "text/markdown")
    return answer(digest)


@router.post("/digest/read", status_code=204)
def mark_digest_read(monitor: Store, cursor: Cursor = None) -> None:
    """The next digest starts after this cursor, or from now."""
    monitor.mark_read(cursor)
