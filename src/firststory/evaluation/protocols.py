"""Evaluations that run a system several times. The system is any callable, and never sees a label."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from firststory.core.errors import OptionError
from firststory.core.story import Story, StoryId
from firststory.evaluation.bootstrap import Bootstrap
from firststory.evaluation.columns import Columns, RunInput
from firststory.evaluation.gold import Gold, name_of
from firststory.evaluation.measures import ONLINE, TRACKING, Choice, Passes, chosen
from firststory.evaluation.outcome import Outcome
from firststory.evaluation.results import Entry, Evaluation, measured
from firststory.evaluation.runs import Run
from firststory.evaluation.tracking import LabelledTopic, TopicRun, entry_of, topic_runs, topics_of
from firststory.evaluation.trials import Trials
from firststory.files import StoryInput, numbered, read

Detect = Callable[[list[Story]], RunInput]
Track = Callable[[list[Story], list[StoryId]], RunInput]


def online_protocol(
    stream: StoryInput,
    detect: Detect,
    *,
    passes: int = 11,
    measures: Choice = None,
    intervals: bool | Bootstrap = False,
    against: Detect | None = None,
) -> Evaluation:
    """Yang's on-line evaluation: after each pass, take every event's first story out and run `detect` afresh.

    Args:
        stream: The labelled stories.
        detect: Takes a list of stories, and returns a run as `evaluate` takes it.
        passes: The most passes to make. They end early if no labelled story is left.
        measures: Names or `Measure` values. By default, all of `ONLINE`.
        intervals: True, or a `Bootstrap`, for confidence intervals.
        against: A second detector, for paired intervals of the differences.
    """
    if passes < 1:
        raise OptionError(f"passes is {passes}. Choose 1 or more; Yang makes 11.")
    stories, gold = _read(stream)
    entries = [_passes(stories, gold, system, passes, name) for name, system in _systems(detect, against)]
    scored = all(entry.subject.pooled.scores is not None for entry in entries)
    return measured(entries[0], chosen(measures, ONLINE, scored), intervals, *entries[1:])


def tracking_protocol(
    stream: StoryInput,
    track: Track,
    *,
    examples: Iterable[int] = (1, 2, 4),
    storylines: bool = False,
    measures: Choice = None,
    intervals: bool | Bootstrap = False,
    against: Track | None = None,
) -> dict[int, Evaluation]:
    """Track every event of five or more stories from its first 1, 2 and 4, and give a result for each number.

    Args:
        stream: The labelled stories.
        track: Takes the stories and the examples' ids. Returns `id`, `score` and `on_topic` for the later stories.
        examples: The numbers of examples to try.
        storylines: Track the outermost labels in `path`, in place of the events.
        measures: Names or `Measure` values. By default, all of `TRACKING`.
        intervals: True, or a `Bootstrap`, for confidence intervals.
        against: A second tracker, for paired intervals of the differences.
    """
    stories, gold = _read(stream, storylines)
    wanted, results = chosen(measures, TRACKING), {}
    for count in examples:
        topics, entries = topics_of(gold, count), []
        for name, system in _systems(track, against):
            entries.append(entry_of(gold, topics, _topic_runs(stories, gold, system, topics, name), name))
        results[count] = measured(entries[0], wanted, intervals, *entries[1:])
    return results


def _read(stream: StoryInput, storylines: bool = False) -> tuple[list[Story], Gold]:
    """The stories as a system under test may see them, and their labels."""
    if isinstance(stream, Gold):
        raise OptionError("a protocol runs a system on the stories, and a Gold has only their labels. Give the stream.")
    stories = list(numbered(read(stream).as_stream()))
    gold = Gold.of(stories, storylines, name_of(stream, "the stream"))
    return [replace(story, event=None, path=()) for story in stories], gold


def _topic_runs(
    stories: list[Story], gold: Gold, track: Track, topics: list[LabelledTopic], name: str
) -> Iterator[TopicRun]:
    for topic in topics:
        run = Columns.of(track(list(stories), list(topic.examples)), gold, name)
        yield from topic_runs(run, gold, [topic], np.zeros(len(run), np.int64))


def _systems(system: Callable[..., Any], other: Callable[..., Any] | None) -> list[tuple[str, Callable[..., Any]]]:
    if not callable(system) or not (other is None or callable(other)):
        raise OptionError('a system must be a function, such as lambda stories: firststory.detect(stories, "yang").')
    return [("the system", system)] + ([] if other is None else [("the other system", other)])


def _passes(stories: Sequence[Story], gold: Gold, detect: Detect, passes: int, name: str) -> Entry[Passes]:
    rank = np.full(len(gold), np.inf)  # an unlabelled story is never taken out
    for places in gold.members:
        rank[places] = np.arange(len(places))
    each, notes = [], {}
    for skipped in range(min(passes, gold.sizes.max())):
        kept = np.flatnonzero(rank >= skipped).tolist()
        # Events keep their numbers, so that the bootstrap draws an event in all the passes at once.
        left = replace(
            gold,
            name=f"pass {skipped + 1} of {gold.name}",
            ids=[gold.ids[place] for place in kept],
            times=[gold.times[place] for place in kept],
            events=gold.events[kept],
            rows=range(len(kept)),
        )
        run = Run.of(Columns.of(detect([stories[place] for place in kept]), left, name), left)
        notes.update(dict.fromkeys(run.notes))
        each.append(Outcome(left, run).first_stories)
    pooled = Trials.pooled(each)
    counts = {"passes": len(each), "events": len(gold.labels), "targets": int(pooled.truth.sum())}
    unmeasured = Evaluation(name, gold, counts, list(notes), make_curve=partial(pooled.curve, "story"))
    return Entry(Passes(each, pooled), len(gold.labels), unmeasured)
