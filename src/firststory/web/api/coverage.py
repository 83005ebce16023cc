"""Who reported what first, who followed, and attention over time."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from firststory.core.errors import OptionError
from firststory.monitor.queries.terms import OR
from firststory.results.coverage.records import Absence, Edge, PeriodCount, SourceCoverage, Uptake
from firststory.results.coverage.tables import Spread
from firststory.store.records import Page
from firststory.web.api.schemas import Listing, answer, listing
from firststory.web.site import Filtered, Id, Limit, Offset, Store

By = Annotated[Literal["source", "feed"], Query(description="Compare publishers, or the subscribed feeds.")]
Several = Annotated[str | None, Query(max_length=1000, description="Each gets a series. Join several with ` OR `.")]

router = APIRouter(tags=["Coverage"])


@dataclass
class SpreadAnswer:
    sources: list[Uptake]
    """In the order in which they took it up."""
    ignored_by: list[Absence]


@router.get("/coverage", response_model=Listing[SourceCoverage])
def list_coverage(monitor: Store, filters: Filtered, by: By = "source") -> Response:
    """A record for each source, of its stories that pass the filters. Who was first is judged on whole events."""
    return listing(monitor.coverage(by=by, **filters))


@router.get("/coverage/events", response_model=Listing[Uptake])
def list_uptakes(
    monitor: Store, filters: Filtered, by: By = "source", limit: Limit = 1000, offset: Offset = 0
) -> Response:
    """The source-by-event table: each source's first story on each event."""
    rows = monitor.coverage(by=by, **filters).by_event()[offset : offset + limit + 1]
    return listing(Page(rows, limit, offset))


@router.get("/coverage/follows", response_model=Listing[Edge])
def list_follow_edges(monitor: Store, filters: Filtered, by: By = "source") -> Response:
    """Who follows whom, as an edge list."""
    return listing(monitor.coverage(by=by, **filters).follows())


@router.get("/events/{event}/spread", response_model=SpreadAnswer)
def get_event_spread(monitor: Store, event: Id) -> Response:
    """The order in which sources took it up, who copied whom, and who ignored it."""
    return _spread(monitor.spread(event))


@router.get("/storylines/{storyline}/spread", response_model=SpreadAnswer)
def get_storyline_spread(monitor: Store, storyline: Id) -> Response:
    """As for an event."""
    return _spread(monitor.spread(storyline=storyline))


@router.get("/attention", response_model=Listing[PeriodCount])
def count_attention(
    monitor: Store,
    filters: Filtered,
    storylines: Several = None,
    names: Several = None,
    places: Several = None,
    sources: Several = None,
    every: Literal["hour", "day", "week", "month"] | None = None,
) -> Response:
    """Stories in each period, among those that pass the filters. By default, those of the largest storylines."""
    if not all(id.isdecimal() and len(id) < 16 for id in _several(storylines)):
        raise OptionError('storylines takes ids, as in "12 OR 40".')
    found = monitor.attention(
        storylines=map(int, _several(storylines)),
        names=_several(names),
        places=_several(places),
        sources=_several(sources),
        every=every,
        **filters,
    )
    return listing(found)


def _spread(spread: Spread) -> Response:
    return answer(SpreadAnswer(list(spread), list(spread.ignored_by)))


def _several(values: str | None) -> list[str]:
    return [one.strip() for one in (values or "").split(OR) if one.strip()]
