"""Teaching a follow, and taking it back."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from firststory.core.errors import NotFoundError, OptionError
from firststory.web.jinja import done, render
from firststory.web.site import Id, Store

MOST_SHOWN = 200
Number = Annotated[int | None, Form()]

router = APIRouter()


@router.post("/watches/{watch}/teach")
def teach(request: Request, monitor: Store, watch: Id, more: Number = None, fewer: Number = None) -> Response:
    if not (story := more or fewer):
        raise OptionError("no story was chosen. Press More like this or Not this beside one.")
    monitor.watches.teach(watch, examples=more or (), rejected=fewer or ())
    lesson = next(one for one in monitor.watches.lessons(watch) if one.story == story)
    return done(request, f"/watches/{watch}", f"That {lesson.change}. See which, or undo it, under What you taught it.")


@router.get("/watches/{watch}/lessons/{story}")
def lesson_page(request: Request, monitor: Store, watch: Id, story: Id) -> Response:
    if (lesson := next((one for one in monitor.watches.lessons(watch) if one.story == story), None)) is None:
        raise NotFoundError(f"follow {watch} was not taught story {story}.")
    changed = [monitor.story(number) for number in (*lesson.added, *lesson.removed)[::-1][:MOST_SHOWN]]
    return render(request, "lesson.html", watch=monitor.watches.get(watch), lesson=lesson, changed=changed)


@router.post("/watches/{watch}/lessons/{story}/undo")
def undo_lesson(request: Request, monitor: Store, watch: Id, story: Id) -> Response:
    return done(request, f"/watches/{watch}", f"Taken back. That {monitor.watches.undo(watch, story).change}.")
