"""The measures, as values: each has a name, and scores anyone's run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Generic, NamedTuple, TypeVar

from firststory.core.errors import OptionError
from firststory.evaluation.arrays import Array
from firststory.evaluation.contingency import RATES, Rate, Tables
from firststory.evaluation.outcome import Outcome
from firststory.evaluation.trials import Trials, Weighting

Subject = TypeVar("Subject")

_F_RATES: tuple[Rate, ...] = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Measure(Generic[Subject]):
    name: str
    score: Callable[[Subject, Array], float] = field(repr=False)
    """Takes a run with its gold labels, and how often to count each event: once, except in the bootstrap."""
    group: str = "Other"
    lower_is_better: bool = False
    needs_scores: bool = False


class Passes(NamedTuple):
    """What the on-line protocol found: the first-story decisions of each pass, and of all of them together."""

    each: Sequence[Trials]
    pooled: Trials


def _rates(
    prefix: str, group: str, tables: Callable[[Subject], Tables], rates: Iterable[Rate] = RATES, macro: bool = False
) -> list[Measure[Subject]]:
    average = Tables.macro if macro else Tables.micro

    def measure(rate: Rate) -> Measure[Subject]:
        return Measure(prefix + rate, lambda on, weights: average(tables(on), rate, weights), group, _is_error(rate))

    return [measure(rate) for rate in rates]


def _costs(prefix: str, group: str, trials: Callable[[Subject], Trials], by: Weighting) -> list[Measure[Subject]]:
    return [
        Measure(f"{prefix}cost", lambda on, weights: trials(on).cost(by, weights), group, True),
        Measure(f"{prefix}min_cost", lambda on, weights: trials(on).minimum_cost(by, weights), group, True, True),
    ]


def _is_error(rate: Rate) -> bool:
    return rate in ("miss", "false_alarm")


def _makkonen_mean(on: Outcome, weights: Array) -> float:
    return (on.makkonen_detection.micro("f1", weights) + on.makkonen_tracking.micro("f1", weights)) / 2


def _over_passes(rate: Rate) -> Measure[Passes]:
    def score(on: Passes, weights: Array) -> float:
        return Tables.merged((trials.tables for trials in on.each), weights).macro(rate)

    return Measure(f"macro_{rate}", score, "Mean of the passes", _is_error(rate))


CLUSTERING: list[Measure[Outcome]] = [
    Measure("b3_precision", lambda on, weights: on.overlap.b3_precision(weights), "Clusters"),
    Measure("b3_recall", lambda on, weights: on.overlap.b3_recall(weights), "Clusters"),
    Measure("b3_f1", lambda on, weights: on.overlap.b3_f1(weights), "Clusters"),
    Measure("ami", lambda on, weights: on.overlap.ami(weights), "Clusters"),
    Measure("ari", lambda on, weights: on.overlap.ari(weights), "Clusters"),
]
BEST_MATCH: list[Measure[Outcome]] = [
    *_rates("best_match_micro_", "Best clusters (Yang)", lambda on: on.matches.tables),
    *_rates("best_match_macro_", "Best clusters (Yang)", lambda on: on.matches.tables, macro=True),
]
FIRST_STORIES: list[Measure[Outcome]] = [
    *_rates("first_story_", "First stories", lambda on: on.first_stories.tables),
    *_costs("first_story_", "First stories", lambda on: on.first_stories, "story"),
    *_costs("topic_weighted_", "First stories", lambda on: on.first_stories, "topic"),
]
MAKKONEN: list[Measure[Outcome]] = [
    *_rates("makkonen_detection_", "Single pass (Makkonen)", lambda on: on.makkonen_detection, _F_RATES),
    *_rates("makkonen_tracking_", "Single pass (Makkonen)", lambda on: on.makkonen_tracking, _F_RATES),
    Measure("makkonen_mean_f1", _makkonen_mean, "Single pass (Makkonen)"),
]
TRACKING: list[Measure[Trials]] = [
    *_costs("", "Topic-weighted cost (NIST)", lambda on: on, "topic"),
    *_rates("micro_", "All topics together", lambda on: on.tables),
    *_rates("macro_", "Mean of the topics", lambda on: on.tables, macro=True),
]
ONLINE: list[Measure[Passes]] = [
    *_rates("micro_", "All passes together", lambda on: on.pooled.tables),
    *map(_over_passes, RATES),
    *_costs("first_story_", "Cost (NIST)", lambda on: on.pooled, "story"),
    *_costs("topic_weighted_", "Cost (NIST)", lambda on: on.pooled, "topic"),
]

Choice = Iterable[str | Measure[Any]] | str | Measure[Any] | None


def chosen(wanted: Choice, offered: Sequence[Measure[Subject]], scored: bool = True) -> list[Measure[Subject]]:
    """The measures that were asked for by name or by value, or else all that suit the run."""
    if wanted is None:
        return [measure for measure in offered if scored or not measure.needs_scores]
    by_name = {measure.name: measure for measure in offered}
    measures = []
    for item in [wanted] if isinstance(wanted, str | Measure) else wanted:
        if not isinstance(item, Measure) and item not in by_name:
            near = get_close_matches(str(item), by_name) or by_name
            raise OptionError(f"there is no measure {item!r} for this kind of run. Try {', '.join(near)}.")
        measure = item if isinstance(item, Measure) else by_name[item]
        if measure.needs_scores and not scored:
            raise OptionError(f'{measure.name} needs a "novelty" for every labelled story. Add it to the run.')
        measures.append(measure)
    return measures
