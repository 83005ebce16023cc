"""The dots on a page's map, and the part of the world that it shows."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from firststory.atlas import WIDTH, box_around, central, project
from firststory.store.records import PlaceCount


class Dot(NamedTuple):
    counted: PlaceCount
    x: int
    y: int
    radius: float


class View(NamedTuple):
    box: str
    dots: list[Dot]
    is_close: bool


def view_of(places: Sequence[PlaceCount], pixels: int, aspect: float, share: float) -> View:
    """The smallest view that holds this `share` of what is counted. `pixels` is about how wide it will be drawn."""
    points = [
        (one, *project(one.place.lon, one.place.lat))
        for one in places
        if one.place.lon is not None and one.place.lat is not None
    ]
    held = central([(x, y) for _, x, y in points], [one.count for one, _, _ in points], share)
    left, top, width, height = box_around(held, aspect)
    most, largest = max([4, *(one.count for one in places)]), 4 + pixels / 80
    dots = [
        Dot(one, round(x), round(y), round(max(largest * sqrt(one.count / most), 2.6) * width / pixels, 1))
        for one, x, y in points
    ]
    return View(f"{left:.0f} {top:.0f} {width:.0f} {height:.0f}", dots, width < 0.7 * WIDTH)
