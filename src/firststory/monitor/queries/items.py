"""Events as a digest tells them: by their stories in its period, and as they were known at its end."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from firststory.core.wording import shortened, shown_link
from firststory.monitor.queries.digest import Item
from firststory.store import events, stories
from firststory.store.database import Database
from firststory.store.periods import Activity
from firststory.store.records import Event
from firststory.summaries.choice import choose, is_plain
from firststory.summaries.summary import summarize

BATCH = 20


def items_of(db: Database, found: Sequence[Activity], until: float) -> Iterator[Item]:
    """They are described a few at a time, since a digest stops when it is full."""
    for start in range(0, len(found), BATCH):
        yield from _described(db, found[start : start + BATCH], until)


def _described(db: Database, found: Sequence[Activity], until: float) -> Iterator[Item]:
    ids = [one.event for one in found]
    known, named = {event.id: event for event in events.get(db, ids, until)}, events.named(db, ids)
    places = {number: at for at, number in enumerate(stories.by_time(db, (n for one in found for n in one.stories)))}
    samples = stories.samples(db, [sorted(one.stories, key=places.__getitem__) for one in found])
    numbers = [
        known[one.event].title_story
        if _is_titled_by(known[one.event], one)
        else cast(int, sample.stories[choose(sample).title].id)
        for one, sample in zip(found, samples, strict=True)
    ]
    for one, sample, story in zip(found, samples, stories.get(db, numbers), strict=True):
        event = known[one.event]
        headline = event.title if event.id in named else story.headline
        yield Item(
            event=event,
            headline=headline,
            factual=event.id in named or (story.kind not in ("comment", "roundup") and is_plain(story.as_story())),
            story=story.number,
            source=shortened(story.source),
            url=shown_link(story.url),
            new=bool(one.new),
            added=len(one.stories),
            sources=len(set(one.voices)),
            summary=replace(summarize(sample), headline=headline),
        )


def _is_titled_by(event: Event, activity: Activity) -> bool:
    """Whether the event's title tells of these stories. If not, it is old news or beside the filters."""
    return event.title_story in activity.stories or (bool(activity.new) and 2 * len(activity.stories) >= event.stories)
