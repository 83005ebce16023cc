"""The plots of Yang's Figures 3 to 9. Each function returns a matplotlib Figure, and saves it if given a path."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC
from functools import partial
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from firststory.core.errors import InputError, NotFoundError, OptionError, import_extra
from firststory.core.story import StoryId
from firststory.evaluation.arrays import Array
from firststory.evaluation.best_match import BestMatch
from firststory.evaluation.gold import Gold, id_key
from firststory.evaluation.results import Evaluation, short_names
from firststory.evaluation.trials import Curve
from firststory.results.figures import Target, mark_dates, new_figure, saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DET_TICKS = (0.01, 0.1, 0.5, 2, 5, 10, 20, 40, 60, 80, 90, 95, 99)
DET_EDGES = (0.00005, 0.995)
MOST_BARS, MOST_PANELS = 60, 36
DAY = 86_400
EVENT_COLOUR, SHARED_COLOUR, STRAY_COLOUR = "#4d4d4d", "#1f77b4", "#ff7f0e"

Results = Evaluation | Sequence[Evaluation] | Mapping[Any, Evaluation]


def plot_det(results: Results, path: Target = None) -> "Figure":
    """Misses against false alarms on normal-deviate axes, for one result, several, or a dict from names to them."""
    figure = new_figure(path, 6, 6)
    axes = figure.subplots()
    lines = []
    for name, curve in _curves(results):
        # No misses lies at infinity, and a line towards it would show rates that no threshold gives.
        shown, cheapest = curve.miss >= DET_EDGES[0], int(curve.cost.argmin())
        (line,) = axes.plot(deviates(curve.false_alarm[shown]), deviates(curve.miss[shown]))
        mark = partial(axes.plot, color=line.get_color(), clip_on=False)
        mark(deviates(curve.actual.false_alarm), deviates(curve.actual.miss), "o")
        if curve.cost[cheapest] < 1:
            mark(deviates(curve.false_alarm[cheapest]), deviates(curve.miss[cheapest]), "^", mfc="w")
        lines.append((line, f"{name} (minimum cost {min(curve.cost[cheapest], 1):.3f})"))
    ticks = deviates(np.array(DET_TICKS) / 100)
    for set_ticks in (axes.set_xticks, axes.set_yticks):
        set_ticks(ticks, [f"{tick:g}" for tick in DET_TICKS])
    lines.append((axes.plot(ticks, -ticks, ":", color="grey")[0], "chance"))
    limits = deviates(np.array(DET_EDGES))
    axes.set(
        xlim=limits, ylim=limits, xlabel="False alarms (%)", ylabel="Misses (%)", title="Detection error trade-off"
    )
    _add_legend(axes, lines, {"o": "the run's decisions", "^": "minimum cost"})
    return saved(figure, path)


def plot_recall_precision(results: Results, path: Target = None) -> "Figure":
    """Precision against recall as the threshold moves, not interpolated."""
    figure = new_figure(path, 6, 6)
    axes = figure.subplots()
    lines = []
    for name, curve in _curves(results):
        (line,) = axes.plot(curve.recall, curve.precision)
        axes.plot(1 - curve.actual.miss, curve.actual.precision, "o", color=line.get_color())
        lines.append((line, name))
    axes.set(xlim=(-0.02, 1.02), ylim=(0, 1.02), xlabel="Recall", ylabel="Precision", title="Recall and precision")
    _add_legend(axes, lines, {"o": "the run's decisions"})
    return saved(figure, path)


def plot_histograms(result: Evaluation, path: Target = None, *, events: int | Iterable[StoryId] = 12) -> "Figure":
    """An event's stories over time above the axis, and its best cluster's below: a perfect match is symmetric.

    `events` is how many of the largest to show, or their labels.
    """
    matches = _chosen_matches(result, events)
    columns = min(len(matches), 3 if len(matches) <= 12 else 4)
    rows = math.ceil(len(matches) / columns)
    figure = new_figure(path, max(4 * columns, 7), 2.4 * rows + 0.6)
    seconds = _seconds(result.gold)
    for panel, match in enumerate(matches, start=1):
        _draw_histograms(figure.add_subplot(rows, columns, panel), match, seconds)
    labels = ["the event", "its best cluster: stories of the event", "its best cluster: other stories"]
    patch = import_extra("matplotlib.patches", "plots").Patch
    keys = [patch(color=colour) for colour in (EVENT_COLOUR, SHARED_COLOUR, STRAY_COLOUR)]
    figure.legend(keys, labels, loc="outside upper center", ncols=3, frameon=False)
    return saved(figure, path)


def deviates(rates: Array | float) -> Array:
    """Rates as standard normal deviates. Those beyond the axes, 0 and 1 among them, are drawn at the edge."""
    inside = np.clip(rates, *DET_EDGES)
    return np.asarray(np.vectorize(NormalDist().inv_cdf, [float])(inside))


def _curves(results: Results) -> Iterator[tuple[str, Curve]]:
    if not isinstance(results, Mapping) or isinstance(results, Evaluation):
        listed = [results] if isinstance(results, Evaluation) else list(results)
        listed += [result.against for result in listed[:1] if result.against]
        named = list(zip(short_names(listed), listed, strict=True))
    else:
        named = list(results.items())
    for name, result in named:
        if result.curve is None or not len(result.curve.thresholds):
            raise InputError(
                f'{result.name} has no scores to draw a curve from. It needs a "novelty" for every labelled story, '
                'or a "score" for tracking; storylines have no curve.'
            )
        yield str(name), result.curve


def _chosen_matches(result: Evaluation, events: int | Iterable[StoryId]) -> Sequence[BestMatch]:
    if not result.matches:
        raise InputError(f"{result.name} has no clusters to draw. Histograms need a run of detect or cluster.")
    if isinstance(events, int):
        matches = list(result.matches[: max(events, 0)])
    else:
        by_label, matches = {id_key(match.event): match for match in result.matches}, []
        for label in [events] if isinstance(events, str) else events:
            if id_key(label) not in by_label:
                largest = result.matches[0].event
                raise NotFoundError(f"{result.gold.name} has no event {label!r}. Give a label such as {largest!r}.")
            matches.append(by_label[id_key(label)])
    if not 0 < len(matches) <= MOST_PANELS:
        raise OptionError(f"cannot draw {len(matches)} events in one figure. Choose from 1 to {MOST_PANELS}.")
    return matches


def _seconds(gold: Gold) -> Array | None:
    """Each story's time. An undated story takes that of the one before, and an undated stream has none."""
    stamps = np.array([time and time.replace(tzinfo=time.tzinfo or UTC).timestamp() for time in gold.times], float)
    dated = np.flatnonzero(~np.isnan(stamps))
    return stamps[dated[(np.searchsorted(dated, np.arange(len(gold)), "right") - 1).clip(0)]] if len(dated) else None


