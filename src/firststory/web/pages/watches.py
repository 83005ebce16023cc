"""Watches, follows and the alert log."""

from typing import Annotated, cast

from fastapi import APIRouter, Form, Request, Response

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor.queries.exports import to_atom
from firststory.monitor.queries.filters import Filters
from firststory.monitor.queries.subjects import explained
from firststory.web.errors import cause_of, status_of
from firststory.web.jinja import done, render
from firststory.web.pages import watch_settings
from firststory.web.pages.front import ATOM
from firststory.web.pages.watch_settings import Field, FilterFields, Number, Ticked, notes_on
from firststory.web.site import Days, Id, Offset, OfWatch, Sources, Store, WatchFilters

PAGE, MOST_PREVIEWED = 30, 200

router = APIRouter()
router.include_router(watch_settings.router)


@router.get("/watches")
def watches_page(
    request: Request,
    monitor: Store,
    filters: WatchFilters,
    sources: Sources = 1,
    breaking: bool = False,
    days: Days = 7,
) -> Response:
    """With filters, it previews a watch that has them."""
    hits, words, fault, status, choices, hints = None, "", "", 200, [], []
    try:
        if filters or breaking or "days" in request.query_params:
            hits = monitor.watches.preview(
                days=days, sources=sources, breaking=breaking, limit=MOST_PREVIEWED, **filters
            )
            choices, hints = monitor.place_choices(filters.get("place")), monitor.hints(**cast(Filters, filters))
            words = explained(filters["subject"]) if "subject" in filters else ""
    except (OptionError, NotFoundError) as error:
        fault, status = cause_of(request, error), status_of(error)
    preview = {"hits": hits, "subject_words": words, "fault": fault, "sources": sources, "days": days, "hints": hints}
    return render(
        request, "watches.html", status, watches=monitor.watches.all(), most=MOST_PREVIEWED, choices=choices, **preview
    )


@router.post("/watches")
def add_watch(
    request: Request,
    monitor: Store,
    filters: FilterFields,
    label: Field = "",
    sources: Annotated[int, Form()] = 1,
    breaking: Ticked = False,
) -> Response:
    watch = monitor.watches.add(label=label, sources=sources, notify=(), breaking=breaking, **filters)
    saved = (
        "You already have this watch."
        if watch.repeated
        else "The watch is saved. Each new event that matches raises one alert."
    )
    return done(request, f"/watches/{watch.id}", " ".join([saved, *notes_on(monitor, filters)]))


@router.post("/follows")
def add_follow(
    request: Request, monitor: Store, event: Number = None, story: Number = None, text: Annotated[str, Form()] = ""
) -> Response:
    watch = monitor.watches.follow(event=event, examples=story or (), texts=text)
    if watch.repeated:
        return done(request, f"/watches/{watch.id}", "You already follow this.")
    return done(
        request, f"/watches/{watch.id}", "You are following this. Each new event and development raises one alert."
    )


@router.get("/watches/{watch}.atom")
def watch_feed(monitor: Store, watch: Id) -> Response:
    found = monitor.watches.get(watch)
    with monitor.views.transaction():
        cards = monitor.views.cards(monitor.events(order="latest", sources=found.sources, watch=watch))
    return Response(to_atom(cards, found.label, monitor.uid, f"watch-{watch}"), media_type=ATOM)


@router.get("/watches/{watch}")
def watch_page(request: Request, monitor: Store, watch: Id, offset: Offset = 0) -> Response:
    found = monitor.watches.get(watch)
    stories = monitor.search(limit=PAGE, offset=offset, watch=watch)
    alerts = monitor.alerts(watch=watch, limit=5)
    firsts = monitor.views.first_reports(stories)
    typed = monitor.watches.typed_filters(watch)
    shown = {"watch": found, "page": stories, "firsts": firsts, "alerts": alerts, "page_size": PAGE}
    lessons = monitor.watches.lessons(watch) if found.kind == "follow" else ()
    return render(request, "watch.html", typed=typed, lessons=lessons, **shown)


@router.post("/watches/{watch}/remove")
def remove_watch(request: Request, monitor: Store, watch: Id) -> Response:
    return done(request, "/watches", f"Removed “{monitor.watches.remove(watch).label}”.")


@router.get("/alerts")
def alerts_page(request: Request, monitor: Store, watch: OfWatch = None, offset: Offset = 0) -> Response:
    alerts = monitor.alerts(watch=watch, limit=PAGE, offset=offset)
    return render(request, "alerts.html", watch=watch and monitor.watches.get(watch), page=alerts, page_size=PAGE)
