"""Where places fall on the vendored map, and which part of it to show."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from math import degrees, dist, radians, sqrt, tan
from typing import NamedTuple

from firststory.store.records import PlaceCount

WIDTH, HEIGHT = 3600, 1800
NARROWEST = 330
"""Any closer, and the coasts would look like polygons."""
_NORTH = 76.0
_Point = tuple[PlaceCount, float, float]


class Dot(NamedTuple):
    counted: PlaceCount
    x: int
    y: int
    radius: float


class View(NamedTuple):
    box: str
    dots: list[Dot]
    is_close: bool


def project(lon: float, lat: float) -> tuple[float, float]:
    """Braun's stereographic, in which a country keeps its upright shape when the map is cropped to it."""
    down = degrees(2 * (tan(radians(_NORTH) / 2) - tan(radians(lat) / 2)))
    return (lon + 180) * WIDTH / 360, down * WIDTH / 360


def view_of(places: Sequence[PlaceCount], pixels: int, aspect: float, share: float) -> View:
    """The smallest view that holds this `share` of what is counted. `pixels` is about how wide it will be drawn."""
    points = [
        (one, *project(one.place.lon, one.place.lat))
        for one in places
        if one.place.lon is not None and one.place.lat is not None
    ]
    held = _central(points, share)
    xs, ys = [x for _, x, _ in held] or [0, WIDTH], [y for _, _, y in held] or [0, HEIGHT]
    width = min(max(1.2 * (max(xs) - min(xs)), 1.3 * aspect * (max(ys) - min(ys)), NARROWEST), WIDTH)
    height = width / aspect
    left = min(max((min(xs) + max(xs) - width) / 2, 0), WIDTH - width)
    top = (min(ys) + max(ys) - height) / 2 if width < WIDTH else (1540 - height) / 2
    most, largest = max([4, *(one.count for one in places)]), 4 + pixels / 80
    dots = [
        Dot(one, round(x), round(y), round(max(largest * sqrt(one.count / most), 2.6) * width / pixels, 1))
        for one, x, y in points
    ]
    return View(f"{left:.0f} {top:.0f} {width:.0f} {height:.0f}", dots, width < 0.7 * WIDTH)


def _central(points: list[_Point], share: float) -> list[_Point]:
    """From the first, which is counted most, outwards."""
    nearest = sorted(points, key=lambda point: dist(point[1:], points[0][1:]))
    totals = list(accumulate(counted.count for counted, _, _ in nearest))
    return nearest[: bisect_left(totals, share * max(totals, default=0)) + 1]
