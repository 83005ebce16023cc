"""The world map that the web app and the plots share: where a place falls on it, and which part of it to show."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import degrees, dist, radians, tan
from pathlib import Path
from typing import NamedTuple

OUTLINES = Path(__file__).with_name("vendor") / "world.svg"
"""The countries, as one SVG path with the id "land"."""
WIDTH, HEIGHT = 3600, 1800
NARROWEST = 330
"""Any closer, and the coasts would look like polygons."""
_NORTH = 76.0
_MIDDLE_OF_THE_LAND = 770

Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def holds(self, point: Point) -> bool:
        return 0 <= point[0] - self.left <= self.width and 0 <= point[1] - self.top <= self.height


def project(lon: float, lat: float) -> Point:
    """Braun's stereographic, in which a country keeps its upright shape when the map is cropped to it."""
    down = degrees(2 * (tan(radians(_NORTH) / 2) - tan(radians(lat) / 2)))
    return (lon + 180) * WIDTH / 360, down * WIDTH / 360


def central(points: Sequence[Point], weights: Sequence[int], share: float) -> list[Point]:
    """The points nearest to the first, which is the heaviest, that together have this share of the weight."""
    nearest = sorted(zip(points, weights, strict=True), key=lambda pair: dist(pair[0], points[0]))
    totals = list(accumulate(weight for _, weight in nearest))
    return [point for point, _ in nearest[: bisect_left(totals, share * sum(weights)) + 1]]


def box_around(points: Sequence[Point], aspect: float) -> Box:
    """The smallest part of the map that holds the points and a margin. Without points, the world."""
    xs, ys = [x for x, _ in points] or [0, WIDTH], [y for _, y in points] or [0, HEIGHT]
    width = min(max(1.2 * (max(xs) - min(xs)), 1.3 * aspect * (max(ys) - min(ys)), NARROWEST), WIDTH)
    left = min(max((min(xs) + max(xs) - width) / 2, 0), WIDTH - width)
    middle = (min(ys) + max(ys)) / 2 if width < WIDTH else _MIDDLE_OF_THE_LAND
    return Box(left, middle - width / aspect / 2, width, width / aspect)


def outlines() -> Iterator[list[Point]]:
    """Each country or island, which the file spells as a first point and the steps from there."""
    for ring in re.findall(r"M([-\d l]+)z", OUTLINES.read_text(encoding="utf-8")):
        steps = list(map(int, re.findall(r"-?\d+", ring)))
        yield list(zip(accumulate(steps[::2]), accumulate(steps[1::2]), strict=True))
