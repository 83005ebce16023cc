"""Corrections to events."""

from fastapi import APIRouter, Response

from firststory.store.records import Correction
from firststory.web.api.schemas import Body, Listing, Number, Numbers, Words, answer, listing
from firststory.web.site import Id, Store

router = APIRouter(prefix="/corrections", tags=["Corrections"])


class Merge(Body):
    events: Numbers
    into: Number


class Split(Body):
    stories: Numbers
    """Their numbers."""


class Move(Split):
    to: Number


class Rename(Body):
    event: Number
    title: Words


@router.get("", response_model=Listing[Correction])
def list_corrections(monitor: Store) -> Response:
    """Newest first."""
    return listing(monitor.corrections.all())


@router.post("/merge", response_model=Correction)
def merge_events(monitor: Store, merge: Merge) -> Response:
    """The merged events' ids then lead to `into`."""
    return answer(monitor.corrections.merge(merge.events, into=merge.into))


@router.post("/split", response_model=Correction)
def split_event(monitor: Store, split: Split) -> Response:
    """Make a new event of some of one event's stories, and of their copies."""
    return answer(monitor.corrections.split(split.stories))


@router.post("/move", response_model=Correction)
def move_stories(monitor: Store, move: Move) -> Response:
    """Put stories, and their copies, in another event."""
    return answer(monitor.corrections.move(move.stories, to=move.to))


@router.post("/rename", response_model=Correction)
def rename_event(monitor: Store, rename: Rename) -> Response:
    """An empty title lets a headline be chosen again."""
    return answer(monitor.corrections.rename(rename.event, rename.title))


@router.post("/{correction}/undo", response_model=Correction)
def undo_correction(monitor: Store, correction: Id) -> Response:
    """Later corrections to the same events must be undone first."""
    return answer(monitor.corrections.undo(correction))
