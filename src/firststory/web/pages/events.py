"""The pages of a storyline, an event and a story, and the forms and the log of corrections."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import Field

from firststory.core.errors import OptionError
from firststory.monitor.queries.event_view import READ_FOR_MENTIONS
from firststory.store.records import StoredStory
from firststory.web.jinja import done, render
from firststory.web.site import LARGEST_ID, Id, Offset, Store

TIMELINE_STORIES, STORYLINE_EVENTS, NEIGHBOURS = 60, 30, 7
SHORT_STORYLINE, MAIN_EVENTS, MAP_PLACES = 8, 5, 60
"""A short storyline is told from its start. A longer one leads with its main events, and then the newest."""
MOST_CORRECTIONS = 500
JUST_CORRECTED = timedelta(minutes=10)

router = APIRouter()


@router.get("/storylines/{storyline}")
def storyline_page(
    request: Request,
    monitor: Store,
    storyline: Id,
    order: Literal["newest", "oldest", "sources"] | None = None,
    offset: Offset = 0,
) -> Response:
    with monitor.views.transaction():
        found, main = monitor.storyline(storyline, order="sources", limit=MAIN_EVENTS)
        is_long = found.events > SHORT_STORYLINE
        order = order or ("newest" if is_long else "oldest")
        _, events = monitor.storyline(found.id, order=order, limit=STORYLINE_EVENTS, offset=offset)
        return render(
            request,
            "storyline.html",
            storyline=found,
            main=monitor.views.cards(main if is_long and not offset and order == "newest" else []),
            is_long=is_long,
            spread=[] if offset else monitor.spread(storyline=found.id),
            order=order,
            places=monitor.views.storyline_places(found.id, MAP_PLACES),
            page=events,
            cards=monitor.views.cards(events),
            page_size=STORYLINE_EVENTS,
        )


@router.get("/events/{event}")
def event_page(
    request: Request,
    monitor: Store,
    event: Id,
    offset: Offset = 0,
    correct: bool = False,
    find: Annotated[str, Query(max_length=200)] = "",
    story: Annotated[list[Annotated[int, Field(ge=1, le=LARGEST_ID)]] | None, Query()] = None,
    other: int | None = None,
) -> Response:
    """`story` and `other` are what was ticked and chosen before a search, or on another page of the timeline."""
    view = monitor.show(event, limit=TIMELINE_STORIES, offset=offset)
    if view.event.id != event:
        return done(request, f"/events/{view.event.id}", f"Event {event} was merged into this one.")
    standing = [one for one in monitor.corrections.all(event=event, limit=10) if not one.undone]
    corrections = [one for one in standing if correct or datetime.now(UTC) - one.time < JUST_CORRECTED]
    first = monitor.story(view.event.first_story)
    ticked, shown = monitor.views.stories_among(event, story or ()), {one.number for one in view.timeline}
    return render(
        request,
        "event.html",
        view=view,
        event=view.event,
        first=first,
        spread=[] if correct else monitor.spread(event),
        forgotten=monitor.views.forgotten_originals([first, *view.timeline]),
        timeline=_with_repeats(view.timeline),
        counted_in=READ_FOR_MENTIONS,
        page_size=TIMELINE_STORIES,
        histogram=monitor.views.event_histogram(event),
        neighbours=monitor.views.neighbours(view.event, NEIGHBOURS),
        follow=next((watch for watch in monitor.watches.all() if event in watch.events), None),
        corrections=corrections[:3],
        others=monitor.views.merge_candidates(view, find) if correct else None,
        chosen=other,
        ticked={one.number for one in ticked},
        ticked_elsewhere=[one for one in ticked if one.number not in shown],
    )


@router.get("/stories/{number}")
def story_page(request: Request, monitor: Store, number: Id) -> Response:
    story = monitor.story(number)
    event, revisions = monitor.event(story.event), monitor.revisions(number)
    forgotten = monitor.views.forgotten_originals([story])
    countries = [monitor.find_place(code)[0] for code in story.countries]
    return render(
        request, "story.html", story=story, event=event, revisions=revisions, forgotten=forgotten, countries=countries
    )


def _with_repeats(timeline: Sequence[StoredStory]) -> list[tuple[StoredStory, list[StoredStory]]]:
    """Each story with its copies and rewrites. One whose original is on another page stands by itself."""
    listed = {story.number: story for story in timeline}
    repeats: dict[int, list[StoredStory]] = {story.number: [] for story in timeline}
    for story in timeline:
        original = story
        while earlier := listed.get(original.copy_of or original.revision_of or 0):
            original = earlier
        if original is not story:
            repeats[original.number].append(story)
            del repeats[story.number]
    return [(listed[number], folded) for number, folded in repeats.items()]


@router.get("/corrections")
def corrections_page(request: Request, monitor: Store) -> Response:
    return render(request, "corrections.html", corrections=monitor.corrections.all(limit=MOST_CORRECTIONS))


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
    page = f"/events/{monitor.event(undone.event).id}" if undone.title else "/corrections"
    return done(request, page, f"Undone: {undone.description}.")
