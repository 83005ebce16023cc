"""Tracking: a topic is given by its first few stories, and judged on the labelled stories after them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from firststory.core.errors import Command, InputError, Option, OptionError, Remedy
from firststory.core.story import StoryId
from firststory.evaluation.arrays import NONE, Array, first_of_each, numbered
from firststory.evaluation.columns import Columns
from firststory.evaluation.gold import Gold, is_missing
from firststory.evaluation.results import Entry, Evaluation
from firststory.evaluation.runs import first_places, places_of
from firststory.evaluation.trials import Trials

SMALLEST_TOPIC = 5

Examples = int | Sequence[StoryId]


@dataclass(frozen=True, slots=True)
class LabelledTopic:
    event: StoryId
    examples: tuple[StoryId, ...]
    places: tuple[int, ...]
    """Where the examples stand in the stream, from 0."""

    def to_dict(self) -> dict[str, Any]:
        return {"event": self.event, "examples": list(self.examples)}


def topics_of(gold: Gold, examples: Examples) -> list[LabelledTopic]:
    """Every event of five or more stories with that many examples, or the one topic whose examples are named."""
    if isinstance(examples, Iterable):
        return [_named_topic(gold, [examples] if isinstance(examples, str) else examples)]
    if examples < 1:
        raise OptionError(f"examples is {examples}. A topic needs at least one; 1, 2 and 4 are usual.")
    smallest = max(SMALLEST_TOPIC, examples + 1)
    topics = [_topic(gold, places[:examples].tolist()) for places in gold.members if len(places) >= smallest]
    if not topics:
        raise InputError(
            f"{gold.name} has no topic to track: a topic is an event of {smallest} or more stories, and its largest "
            f"has {gold.sizes.max()}.",
            Remedy("Name the examples of a smaller one", Option("examples", ["ID"])),
        )
    return topics


def _topic(gold: Gold, places: Sequence[int]) -> LabelledTopic:
    return LabelledTopic(gold.labels[gold.events[places[0]]], tuple(gold.ids[place] for place in places), tuple(places))


def _named_topic(gold: Gold, examples: Iterable[StoryId]) -> LabelledTopic:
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


class TopicRun(NamedTuple):
    """What a run says of the stories of one topic."""

    places: Array
    scores: Array
    on_topic: Array


def tracking_entry(gold: Gold, examples: Examples, run: Columns) -> Entry[Trials]:
    topics = topics_of(gold, examples)
    if not isinstance(examples, Iterable) and None in (named := run.cells.get("example", [None] * len(run))):
        raise InputError(
            f'{run.where(named.index(None))} has no "example", so its topic is unknown.',
            Remedy("Name the examples", Option("examples", ["ID"])),
        )
    numbers, strays = _topic_numbers(run, gold, topics)
    if strays and (numbers == NONE).all():
        raise InputError(
            f"{run.name} tracks from the example {strays[0]}, and from none of the topics' own, such as "
            f"{topics[0].examples[0]!r}.",
            Remedy("List those, or name yours", Command.LIST_EXAMPLES, Option("examples", ["ID"])),
        )
    notes = [f"{run.name}: examples that start no topic are not scored: {len(strays):,} of them."] if strays else []
    return entry_of(gold, topics, topic_runs(run, gold, topics, numbers), run.name, notes)


def _topic_numbers(run: Columns, gold: Gold, topics: Sequence[LabelledTopic]) -> tuple[Array, list[str]]:
    """Each record's topic or NONE, and the examples that start no topic. An `example` may be a list of ids."""
    topic_at = {place: number for number, topic in enumerate(topics) for place in topic.places}
    cells = run.cells.get("example", [None] * len(run))
    codes, _ = numbered(map(str, cells))
    numbers, strays = [], []
    for record in np.flatnonzero(first_of_each(codes)).tolist():
        example = topics[0].examples if is_missing(cells[record]) and len(topics) == 1 else cells[record]
        ids = example if isinstance(example, list | tuple | np.ndarray) else [example]
        found = {topic_at.get(gold.places(story_id, run.where(record))[0], NONE) for story_id in ids}
        numbers.append(found.pop() if len(found) == 1 else NONE)
        if numbers[-1] == NONE:
            strays.append(str(example))
    return np.array(numbers, np.int64)[codes], strays


def topic_runs(run: Columns, gold: Gold, topics: Sequence[LabelledTopic], numbers: Array) -> Iterator[TopicRun]:
    """For each topic in turn, given the number of each record's topic."""
    firsts, scores, flags = first_places(run, gold), run.scores("score"), run.flags("on_topic")
    if len(lacking := np.flatnonzero(np.isnan(scores) | (flags == NONE))):
        raise InputError(
            f'{run.where(int(lacking[0]))}: a tracking record needs both "score" and "on_topic". Add them.'
        )
    for number, topic in enumerate(topics):
        records = np.flatnonzero(numbers == number)
        yield TopicRun(places_of(run, records, firsts, gold, topic.places[-1]), scores[records], flags[records] == 1)


def entry_of(
    gold: Gold, topics: Sequence[LabelledTopic], runs: Iterable[TopicRun], name: str, notes: Sequence[str] = ()
) -> Entry[Trials]:
    parts, silent = [], 0
    for number, one in enumerate(runs):
        parts.append(_trials(gold, topics, number, one))
        silent += not len(one.places)
    trials = Trials.pooled(parts)
    if silent:
        notes = [*notes, f"{name} says nothing about {silent:,} of the {len(topics):,} topics, which count as missed."]
    counts = {"topics": len(topics), "examples": len(topics[0].examples)}
    return Entry(trials, len(topics), Evaluation(name, gold, counts, notes, make_curve=partial(trials.curve, "topic")))


def _trials(gold: Gold, topics: Sequence[LabelledTopic], number: int, topic_run: TopicRun) -> Trials:
    """A story that the run leaves out is off topic at every threshold."""
    last = topics[number].places[-1]
    scores, flags = np.full(len(gold), -np.inf), np.zeros(len(gold), bool)
    scores[topic_run.places], flags[topic_run.places] = topic_run.scores, topic_run.on_topic
    later = gold.labelled[gold.labelled > last]
    truth = gold.events[later] == gold.events[last]
    return Trials(len(topics), np.full(len(later), number), truth, flags[later], scores[later], every_topic=True)
