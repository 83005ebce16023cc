"""Other streams that a labelled one could have been.

A model learns the streams that it sees. Cut to headlines, thinned, crowded and mixed with one-off stories, a few
labelled streams stand for many kinds of feed.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from firststory.core.story import Story, StoryId
from firststory.training.augmentation.large_events import large_events
from firststory.training.augmentation.lookalikes import with_lookalikes
from firststory.training.augmentation.templates import with_templates

Stream = list[Story]
SUMMARY_CHARACTERS = 280
LONG_CHARACTERS = 700
EVENTS_AT_ONCE = 400
LEAST_OF_A_TOP_STORY = 4
MOST_VARIED = 10_000
UNKNOWN_LANGUAGE = "zu"  # one with no stop words, stemmer or word frequencies
BACKGROUND = "<background>"
"""The label of a story that is in none of the stream's events, but may share one with another such story.

Its `path` holds the day on which it really appeared: two from days far apart are surely of different events.
"""


def variants(stream: Stream, background: Sequence[Story], rng: random.Random) -> list[Stream]:
    """The stream itself comes first. The others are made from its best-labelled stretch, to bound the cost."""
    whole, stream = stream, _best_stretch(stream)
    is_cut = _is_cut_at_midnight(stream)

    def base(stories: Stream = stream) -> Stream:
        return _jittered(stories, rng) if is_cut else stories

    found = [base(whole), _thinned(base(), rng), _undated(base()), _compressed(base(), rng)]
    found += [_some_events(base(), rng, count) for count in (3, 3, 5, 5, 8, 8, 15, 25, 40, 80)]
    largest = [_largest_events(base(), count) for count in (8, 15, 30, 60)]
    found += [*largest, *(_uneven(one, rng) for one in largest)]
    found += [_all_at_once(base(), rng, language) for language in ("", UNKNOWN_LANGUAGE)]
    shortened = [base()]
    if _median_length(stream) > LONG_CHARACTERS:
        shortened = [_cut(base(), SUMMARY_CHARACTERS), _cut(base(), 0)]
        found += [*shortened, _uneven(base(), rng), _split_in_two(base(), rng)]
        found += [_split_in_two(_in_bursts(large_events(base()), rng), rng) for _ in range(2)]
    elif _median_length(stream) > 0:
        found.append(_uneven(base(), rng))
    found += [with_lookalikes(_uneven(_thinned(base(), rng), rng), rng) for _ in range(2)]
    found += [with_templates(_some_events(base(), rng, size), rng) for size in (6, 20, 200)]
    if background:
        found += [among(_thinned(_compressed(one, rng), rng, 0.5), background, rng) for one in shortened]
    return [one for one in found if len(one) > 1]


def _best_stretch(stream: Stream) -> Stream:
    starts = range(0, max(len(stream) - MOST_VARIED, 0) + 1, MOST_VARIED // 10)
    stretches = (stream[start : start + MOST_VARIED] for start in starts)
    return max(stretches, key=lambda stretch: sum(story.event is not None for story in stretch))


def _events(stream: Stream) -> dict[StoryId | None, Stream]:
    events = defaultdict(list)
    for story in stream:
        events[story.event].append(story)
    return events


def _median_length(stream: Stream) -> int:
    return sorted(len(story.text) for story in stream)[len(stream) // 2]


def _in_time_order(stream: Stream) -> Stream:
    return sorted(stream, key=lambda story: story.time or 0) if all(story.time for story in stream) else stream


def _is_cut_at_midnight(stream: Stream) -> bool:
    """Whether no event spans two days, which tells of how the labels were collected and not of news."""
    days = [{story.time and story.time.date() for story in event} for event in _events(stream).values()]
    return all(story.time for story in stream) and all(len(event) == 1 for event in days)


def _jittered(stream: Stream, rng: random.Random) -> Stream:
    late = {event: rng.choice((0.0, 0.1, 0.3, 0.5)) for event in _events(stream)}
    moved = [
        replace(story, time=story.time + timedelta(1)) if story.time and rng.random() < late[story.event] else story
        for story in stream
    ]
    rng.shuffle(moved)
    return _in_time_order(moved)


def _thinned(stream: Stream, rng: random.Random, least: float = 0.1) -> Stream:
    shares = {event: least ** rng.random() for event in _events(stream)}
    return [story for story in stream if rng.random() < shares[story.event]]


def _undated(stream: Stream) -> Stream:
    return [replace(story, time=None) for story in stream]


def _compressed(stream: Stream, rng: random.Random) -> Stream:
    """The events moved by whole weeks into one twelfth of the time, so that look-alikes meet."""
    times = [story.time for story in stream if story.time]
    if len(times) < len(stream) or not times:
        return stream
    start, weeks = min(times), max((max(times) - min(times)).days // 7 // 12, 2)
    moved = []
    for event in _events(stream).values():
        week = ((event[0].time or start) - start).days // 7
        moved += [replace(story, time=(story.time or start) - timedelta(weeks=week - week % weeks)) for story in event]
    rng.shuffle(moved)
    return _in_time_order(moved)


def _all_at_once(stream: Stream, rng: random.Random, language: str) -> Stream:
    """Hundreds of events on one day, where time parts nothing and a careless linker makes them all one."""
    events = list(_events(stream).values())
    stories = [story for event in rng.sample(events, min(len(events), EVENTS_AT_ONCE)) for story in event]
    rng.shuffle(stories)
    return [replace(story, time=stream[0].time, lang=language or story.lang) for story in stories]


def _in_bursts(stream: Stream, rng: random.Random) -> Stream:
    """Each event told within a day or two of its start."""
    moved = []
    for event in _events(stream).values():
        start = event[0].time
        moved += [replace(story, time=start and start + timedelta(rng.choice((0, 0, 0, 1, 1, 2)))) for story in event]
    return moved


def _some_events(stream: Stream, rng: random.Random, count: int) -> Stream:
    """A short stream of a few events, as in a detector's first minutes."""
    events = list(_events(stream).values())
    stories = [story for event in rng.sample(events, min(count, len(events))) for story in event]
    chosen = set(map(id, rng.sample(stories, min(len(stories), 4 * count))))
    return [story for story in stream if id(story) in chosen]


