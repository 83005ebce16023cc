"""Which publishers or feeds report first, which follow, and which add nothing."""

from datetime import timedelta
from typing import Literal

from fastapi import APIRouter, Request, Response

from firststory.monitor.queries.filters import Filters
from firststory.results.coverage.records import SourceCoverage
from firststory.web.jinja import render
from firststory.web.site import Days, Filtered, Offset, Store

PAGE, LISTED = 100, 8
FEWEST_EVENTS = 5
"""A source with fewer is not ranked by its shares, which would be chance."""
Column = Literal["source", "stories", "events", "exclusives", "shared", "firsts", "lag", "copies"]

router = APIRouter()


@router.get("/sources")
def sources_page(
    request: Request,
    monitor: Store,
    filters: Filtered,
    by: Literal["source", "feed"] = "source",
    days: Days = 7,
    order: Column = "events",
    offset: Offset = 0,
) -> Response:
    """`days` are counted back from the store's last story, so that they serve an archive too."""
    last = monitor.views.latest().date()
    period: Filters = {}
    if not filters.keys() & {"since", "until", "after"}:
        period["since"] = last - timedelta(days=days - 1)
    coverage = monitor.coverage(by=by, **(period | filters))
    adding = (one for one in coverage if one.events >= FEWEST_EVENTS and not one.adds_nothing)
    return render(
        request,
        "sources.html",
        coverage=coverage,
        rows=sorted(coverage, key=lambda one: _rank(one, order))[offset : offset + PAGE],
        next_offset=offset + PAGE if len(coverage) > offset + PAGE else None,
        page_size=PAGE,
        needless=[one for one in coverage if one.adds_nothing],
        least=sorted(adding, key=lambda one: one.leads / one.events)[:LISTED],
        edges=coverage.follows()[:LISTED],
        filters=filters,
        since=period.get("since"),
        last=last,
        by=by,
        days=days,
        order=order,
    )


def _rank(one: SourceCoverage, column: Column) -> tuple[float, str]:
    """The best first: the most, or the shortest lag."""
    if column == "lag":
        return float("inf") if one.lag is None else one.lag, ""
    return (0, one.source.casefold()) if column == "source" else (-getattr(one, column), "")
