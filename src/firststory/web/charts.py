"""The geometry of sparklines and histograms. The templates draw them as SVG."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from firststory.monitor.browsing import Histogram
from firststory.store.records import moment, seconds_of

SPARK_HEIGHT = 14
LABELS = 5


class Bar(NamedTuple):
    stories: int
    height: float
    """Out of 100."""
    since: datetime
    until: datetime


def sparkline(counts: Sequence[int]) -> str:
    """A path of upright strokes four units apart. An empty step has a dot, so that the strokes stand on an axis."""
    most = max([2, *counts])
    heights = (2 + round((SPARK_HEIGHT - 2) * count / most) if count else 1 for count in counts)
    return "".join(f"M{4 * at + 2} {SPARK_HEIGHT}v-{height}" for at, height in enumerate(heights))


def bars(histogram: Histogram) -> list[Bar]:
    start, step, most = seconds_of(histogram.start), histogram.step, max([1, *histogram.counts])
    return [
        Bar(
            count,
            count and max(round(100 * count / most, 1), 3),
            moment(start + at * step),
            moment(start + (at + 1) * step),
        )
        for at, count in enumerate(histogram.counts)
    ]


def ticks(drawn: Sequence[Bar]) -> list[tuple[float, str]]:
    """Percentages of the width and their labels: midnights where there are enough, and else round times."""
    midnights = [at for at, bar in enumerate(drawn) if not (bar.since.hour or bar.since.minute)]
    hours = [at for at, bar in enumerate(drawn) if not bar.since.minute]
    marked = next((some for some in (midnights, hours) if len(some) >= 3), list(range(len(drawn))))
    days = (drawn[-1].until - drawn[0].since).days

    def label(time: datetime) -> str:
        return (
            f"{time:%H:%M}" if time.hour or time.minute else f"{time:%b %Y}" if days > 300 else f"{time.day} {time:%b}"
        )

    spaced = marked[:: -(-len(marked) // LABELS)]
    return [(round(100 * at / len(drawn), 2), label(drawn[at].since)) for at in spaced if at < 0.9 * len(drawn)]
