"""What a follow was taught."""

from fastapi import APIRouter, Response

from firststory.monitor.follows.teaching import Lesson
from firststory.web.api.schemas import Listing, answer, listing
from firststory.web.site import Id, Store

router = APIRouter(tags=["Watches"])


@router.get("/watches/{watch}/examples", response_model=Listing[Lesson])
def list_lessons(monitor: Store, watch: Id) -> Response:
    """A follow's examples and rejected stories, the latest first, with the matches that each added or removed."""
    return listing(monitor.watches.lessons(watch))


@router.delete("/watches/{watch}/examples/{story}", response_model=Lesson)
def undo_lesson(monitor: Store, watch: Id, story: Id) -> Response:
    """Take back an example or a rejection. The answer has the matches that this added and removed."""
    return answer(monitor.watches.undo(watch, story))
