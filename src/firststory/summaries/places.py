"""Where an event happened, by the vote of its stories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from firststory.analysis.annotations import Analysis
from firststory.core.story import Story

READ_CHARACTERS = 2000
AGREEMENT = 0.3
"""A place or person is named only if this share of the stories do so."""


class Spot(NamedTuple):
    label: str
    lat: float
    lon: float


def lead_of(story: Story) -> Story:
    """As much of a story as it takes to tell where and who."""
    return replace(story, text=story.text[:READ_CHARACTERS])


def agreed_place(analyses: Sequence[Analysis]) -> Spot | None:
    """The smallest place that holds the main place of enough of the stories, and of half of those that have one."""
    places = [((*place.path, place.name), place) for analysis in analyses if (place := analysis.main_place)]
    named = dict(places)
    votes = Counter(path[:depth] for path, _ in places for depth in range(1, len(path) + 1))
    needed = max(AGREEMENT * len(analyses), len(places) / 2)
    # A continent or a part of one says too little, unless a story names it.
    agreed = [path for path, count in votes.most_common() if count >= needed and (len(path) > 2 or path in named)]
    if not agreed:
        return None
    best = max(agreed, key=len)
    if best in named:
        return Spot(named[best].label, named[best].lat, named[best].lon)
    within = named[max((path for path in named if path[: len(best)] == best), key=votes.__getitem__)]
    return Spot(best[-1], within.lat, within.lon)
