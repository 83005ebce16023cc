"""Score a run that has already been made."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from firststory.core.errors import OptionError
from firststory.core.records import Records
from firststory.evaluation.arrays import NONE
from firststory.evaluation.bootstrap import Bootstrap
from firststory.evaluation.columns import Columns, RunInput
from firststory.evaluation.gold import Gold, Stream
from firststory.evaluation.hierarchies import of_hierarchy
from firststory.evaluation.measures import BEST_MATCH, CLUSTERING, FIRST_STORIES, MAKKONEN, TRACKING, Choice, chosen
from firststory.evaluation.outcome import Outcome
from firststory.evaluation.results import Entry, Evaluation, measured
from firststory.evaluation.runs import Run
from firststory.evaluation.tracking import Examples, LabelledTopic, topics_of, tracking_entry


def evaluate(
    stream: Stream,
    run: RunInput,
    *,
    storylines: bool = False,
    measures: Choice = None,
    intervals: bool | Bootstrap = False,
    against: RunInput | None = None,
    examples: Examples | None = None,
    exhaustive: bool = False,
) -> Evaluation:
    """Score any system's run against a labelled stream.

    Args:
        stream: The labelled stories, or a `Gold` that has read their labels.
        run: Each story's `id` and `event`, and perhaps `new` and `novelty`: a file, a frame or records. It may also be
            a list of labels, or a dict from id to label. A run with `score` and `on_topic` is scored as tracking.
        storylines: Compare the run's `storyline` with the outermost label in `path`.
        measures: Names or `Measure` values. By default, all that suit the run.
        intervals: True, or a `Bootstrap`, for confidence intervals.
        against: Another run of the same stream, for paired intervals of the differences.
        examples: For tracking, how many stories give each topic (default 1), or the ids that gave a single topic.
        exhaustive: Count an unlabelled story against an event's best cluster, as Yang does.
    """
    gold = Gold.of(stream, storylines)
    runs = [Columns.of(run, gold)]
    if against is not None:
        runs.append(Columns.of(against, gold, "the other run"))

    if examples is not None or "on_topic" in runs[0].cells:
        if exhaustive:
            raise OptionError("exhaustive applies to the best clusters, and a tracking run has none. Leave it out.")
        tracked = [tracking_entry(gold, 1 if examples is None else examples, one) for one in runs]
        return measured(tracked[0], chosen(measures, TRACKING), intervals, *tracked[1:])

    entries = [_entry(gold, one, exhaustive) for one in runs]
    # `new` and `novelty` speak of events, so they say nothing about storylines.
    offered = CLUSTERING + BEST_MATCH if gold.storylines else CLUSTERING + FIRST_STORIES + BEST_MATCH + MAKKONEN
    if not gold.storylines and not all("event" in one.cells for one in runs):
        offered = FIRST_STORIES
    scored = all(entry.subject.run.novelty is not None for entry in entries)
    return measured(entries[0], chosen(measures, offered, scored), intervals, *entries[1:])


def evaluate_hierarchy(
    stream: Stream,
    hierarchy: Iterable[object],
    *,
    storylines: bool = False,
    measures: Choice = None,
    intervals: bool | Bootstrap = False,
    against: RunInput | None = None,
    exhaustive: bool = False,
) -> Evaluation:
    """Yang's measures where any cluster of a hierarchy may be an event's best match. The options are `evaluate`'s.

    The hierarchy is the result of `cluster`, an iterable of sets of ids, a SciPy linkage or a parent array. In the last
    two, nodes 0 to n - 1 are the stream's stories in order. `against` is a flat run.
    """
    gold = Gold.of(stream, storylines)
    leaves = Run(np.arange(len(gold)), np.full(len(gold), NONE), None)
    outcome = Outcome(gold, leaves, of_hierarchy(hierarchy, gold, gold.counted(exhaustive)), exhaustive)
    unmeasured = Evaluation("the hierarchy", gold, _counts(gold), best_matches=outcome.matches)
    other = None if against is None else _entry(gold, Columns.of(against, gold, "the other run"), exhaustive)
    return measured(Entry(outcome, len(gold.labels), unmeasured), chosen(measures, BEST_MATCH), intervals, other)


def topics(stream: Stream, examples: int = 1, *, storylines: bool = False) -> Records[LabelledTopic]:
    """The topics that a tracking run is scored on, each with the ids of its first `examples` stories."""
    return Records(topics_of(Gold.of(stream, storylines), examples))


def _entry(gold: Gold, columns: Columns, exhaustive: bool) -> Entry[Outcome]:
    run = Run.of(columns, gold)
    outcome = Outcome(gold, run, exhaustive=exhaustive)
    counts = _counts(gold) | {"clusters": len(np.unique(run.clusters[gold.labelled]))}
    curve = None if gold.storylines else partial(outcome.first_stories.curve, "story")
    unmeasured = Evaluation(columns.name, gold, counts, run.notes, make_curve=curve, best_matches=outcome.matches)
    return Entry(outcome, len(gold.labels), unmeasured)


def _counts(gold: Gold) -> dict[str, int]:
    kind = "storylines" if gold.storylines else "events"
    return {"stories": len(gold), "labelled": len(gold.labelled), kind: len(gold.labels)}
