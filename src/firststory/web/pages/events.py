"""The pages of a storyline, an event and a story, and the forms and the log of corrections."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response

from firststory.core.errors import OptionError
from firststory.monitor.queries.event_view import READ_FOR_MENTIONS
from firststory.store.records import PlaceCount, StoredStory
from firststory.web.jinja import done, render
from firststory.web.site import Id, Offset, Store

TIMELINE_STORIES, STORYLINE_EVENTS, NEIGHBOURS = 60, 30, 7
JUST_CORRECTED = timedelta(minutes=10)

router = APIRouter()


@router.get("/storylines/{storyline}")
def storyline_page(request: Request, monitor: Store, storyline: Id, offset: Offset = 0) -> Response:
    found, events = monitor.storyline(storyline, limit=STORYLINE_EVENTS, offset=offset)
    places = [PlaceCount(*one) for one in Counter(event.place for event in events if event.place).most_common()]
    title = monitor.views.leading_events([found.id], 1)[0][0].title
    listed = {"page": events, "cards": monitor.views.cards(events), "page_size": STORYLINE_EVENTS}
    return render(request, "storyline.html", storyline=found, title=title, places=places, **listed)


@router.get("/events/{event}")
def event_page(
    request: Request,
    monitor: Store,
    event: Id,
    offset: Offset = 0,
    correct: bool = False,
    find: Annotated[str, Query(max_length=200)] = "",
) -> Response:
    view = monitor.show(event, limit=TIMELINE_STORIES, offset=offset)
    if view.event.id != event:
        return done(request, f"/events/{view.event.id}", f"Event {event} was merged into this one.")
    standing = [one for one in monitor.corrections.all() if one.event == event and not one.undone]
    corrections = [one for one in standing if correct or datetime.now(UTC) - one.time < JUST_CORRECTED]
    first = monitor.story(view.event.first_story)
    return render(
        request,
        "event.html",
        view=view,
        event=monitor.views.titled([view.event])[0],
        first=first,
        forgotten=monitor.views.forgotten_originals([first, *view.timeline]),
        timeline=_with_repeats(view.timeline),
        counted_in=READ_FOR_MENTIONS,
        page_size=TIMELINE_STORIES,
        histogram=monitor.views.event_histogram(event),
        neighbours=monitor.views.neighbours(view.event, NEIGHBOURS),
        follow=next((watch for watch in monitor.watches.all() if event in watch.events), None),
        corrections=corrections[:3],
        others=monitor.views.merge_candidates(view, find) if correct else None,
    )


@router.get("/stories/{number}")
def story_page(request: Request, monitor: Store, number: Id) -> Response:
    story = monitor.story(number)
    event, revisions = monitor.views.titled([monitor.event(story.event)])[0], monitor.revisions(number)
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
