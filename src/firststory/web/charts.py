"""The geometry of sparklines, histograms and maps. The templates draw them as SVG."""

from cmath import rect
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise
from math import ceil, hypot, pi, sqrt
from typing import NamedTuple

from firststory.monitor.queries.views import Histogram
from firststory.results.basemap import WIDTH, box_around, central, project
from firststory.store.records import Location, PlaceCount, moment, seconds_of
from firststory.web.wording import hour

SPARK_HEIGHT, LOWEST_BAR, LABELS = 14, 3, 5
_GAP = 0.8
"""Pixels between two dots."""
_GOLDEN_ANGLE = pi * (3 - sqrt(5))
_VAST_COUNTRIES = ("AU", "BR", "CA", "CN", "RU", "US")
_TO_THE_COASTS = -300, 300
"""Widens the view of a vast country, whose middle alone would show no coast or border."""


class Bar(NamedTuple):
    stories: int
    height: float
    """Out of 100."""
    since: datetime
    until: datetime


def sparkline(counts: Sequence[int]) -> str:
    """A path of upright strokes four units apart. An empty step has a dot, so that the strokes stand on an axis."""
    most = max([2, *counts])
    heights = (2 + round((SPARK_HEIGHT - 2) * size / most) if size else 1 for size in counts)
    return "".join(f"M{4 * at + 2} {SPARK_HEIGHT}v-{height}" for at, height in enumerate(heights))


def bars(histogram: Histogram) -> list[Bar]:
    start, step, most = seconds_of(histogram.start), histogram.step, max([1, *histogram.counts])
    edges = [moment(start + at * step, histogram.start.tzinfo or UTC) for at in range(len(histogram.counts) + 1)]
    return [
        Bar(size, max(round(100 * size / most, 1), LOWEST_BAR), *period)
        for size, period in zip(histogram.counts, pairwise(edges), strict=True)
    ]


def ticks(drawn: Sequence[Bar]) -> list[tuple[float, str]]:
    """Percentages of the width and their labels: midnights where there are enough, and else round times."""
    # Steps are equal, so after a change to summer time a day's first bar starts an hour off midnight.
    starts = [drawn[0].since - timedelta(seconds=1), *(bar.since for bar in drawn)]
    midnights = [at for at, (before, since) in enumerate(pairwise(starts)) if before.date() != since.date()]
    hours = [at for at, bar in enumerate(drawn) if not bar.since.minute]
    marked = next((some for some in (midnights, hours) if len(some) >= 3), list(range(len(drawn))))
    days = (drawn[-1].until - drawn[0].since).days

    def label(at: int) -> str:
        time = drawn[at].since
        return hour(time) if at not in midnights else f"{time:%b %Y}" if days > 300 else f"{time.day} {time:%b}"

    spaced = marked[:: ceil(len(marked) / LABELS)]
    return [(round(100 * at / len(drawn), 2), label(at)) for at in spaced if at < 0.9 * len(drawn)]


class Dot(NamedTuple):
    counted: PlaceCount
    x: float
    y: float
    radius: float


class MapView(NamedTuple):
    box: str
    dots: list[Dot]
    is_close: bool


def map_view(places: Sequence[PlaceCount], pixels: int, aspect: float, share: float) -> MapView:
    """The smallest view that holds this `share` of what is counted. `pixels` is about how wide it will be drawn."""
    points = [
        (one, *project(one.place.lon, one.place.lat))
        for one in places
        if one.place.lon is not None and one.place.lat is not None
    ]
    held = central([(x, y) for _, x, y in points], [one.count for one, _, _ in points], share)
    held += [(x + side, y) for one, x, y in points if (x, y) in held and _is_vast(one.place) for side in _TO_THE_COASTS]
    left, top, width, height = box_around(held, aspect)
    most, largest = max([4, *(one.count for one in places)]), 4 + pixels / 80
    dots = [
        Dot(one, round(x, 1), round(y, 1), round(max(largest * sqrt(one.count / most), 2.6) * width / pixels, 2))
        for one, x, y in points
    ]
    return MapView(
        f"{left:.0f} {top:.0f} {width:.0f} {height:.0f}", _apart(dots, _GAP * width / pixels), width < 0.7 * WIDTH
    )


def _apart(dots: list[Dot], gap: float) -> list[Dot]:
    """The largest stay where they are. A smaller one that would overlap moves to the nearest free spot."""
    placed: list[Dot] = []
    for dot in sorted(dots, key=lambda one: -one.radius):
        others = sorted(placed, key=lambda one: hypot(one.x - dot.x, one.y - dot.y) - one.radius)
        for turn in count():
            # A sunflower's spiral covers the plane evenly, from the middle outwards.
            spot = rect(dot.radius * sqrt(turn) / 2, turn * _GOLDEN_ANGLE)
            x, y = round(dot.x + spot.real, 1), round(dot.y + spot.imag, 1)
            if all(hypot(one.x - x, one.y - y) >= one.radius + dot.radius + gap for one in others):
                placed.append(dot._replace(x=x, y=y))
                break
    return placed


def _is_vast(place: Location) -> bool:
    return place.kind == "continent" or (place.kind == "country" and place.country in _VAST_COUNTRIES)
