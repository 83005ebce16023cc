"""Events as a digest tells them: by their stories in its period, and as they were known at its end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from firststory.core.wording import shortened, shown_link
from firststory.monitor.queries.digest import Item
from firststory.store import events, stories
from firststory.store.database import Database
from firststory.store.periods import Activity
from firststory.store.records import Event
from firststory.summaries.choice import choose, is_plain
from firststory.summaries.passages import passage
from firststory.summaries.sample import Sample, even_sample
from firststory.summaries.sentences import stems_of
from firststory.summaries.summary import summarize

BATCH = 20
SAME_NEWS = 0.5
"""A headline says nothing new if one earlier text has more than this share of its stems."""
EARLIER_HEADLINES = 60
"""So many of an event's stories from before the period stand for what the reader has heard."""
FRESH_SHARE = 0.25
"""An older event has news if this share of its headlines says something new. Fewer may be strays."""


class _Telling(NamedTuple):
    sample: Sample
    story: int
    repeated: bool


def items_of(db: Database, found: Sequence[Activity], until: float) -> Iterator[Item]:
    """They are described a few at a time, since a digest stops when it is full."""
    for start in range(0, len(found), BATCH):
        yield from _described(db, found[start : start + BATCH], until)


def _described(db: Database, found: Sequence[Activity], until: float) -> Iterator[Item]:
    ids = [one.event for one in found]
    known, named = {event.id: event for event in events.get(db, ids, until)}, events.named(db, ids)
    members = stories.of_events(db, ids, until)
    tellings = [_telling(db, known[one.event], one, numbers) for one, numbers in zip(found, members, strict=True)]
    told = stories.get(db, [telling.story for telling in tellings])
    for one, (sample, _, repeated), story in zip(found, tellings, told, strict=True):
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
            repeated=repeated and event.id not in named,
        )


def _telling(db: Database, event: Event, activity: Activity, members: list[int]) -> _Telling:
    """`members` are all the event's stories, oldest first."""
    own = stories.by_time(db, activity.stories)
    [sample] = stories.samples(db, [own])
    story = event.title_story if _is_titled_by(event, activity) else _title_story(sample)
    if activity.new or own[0] not in members:
        return _Telling(sample, story, False)
    earlier = even_sample(members[: members.index(own[0])], EARLIER_HEADLINES)
    said = [headline_stems(one.headline) for one in stories.get(db, earlier)]
    if not repeats(stories.get(db, [story])[0].headline, said):
        return _Telling(sample, story, False)
    fresh = [cast(int, one.id) for one in sample.stories if is_plain(one) and not repeats(one.headline, said)]
    if len(fresh) < FRESH_SHARE * len(sample.stories):
        return _Telling(sample, story, True)
    [sample] = stories.samples(db, [fresh])
    return _Telling(sample, _title_story(sample), False)


def _title_story(sample: Sample) -> int:
    return cast(int, sample.stories[choose(sample).title].id)


def _is_titled_by(event: Event, activity: Activity) -> bool:
    """Whether the event's title tells of these stories. If not, it is old news or beside the filters."""
    return event.title_story in activity.stories or (bool(activity.new) and 2 * len(activity.stories) >= event.stories)


def headline_stems(*texts: str) -> frozenset[str]:
    return stems_of(passage(" ".join(texts), "en"))


def share(stems: frozenset[str], said: frozenset[str]) -> float:
    return len(stems & said) / max(len(stems), 1)


def repeats(headline: str, said: Iterable[frozenset[str]]) -> bool:
    own = headline_stems(headline)
    return any(share(own, one) > SAME_NEWS for one in said)
