"""Any period at any level of detail, with a histogram and a map that narrow it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor import Monitor
from firststory.monitor.queries import terms
from firststory.monitor.queries.filters import Filters
from firststory.store.records import StoredStory
from firststory.web import highlights
from firststory.web.errors import cause_of, status_of
from firststory.web.jinja import render
from firststory.web.site import Filtered, Offset, Order, Store

PAGE, MAP_PLACES, SENTENCES_A_STORY = 16, 90, 3
Level = Literal["storylines", "events", "stories", "sentences"]

router = APIRouter()


@router.get("/explore")
def explore_page(
    request: Request,
    monitor: Store,
    filters: Filtered,
    level: Level = "events",
    order: Order | None = None,
    offset: Offset = 0,
) -> Response:
    is_narrowed = bool(filters.keys() - {"since", "until", "after"})
    order = order or ("matches" if is_narrowed else "sources")
    form = {"level": level, "order": order, "is_narrowed": is_narrowed, "periods": _periods(monitor)}
    try:
        typed, labels = _worded(monitor, filters)
        with monitor.views.transaction():
            found = _listed(monitor, filters, level, order, offset)
            found["histogram"] = monitor.views.histogram(**filters)
            found["choices"] = monitor.place_choices(filters.get("place"))
            found["hints"], found["count"] = monitor.hints(**filters), monitor.views.event_count(**filters)
            found["places"] = monitor.places(limit=MAP_PLACES, **filters)
    except (OptionError, NotFoundError) as error:
        refused = {"filters": filters, "labels": filters, "fault": cause_of(request, error)}
        return render(request, "explore.html", status_of(error), **form, **refused)
    return render(request, "explore.html", **form, **found, filters=typed, labels=labels, page_size=PAGE, fault="")


def _listed(monitor: Monitor, filters: Filters, level: Level, order: Order, offset: int) -> dict[str, Any]:
    names = " ".join(terms.listed(filters.get("name") or "").wanted)
    words = highlights.sought_words(filters.get("text"), names, languages=monitor.views.languages())
    if level == "storylines":
        storylines = monitor.storylines(order=order, limit=PAGE, offset=offset, **filters)
        leading = monitor.views.leading_events([storyline.id for storyline in storylines], 4)
        return {"page": storylines, "rows": list(zip(storylines, leading, strict=True)), "words": words}
    if level == "events":
        events = monitor.events(order=order, limit=PAGE, offset=offset, **filters)
        return {"page": events, "rows": monitor.views.cards(events), "words": words}
    stories = monitor.search(limit=PAGE, offset=offset, **filters)
    rows = [(story, _sentences(story, words)) for story in stories] if level == "sentences" else stories
    return {"page": stories, "rows": rows, "words": words, "firsts": monitor.views.first_reports(stories)}


def _worded(monitor: Monitor, filters: Filters) -> tuple[dict[str, object], dict[str, object]]:
    """The filters as the form's fields show them, and as the heading does: with names for ids."""
    typed, labels = dict(filters), dict(filters)
    if place := filters.get("place"):
        _, labels["place"], typed["place"] = monitor.views.worded_places(place)
    if watch := filters.get("watch"):
        labels["watch"] = monitor.watches.get(watch).label
    if feed := filters.get("feed"):
        labels["feed"] = monitor.feeds.get(feed).name
    return typed, labels


def _sentences(story: StoredStory, words: Sequence[str]) -> list[tuple[int, str]]:
    """Those with the words that were searched for, or else the first."""
    numbered = [sentence for paragraph in highlights.paragraphs(story) for sentence in paragraph]
    matching = [(number, text) for number, text in numbered if highlights.has_any(text, words)]
    return matching[:SENTENCES_A_STORY] or numbered[:1] or [(0, story.headline)]


def _periods(monitor: Monitor) -> list[tuple[str, str]]:
    """Counted back from the store's last story, so that they serve an archive too."""
    last = monitor.views.latest().date()
    spans = ("Day", 1), ("Week", 7), ("Month", 30)
    return [(label, str(last - timedelta(days=days - 1))) for label, days in spans]
