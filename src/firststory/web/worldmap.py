"""The dots on a page's map, and the part of the world that it shows."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from firststory.results.basemap import WIDTH, box_around, central, project
from firststory.store.records import Location, PlaceCount

_VAST_COUNTRIES = ("AU", "BR", "CA", "CN", "RU", "US")
_TO_THE_COASTS = -300, 300
"""Close up, the middle of a vast country is a blank."""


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
    held += [(x + side, y) for one, x, y in points if (x, y) in held and _is_vast(one.place) for side in _TO_THE_COASTS]
    left, top, width, height = box_around(held, aspect)
    most, largest = max([4, *(one.count for one in places)]), 4 + pixels / 80
    dots = [
        Dot(one, round(x), round(y), round(max(largest * sqrt(one.count / most), 2.6) * width / pixels, 1))
        for one, x, y in points
    ]
    return View(f"{left:.0f} {top:.0f} {width:.0f} {height:.0f}", dots, width < 0.7 * WIDTH)


def _is_vast(place: Location) -> bool:
    return place.kind == "continent" or (place.kind == "country" and place.country in _VAST_COUNTRIES)
