"""Tracking: a topic is given by its first few stories, and judged on the labelled stories after them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from firststory.errors import InputError, OptionError
from firststory.evaluation.arrays import NONE
from firststory.evaluation.gold import Gold
from firststory.evaluation.results import Entry, Evaluation
from firststory.evaluation.runs import Row, repeated
from firststory.evaluation.trials import Trials
from firststory.story import StoryId

SMALLEST_TOPIC = 5

Examples = int | Sequence[StoryId]


@dataclass(frozen=True, slots=True)
class Topic:
    event: StoryId
    examples: tuple[StoryId, ...]
    places: tuple[int, ...]
    """Where the examples stand in the stream, from 0."""

    def to_dict(self) -> dict[str, Any]:
        return {"event": self.event, "examples": list(self.examples)}


def topics_of(gold: Gold, examples: Examples) -> list[Topic]:
    """Every event of five or more stories with that many examples, or the one topic whose examples are named."""
    if not isinstance(examples, int):
        return [_named_topic(gold, [examples] if isinstance(examples, str) else examples)]
    if examples < 1:
        raise OptionError(f"examples is {examples}. A topic needs at least one; 1, 2 and 4 are usual.")
    smallest = max(SMALLEST_TOPIC, examples + 1)
    topics = [_topic(gold, places[:examples].tolist()) for places in gold.members if len(places) >= smallest]
    if not topics:
        raise InputError(
            f"{gold.name} has no topic to track: a topic is an event of {smallest} or more stories, and its largest "
            f"has {gold.sizes.max()}. Name the examples of a smaller one with --example ID."
        )
    return topics


def _topic(gold: Gold, places: Sequence[int]) -> Topic:
    return Topic(gold.labels[gold.events[places[0]]], tuple(gold.ids[place] for place in places), tuple(places))


def _named_topic(gold: Gold, examples: Iterable[StoryId]) -> Topic:
    places = sorted({gold.places(example, "the examples")[0] for example in examples})
    events = set(gold.events[places].tolist())
    if len(events) != 1 or NONE in events:
        named = [gold.ids[place] for place in places]
        raise OptionError(f"the examples {named} are not labelled as one event in {gold.name}. Choose some that are.")
    if gold.members[events.pop()][-1] == places[-1]:
        raise OptionError(
            f"no story of its event follows the example {gold.ids[places[-1]]!r} in {gold.name}. Choose an earlier one."
        )
    return _topic(gold, places)


def is_tracking(rows: Sequence[Row]) -> bool:
    return bool(rows) and "on_topic" in rows[0].fields


def tracking_entry(gold: Gold, examples: Examples, rows: Sequence[Row], name: str) -> Entry[Trials]:
    """Deal records out to the topics. A record's `example` is one of its topic's examples, or a list of them."""
    topics = topics_of(gold, examples)
    topic_at = {place: topic for topic in topics for place in topic.places}
    said: dict[Topic, list[Row]] = defaultdict(list)
    strays = set()
    for row in rows:
        example = row.get("example")
        if example is None:
            if isinstance(examples, int):
                raise InputError(
                    f'{row.where} has no "example", so its topic is unknown. Name the examples with --example ID.'
                )
            said[topics[0]].append(row)
            continue
        named = list(example) if isinstance(example, list | tuple | np.ndarray) else [example]
        places = [place for story_id in named for place in gold.places(story_id, row.where)[:1]]
        if places and all(place in topic_at for place in places):
            said[topic_at[places[0]]].append(row)
        else:
            strays.add(str(example))
    if strays and not said:
        raise InputError(
            f"{name} tracks from the example {min(strays)}, and from none of the topics' own, such as "
            f"{topics[0].examples[0]!r}. List those with --list-examples, or name yours with --example ID."
        )
    notes = [f"{name}: examples that start no topic are not scored: {len(strays):,} of them."] if strays else []
    return entry_of(gold, topics, said, name, notes)


def entry_of(
    gold: Gold, topics: Sequence[Topic], said: Mapping[Topic, Sequence[Row]], name: str, notes: Sequence[str] = ()
) -> Entry[Trials]:
    parts = [_trials(gold, topics, number, said.get(topic, ())) for number, topic in enumerate(topics)]
    trials = Trials.pooled(parts)
    if silent := sum(not said.get(topic) for topic in topics):
        notes = [*notes, f"{name} says nothing about {silent:,} of the {len(topics):,} topics, which count as missed."]
    counts = {"topics": len(topics), "examples": len(topics[0].examples)}
    return Entry(trials, len(topics), Evaluation(name, gold, counts, notes, make_curve=partial(trials.curve, "topic")))


def _trials(gold: Gold, topics: Sequence[Topic], number: int, rows: Iterable[Row]) -> Trials:
    """A story that the run leaves out is off topic at every threshold."""
    last = topics[number].places[-1]
    scores, said = np.full(len(gold), -np.inf), np.zeros(len(gold), bool)
    by_story: dict[tuple[int, ...], list[Row]] = defaultdict(list)
    for row in rows:
        by_story[tuple(gold.places(row.get("id"), row.where))].append(row)
    for places, records in by_story.items():
        if len(records) > len(places):
            raise repeated(records[len(places)], gold)
        # Of the stories that share an id, a run may have skipped those up to the last example.
        skipped = min(sum(place <= last for place in places), len(places) - len(records))
        for place, row in zip(places[skipped:], records, strict=False):
            score, flag = row.score("score"), row.flag("on_topic")
            if score is None or flag is None:
                raise InputError(f'{row.where}: a tracking record needs both "score" and "on_topic". Add them.')
            scores[place], said[place] = score, flag
    later = gold.labelled[gold.labelled > last]
    truth = gold.events[later] == gold.events[last]
    return Trials(len(topics), np.full(len(later), number), truth, said[later], scores[later], every_topic=True)