def _largest_events(stream: Stream, count: int) -> Stream:
    """A feed of top stories, where next to nothing stands alone and a vague story is seldom new."""
    events = _events(stream)
    sizes = Counter({event: len(stories) for event, stories in events.items() if event is not None})
    largest = {event for event, size in sizes.most_common(count) if size >= LEAST_OF_A_TOP_STORY}
    return [story for story in stream if story.event in largest]


def _cut(stream: Stream, characters: int) -> Stream:
    return [cut_one(story, characters) for story in stream]


def cut_one(story: Story, characters: int) -> Story:
    if len(story.text) <= characters or not story.title:
        return story
    return replace(story, text=story.text[:characters].rpartition(" ")[0])


def _uneven(stream: Stream, rng: random.Random) -> Stream:
    """Headlines, summaries and whole articles in one stream."""
    return [cut_one(story, rng.choice((0, SUMMARY_CHARACTERS, len(story.text)))) for story in stream]


def _split_in_two(stream: Stream, rng: random.Random) -> Stream:
    """Each long article told as two, from different paragraphs, so that events of long articles can be large too."""
    retold = []
    for story in stream:
        sentences = story.text.replace("\n", " ").split(". ")
        if len(sentences) < 12:
            retold.append(story)
            continue
        sides = [0, 1, *(rng.randrange(2) for _ in sentences[2:])]
        first, second = (
            ". ".join(one for one, of in zip(sentences, sides, strict=True) if of == side) for side in (0, 1)
        )
        retold += [replace(story, text=first), replace(story, id=None, url="", source="", title="", text=second)]
    rng.shuffle(retold)
    return _in_time_order(retold)


def among(stream: Stream, background: Sequence[Story], rng: random.Random) -> Stream:
    """With two unlabelled stories for each of its own, as in a real feed, where most stories stand alone."""
    others = iter(rng.sample(background, min(len(background), 2 * len(stream))))
    mixed = []
    for story in stream:
        mixed.append(story)
        mixed += [_as_background(other, story) for other in islice(others, 2)]
    return mixed


def _as_background(other: Story, beside: Story) -> Story:
    return replace(other, time=beside.time, event=BACKGROUND, path=(other.time.toordinal() if other.time else 0,))