def _draw_histograms(axes: Any, match: BestMatch, seconds: Array | None) -> None:
    ticker = import_extra("matplotlib.ticker", "plots")
    shared = np.intersect1d(match.event_places, match.cluster_places)
    # Days since 1970, which is how matplotlib counts them, or places in the stream from 1.
    event, cluster, both = (
        places + 1 if seconds is None else seconds[places] // DAY
        for places in (match.event_places, match.cluster_places, shared)
    )
    every = np.concatenate([event, cluster])
    width = math.ceil((np.ptp(every) + 1) / MOST_BARS)
    edges = np.arange(every.min(), every.max() + width + 1, width) - 0.5
    top = 0
    for values, sign, colour in ((event, 1, EVENT_COLOUR), (cluster, -1, STRAY_COLOUR), (both, -1, SHARED_COLOUR)):
        counts = np.histogram(values, edges)[0]
        axes.stairs(sign * counts, edges, fill=True, color=colour, linewidth=0)
        top = max(top, counts.max())
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(xlim=(edges[0] - 3 * width, edges[-1] + 3 * width), ylim=(-1.1 * top, 1.1 * top))
    axes.yaxis.set(major_locator=ticker.MaxNLocator(6, integer=True), major_formatter=lambda y, _: f"{abs(y):g}")
    if seconds is None:
        axes.set(xlabel="Place in the stream", ylabel="Stories")
    else:
        mark_dates(axes, 5)
        axes.set_ylabel("Stories a day" if width == 1 else f"Stories in {width} days")
    label = " ".join(str(match.event).split())
    axes.set_title(f"{label if len(label) < 34 else label[:32] + '…'}  F1 {match.f1:.2f}", size=10, parse_math=False)


def _add_legend(axes: Any, lines: list[tuple[Any, str]], markers: Mapping[str, str]) -> None:
    for marker, meaning in markers.items():
        lines.append((axes.plot([], [], marker, color="black", mfc="w" if marker == "^" else "black")[0], meaning))
    axes.grid(alpha=0.3)
    for text in axes.legend(*zip(*lines, strict=True), fontsize=9, loc="best").get_texts():
        text.set_parse_math(False)
