"""Watches, follows and the alert log."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor.queries.exports import to_atom
from firststory.monitor.queries.subjects import explained
from firststory.web.errors import cause_of, status_of
from firststory.web.jinja import done, render
from firststory.web.pages.front import ATOM
from firststory.web.site import Days, Id, Offset, OfWatch, Sources, Store, WatchFilters

PAGE, MOST_PREVIEWED = 30, 200
Field = Annotated[str, Form(max_length=1000)]
Number = Annotated[int | None, Form()]

router = APIRouter()


@router.get("/watches")
def watches_page(
    request: Request, monitor: Store, filters: WatchFilters, sources: Sources = 1, days: Days = 7
) -> Response:
    """With filters, it previews a watch that has them."""
    hits, words, fault, status, choices = None, "", "", 200, []
    try:
        if filters or "days" in request.query_params:
            hits = monitor.watches.preview(days=days, sources=sources, limit=MOST_PREVIEWED, **filters)
            choices = monitor.place_choices(filters.get("place"))
            words = explained(filters["subject"]) if "subject" in filters else ""
    except (OptionError, NotFoundError) as error:
        fault, status = cause_of(request, error), status_of(error)
    preview = {"hits": hits, "subject_words": words, "fault": fault, "sources": sources, "days": days}
    return render(
        request, "watches.html", status, watches=monitor.watches.all(), most=MOST_PREVIEWED, choices=choices, **preview
    )


@router.post("/watches")
def add_watch(
    request: Request,
    monitor: Store,
    *,
    place: Field = "",
    name: Field = "",
    subject: Field = "",
    kind: Field = "",
    text: Field = "",
    source: Field = "",
    tag: Field = "",
    label: Field = "",
    sources: Annotated[int, Form()] = 1,
) -> Response:
    filters = {"place": place, "name": name, "subject": subject, "text": text, "source": source, "tag": tag}
    watch = monitor.watches.add(label=label, sources=sources, notify=(), kind=kind, **filters)
    notes = [f"{choice} {choice.offer}" for choice in monitor.place_choices(place)]
    saved = "The watch is saved. Each new event that matches raises one alert."
    return done(request, f"/watches/{watch.id}", " ".join([saved, *notes]))


@router.post("/follows")
def add_follow(
    request: Request, monitor: Store, event: Number = None, story: Number = None, text: Annotated[str, Form()] = ""
) -> Response:
    watch = monitor.watches.follow(event=event, examples=story or (), texts=text)
    return done(
        request, f"/watches/{watch.id}", "You are following this. Each new event on its topic raises one alert."
    )


@router.get("/watches/{watch}.atom")
def watch_feed(monitor: Store, watch: Id) -> Response:
    found = monitor.watches.get(watch)
    cards = monitor.views.cards(monitor.events(order="latest", sources=found.sources, watch=watch))
    return Response(to_atom(cards, found.label, monitor.uid, f"watch-{watch}"), media_type=ATOM)


@router.get("/watches/{watch}")
def watch_page(request: Request, monitor: Store, watch: Id, offset: Offset = 0) -> Response:
    found = monitor.watches.get(watch)
    stories = monitor.search(limit=PAGE, offset=offset, watch=watch)
    alerts = monitor.alerts(watch=watch, limit=5)
    firsts = monitor.views.first_reports(stories)
    return render(request, "watch.html", watch=found, page=stories, firsts=firsts, alerts=alerts, page_size=PAGE)


@router.post("/watches/{watch}/notify")
def set_addresses(request: Request, monitor: Store, watch: Id, notify: Annotated[str, Form()] = "") -> Response:
    addresses = monitor.watches.change(watch, notify=notify.splitlines()).notify
    return done(request, f"/watches/{watch}", f"Alerts go to {', '.join(addresses) or 'the log only'}")


@router.post("/watches/{watch}/test")
def send_a_test(request: Request, monitor: Store, watch: Id) -> Response:
    if errors := monitor.watches.test(watch):
        raise OptionError(f"the test did not arrive: {'; '.join(errors)}")
    return done(request, f"/watches/{watch}", "The test was sent, and each address accepted it.")


@router.post("/watches/{watch}/change")
def change_watch(request: Request, monitor: Store, watch: Id, label: Field = "", sources: Number = None) -> Response:
    monitor.watches.change(watch, label=label, sources=sources)
    return done(request, f"/watches/{watch}", "Saved.")


@router.post("/watches/{watch}/teach")
def teach(request: Request, monitor: Store, watch: Id, more: Number = None, fewer: Number = None) -> Response:
    monitor.watches.teach(watch, examples=more or (), rejected=fewer or ())
    return done(request, f"/watches/{watch}", "Noted. The follow has looked back again.")


@router.post("/watches/{watch}/remove")
def remove_watch(request: Request, monitor: Store, watch: Id) -> Response:
    return done(request, "/watches", f"Removed “{monitor.watches.remove(watch).label}”.")


@router.get("/alerts")
def alerts_page(request: Request, monitor: Store, watch: OfWatch = None, offset: Offset = 0) -> Response:
    alerts = monitor.alerts(watch=watch, limit=PAGE, offset=offset)
    return render(request, "alerts.html", watch=watch and monitor.watches.get(watch), page=alerts, page_size=PAGE)
