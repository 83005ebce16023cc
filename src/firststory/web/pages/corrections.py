"""The forms that correct an event, and the log of corrections."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from firststory.core.errors import OptionError
from firststory.web.jinja import done, render
from firststory.web.site import Id, Store

router = APIRouter()


@router.get("/corrections")
def corrections_page(request: Request, monitor: Store) -> Response:
    corrections = monitor.corrections.all()[:500]
    forgotten = set(filter(monitor.views.is_forgotten, {correction.event for correction in corrections}))
    return render(request, "corrections.html", corrections=corrections, forgotten=forgotten)


@router.post("/events/{event}/rename")
def rename(request: Request, monitor: Store, event: Id, title: Annotated[str, Form()] = "") -> Response:
    return done(request, f"/events/{monitor.corrections.rename(event, title).event}")


@router.post("/events/{event}/regroup")
def regroup(
    request: Request,
    monitor: Store,
    event: Id,
    how: Annotated[Literal["merge", "move", "split"], Form()],
    story: Annotated[list[int] | None, Form()] = None,
    other: Annotated[int | None, Form()] = None,
) -> Response:
    if how != "merge" and not story:
        raise OptionError(f"no story is ticked. Tick those to {how} in the timeline.")
    if how == "split":
        correction = monitor.corrections.split(story or ())
    elif other is None:
        raise OptionError("no other event is chosen. Choose one from the list, or search for it.")
    elif how == "move":
        correction = monitor.corrections.move(story or (), to=other)
    else:
        correction = monitor.corrections.merge(other, into=event)
    return done(request, f"/events/{correction.event}")


@router.post("/corrections/{correction}/undo")
def undo(request: Request, monitor: Store, correction: Id) -> Response:
    undone = monitor.corrections.undo(correction)
    page = "/corrections" if monitor.views.is_forgotten(undone.event) else f"/events/{monitor.event(undone.event).id}"
    return done(request, page, f"Undone: {undone.description}.")
