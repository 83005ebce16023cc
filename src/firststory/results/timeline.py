"""Events over time: a row for each, and a disc for the stories of each moment."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from firststory.core.wording import counted, shortened
from firststory.kernels.compiler import Array
from firststory.results.figures import BLUE, GREY, Event, Headline, Target, mark_dates, new_figure, saved, text_style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STORYLINE_COLOURS = ("#d1495b", "#e08e0b", "#3a9a5b", "#8e5ea2", "#a0623a", "#d46aa8")
STEPS = 70
"""Stories that are closer than one step of the axis share a disc."""
SMALLEST_AREA, LARGEST_AREA = 22, 330
DAY = 86_400


def draw_timeline(events: Sequence[Event], headline: Headline, path: Target) -> "Figure":
    dated = any(story.time for event in events for story in event.stories)
    moments = {event.id: _days(event) if dated else np.array(event.positions) + 1.0 for event in events}
    start, end = _span(np.concatenate(list(moments.values())))
    events = sorted(events, key=lambda event: moments[event.id].min(initial=np.inf))
    discs = [_discs(moments[event.id].clip(start, end), (end - start) / STEPS) for event in events]
    most = max(counts.max(initial=1) for _, counts in discs)
    area = min(SMALLEST_AREA, LARGEST_AREA / most)

    figure = new_figure(path, 11, 1.3 + 0.32 * len(events))
    axes = figure.subplots()
    colours = _storyline_colours(events)
    for row, (event, (centres, counts)) in enumerate(zip(events, discs, strict=True)):
        colour, rows = colours.get(event.storyline, BLUE), np.full(len(centres), row)
        axes.plot(centres, rows, color=colour, linewidth=1, alpha=0.5)
        axes.scatter(centres, rows, np.maximum(area * counts, 6), colour, alpha=0.75, edgecolors="white", zorder=3)
    labels = [f"{shortened(headline(event), 64)}  #{event.id}" for event in events]
    axes.set_yticks(range(len(events)), labels, **text_style())
    sizes = axes.secondary_yaxis("right")
    sizes.set_yticks(range(len(events)), [counted(len(one.stories), "story") for one in events], size=9)
    for one in (axes, sizes):
        one.tick_params(axis="y", length=0)
        one.spines[:].set_visible(False)
    sizes.tick_params(labelcolor=GREY)
    margin = 0.03 * (end - start)
    axes.set(xlim=(start - margin, end + margin), ylim=(len(events) - 0.4, -0.6))
    axes.grid(axis="x", alpha=0.25)
    if dated:
        mark_dates(axes, 9)
    else:
        axes.set_xlabel("Place in the input, since no story has a date")
        axes.xaxis.get_major_locator().set_params(integer=True)
    note = "A disc's area is its number of stories." + " Events of one storyline share a colour." * bool(colours)
    axes.set_title(note, loc="left", size=9, color=GREY)
    return saved(figure, path)


def _days(event: Event) -> Array:
    """The times of its stories in days since 1970, which is matplotlib's unit."""
    return np.array([story.time.timestamp() / DAY for story in event.stories if story.time])


def _span(moments: Array) -> tuple[float, float]:
    """The axis. A few dates far from the rest are most likely wrong, and are drawn at its ends."""
    early, late = np.quantile(moments, [0.05, 0.95], method="nearest")
    reach = 3 * max(late - early, 10)
    near = moments[(moments >= early - reach) & (moments <= late + reach)]
    return (near.min(), near.max()) if np.ptp(near) else (near[0] - 2, near[0] + 2)


def _discs(moments: Array, step: float) -> tuple[Array, Array]:
    """Where each disc lies, and how many stories it stands for."""
    _, disc, counts = np.unique(moments // step, return_inverse=True, return_counts=True)
    return np.bincount(disc, moments) / counts, counts


def _storyline_colours(events: Sequence[Event]) -> dict[int, str]:
    """For the storylines that have several of these events."""
    shared = [storyline for storyline, count in Counter(event.storyline for event in events).items() if count > 1]
    return dict(zip(shared, cycle(STORYLINE_COLOURS)))
