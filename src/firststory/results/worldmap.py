"""Events on a map: a disc for each place, and a key to the largest."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice
from math import dist, sqrt
from typing import TYPE_CHECKING, Any

from firststory.analysis.analyzer import Analyzer, OwnPlaces
from firststory.analysis.places import Place
from firststory.core.errors import import_extra
from firststory.core.wording import counted, shortened
from firststory.results import basemap
from firststory.results.descriptions import analyze_leads, place_of
from firststory.results.figures import BLUE, GREY, INK, Event, Headline, Target, new_figure, saved, text_style
from firststory.summaries.sample import READ_STORIES, even_sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KEYED_PLACES = 10
INCHES, ASPECT, LINE_INCHES = 11, 2.2, 0.21
SMALLEST_AREA, LARGEST_AREA = 14, 700
NUMBER_POINTS = 13
"""The room that a number takes."""
SHOWN_SHARE = 0.98
"""The map is cropped to this share of the stories, so that one stray place does not shrink a country to a speck."""
LEADER = {"arrowstyle": "-", "color": INK, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0}
SEA, LAND = "#f4f8fb", "#dcdfe3"

Placed = list[tuple[Place, list[Event]]]


def draw_map(events: Sequence[Event], headline: Headline, own_places: "OwnPlaces | None", path: Target) -> "Figure":
    placed = _placed(events, own_places)
    keyed = placed[:KEYED_PLACES]
    heights = INCHES / ASPECT, LINE_INCHES * max(len(keyed), 1)
    figure = new_figure(path, INCHES, sum(heights) + 0.45)
    axes, key = figure.subplots(2, height_ratios=heights)
    land = import_extra("matplotlib.collections", "plots").PolyCollection
    axes.add_collection(land(list(basemap.outlines()), facecolors=LAND, edgecolors="white", linewidths=0.5))

    points = [basemap.project(place.lon, place.lat) for place, _ in placed]
    sizes = [_stories_in(there) for _, there in placed]
    areas = [max(LARGEST_AREA * size / max(*sizes, 12), SMALLEST_AREA) for size in sizes]
    axes.scatter([x for x, _ in points], [y for _, y in points], areas, BLUE, alpha=0.5, edgecolors="white")
    box = basemap.box_around(basemap.central(points, sizes, SHOWN_SHARE), ASPECT)
    axes.set(xlim=(box.left, box.left + box.width), ylim=(box.top + box.height, box.top), aspect="equal")
    axes.set(xticks=[], yticks=[], facecolor=SEA)
    axes.spines[:].set_visible(False)
    _draw_numbers(axes, points[: len(keyed)], areas, box.width / (72 * INCHES))
    _draw_key(key, keyed, headline)
    shown = f"{sum(len(there) for _, there in placed):,} of {counted(len(events), 'event')}"
    outside = sum(len(there) for point, (_, there) in zip(points, placed, strict=True) if not box.holds(point))
    shown += f" ({outside:,} beyond the edges)" * bool(outside)
    axes.set_title(f"Places of {shown}. A disc's area is its number of stories.", loc="left", size=9, color=GREY)
    return saved(figure, path)


def _placed(events: Sequence[Event], own_places: "OwnPlaces | None") -> Placed:
    """The place with most stories comes first. An event whose stories agree on no place is left out."""
    samples = [even_sample(event.stories, READ_STORIES) for event in events]
    analyzer = Analyzer(places=own_places)
    analyses = analyze_leads(chain.from_iterable(samples), analyzer)
    by_place = defaultdict(list)
    for event, sample in zip(events, samples, strict=True):
        if place := place_of(list(islice(analyses, len(sample))), analyzer.gazetteer):
            by_place[place].append(event)
    return sorted(by_place.items(), key=lambda item: -_stories_in(item[1]))


def _stories_in(events: Sequence[Event]) -> int:
    return sum(len(event.stories) for event in events)


def _draw_numbers(axes: Any, points: Sequence[basemap.Point], areas: Sequence[float], scale: float) -> None:
    """Each number goes in its disc, or beside it if there is no room. `scale` is map units to a printer's point."""
    taken: list[basemap.Point] = []
    room = NUMBER_POINTS * scale
    for number, ((x, y), area) in enumerate(zip(points, areas, strict=False), 1):
        reach = sqrt(area) / 2 * scale + room
        choices = [(x, y)] * (sqrt(area) >= NUMBER_POINTS)
        choices += [(x + across * reach, y + down * reach) for down in (-0.7, 0.7, 0) for across in (0.7, -0.7)]
        free = next((one for one in choices if all(dist(one, other) >= room for other in taken)), choices[-1])
        taken.append(free)
        line = None if free == (x, y) else LEADER
        axes.annotate(str(number), (x, y), free, ha="center", va="center", size=9, weight="bold", arrowprops=line)


def _draw_key(key: Any, keyed: Placed, headline: Headline) -> None:
    key.set(ylim=(max(len(keyed), 1) - 0.5, -0.5))
    key.axis("off")
    style = text_style() | {"va": "center", "clip_on": True}
    for row, (place, there) in enumerate(keyed):
        others = f"  (and {counted(len(there) - 1, 'more event')})" * (len(there) > 1)
        key.text(0.02, row, str(row + 1), ha="right", weight="bold", **style)
        key.text(0.03, row, shortened(place.label, 40), **style)
        key.text(0.36, row, counted(_stories_in(there), "story"), ha="right", **style | {"color": GREY})
        key.text(0.375, row, f"{shortened(headline(there[0]), 84 - len(others))}  #{there[0].id}{others}", **style)
