"""Watches, follows and their alerts."""

from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Response
from pydantic import Field

from firststory.monitor.alerts.watches import Hit, Watch
from firststory.monitor.queries.filters import Filters
from firststory.store.records import Alert
from firststory.web.api.schemas import (
    Body,
    Listing,
    Matches,
    Number,
    Numbers,
    SomeWords,
    Words,
    answer,
    listing,
    matches,
)
from firststory.web.site import Cursor, Days, Id, Limit, Offset, OfWatch, Sources, Store, WatchFilters

router = APIRouter(tags=["Watches"])
_REPEATED: dict[int | str, dict[str, Any]] = {200: {"model": Watch, "description": "It was already saved."}}


Label = Annotated[str, Field(max_length=300)]
Bundle = Literal["none", "hourly", "daily"]
SourceCount = Annotated[int, Field(ge=1, le=1000)]


class _AlertSettings(Body):
    notify: SomeWords = Field(default_factory=list)
    """Webhooks, or Apprise addresses such as ntfy://TOPIC. They are never given back whole."""
    label: Label = ""
    sources: SourceCount = 1
    """Alert only once this many independent sources report the event."""


class WatchChange(Body):
    notify: SomeWords | None = None
    label: Label | None = None
    sources: SourceCount | None = None
    """A lower number raises the alerts that were waiting."""
    paused: bool | None = None
    breaking: bool | None = None
    bundle: Bundle | None = None
    at: Label | None = None
    quiet: Label | None = None
    text: Words | None = None
    """This and the other filters are removed by an empty text."""
    place: Words | None = None
    name: Words | None = None
    subject: Words | None = None
    kind: Words | None = None
    source: Words | None = None
    tag: Words | None = None


class NewAddress(Body):
    notify: Words
    """A webhook or an Apprise address, or several with commas between them."""
    name: Label = ""
    replacing: Number | None = None
    """The id of an address to remove. What was waiting for it goes to the new one."""


class NewWatch(_AlertSettings):
    breaking: bool = False
    """Only events that gather sources unusually fast."""
    bundle: Bundle = "none"
    """Send the alerts of each hour or day as one message."""
    at: Label | None = None
    """When a daily bundle is sent, such as 18:00."""
    quiet: Label = ""
    """Hours in which nothing is sent, such as 22:00-07:00."""
    text: Words = ""
    place: Words = ""
    name: Words = ""
    subject: Words = ""
    kind: Words = ""
    source: Words = ""
    tag: Words = ""


class Examples(Body):
    examples: Numbers = Field(default_factory=list)
    """The numbers of stories on the topic."""
    rejected: Numbers = Field(default_factory=list)
    """The numbers of stories that are not."""


class NewFollow(Examples, _AlertSettings):
    event: Number | None = None
    texts: Annotated[list[Annotated[str, Field(max_length=40_000)]], Field(max_length=20)] = Field(default_factory=list)
    """Pasted examples."""


@router.get("/watches", response_model=Listing[Watch])
def list_watches(monitor: Store) -> Response:
    """Watches and follows. The `watch` filter of events and stories gives what one has matched."""
    return listing(monitor.watches.all())


@router.post("/watches", response_model=Watch, status_code=201, responses=_REPEATED)
def add_watch(monitor: Store, watch: NewWatch) -> Response:
    """Alert on each new event that passes all the filters. One that is already saved is given back, with 200."""
    return _saved(monitor.watches.add(**watch.model_dump()))


def _saved(watch: Watch) -> Response:
    return answer(watch, 200 if watch.repeated else 201)


@router.get("/watches/preview", response_model=Matches[Hit])
def preview_watch(
    monitor: Store,
    filters: WatchFilters,
    sources: Sources = 1,
    breaking: bool = False,
    days: Days = 7,
    limit: Limit = 200,
) -> Response:
    """The alerts that a watch would have raised. Nothing changes."""
    hits = monitor.watches.preview(days=days, sources=sources, breaking=breaking, limit=limit, **filters)
    return matches(hits, monitor, filters.get("place"))


@router.get("/hints", response_model=Listing[str])
def list_hints(monitor: Store, filters: WatchFilters) -> Response:
    """A sentence for each name, source or tag that no stored story has, and for each ambiguous place."""
    choices = [f"{choice} {choice.offer}" for choice in monitor.place_choices(filters.get("place"))]
    return listing(choices + monitor.hints(**cast(Filters, filters)))


@router.post("/follows", response_model=Watch, status_code=201, responses=_REPEATED)
def add_follow(monitor: Store, follow: NewFollow) -> Response:
    """Track the topic of an event, of stored stories or of pasted texts."""
    return _saved(monitor.watches.follow(**follow.model_dump()))


@router.get("/watches/{watch}", response_model=Watch)
def get_watch(monitor: Store, watch: Id) -> Response:
    """A watch or a follow."""
    return answer(monitor.watches.get(watch))


@router.post("/watches/{watch}/examples", response_model=Watch)
def teach_follow(monitor: Store, watch: Id, given: Examples) -> Response:
    """Tell a follow "more like this" and "not this"."""
    return answer(monitor.watches.teach(watch, examples=given.examples, rejected=given.rejected))


@router.patch("/watches/{watch}", response_model=Watch)
def change_watch(monitor: Store, watch: Id, change: WatchChange) -> Response:
    """Edit, pause or resume it. Alerts that were waiting for an old address go to the new ones."""
    return answer(monitor.watches.change(watch, **change.model_dump()))


@router.post("/watches/{watch}/test", response_model=Listing[str])
def send_a_test(monitor: Store, watch: Id) -> Response:
    """Send a trial message to each of its addresses, and list what went wrong."""
    return listing(monitor.watches.test(watch))


@router.post("/watches/{watch}/addresses", response_model=Watch, status_code=201)
def add_address(monitor: Store, watch: Id, given: NewAddress) -> Response:
    """Send its alerts to one more address."""
    return answer(monitor.watches.add_address(watch, **given.model_dump()), 201)


@router.post("/watches/{watch}/addresses/{address}/test", response_model=Listing[str])
def test_address(monitor: Store, watch: Id, address: Id) -> Response:
    """Send a trial message to one address, and list what went wrong."""
    return listing(monitor.watches.test(watch, address))


@router.delete("/watches/{watch}/addresses/{address}", response_model=Watch)
def remove_address(monitor: Store, watch: Id, address: Id) -> Response:
    """The alerts that it had not accepted are marked as `unsent`."""
    return answer(monitor.watches.remove_address(watch, address))


@router.delete("/watches/{watch}", response_model=Watch)
def remove_watch(monitor: Store, watch: Id) -> Response:
    """With its alerts."""
    return answer(monitor.watches.remove(watch))


@router.get("/alerts", response_model=Listing[Alert])
def list_alerts(
    monitor: Store, watch: OfWatch = None, after: Cursor = None, limit: Limit = 50, offset: Offset = 0
) -> Response:
    """The alert log, newest first."""
    return listing(monitor.alerts(watch=watch, after=after or 0, limit=limit, offset=offset))
