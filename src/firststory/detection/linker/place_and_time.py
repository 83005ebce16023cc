"""The clues that compare a story's place and time with an event's."""

import math
from typing import Any

from firststory.analysis.evidence import IN_TITLE, MAIN_PLACE
from firststory.detection.arrays import NONE
from firststory.detection.linker import arrays as r
from firststory.kernels.compiler import Array, int64, step

_COUNTRY, _TIERS = 2, 3
_KILOMETRES_PER_DEGREE = 111.0
_QUIET_SCALES = (0.2, 1.0, 5.0, 40.0)


@step
def compare_places(paths: Array, coordinates: Array, story: Any, member: Any, shared: int, clue: Any) -> int:
    """`shared` has the flags of the places that both mention. Returns 1 if both have a main place."""
    ours, theirs = int64(story["facts"][r.MAIN_PLACE_FACT]), int64(member["facts"][r.MAIN_PLACE_FACT])
    if ours == NONE or theirs == NONE:
        return 0
    conflict = towns = False
    for tier in range(_TIERS):
        here, there = paths[ours, _COUNTRY + tier], paths[theirs, _COUNTRY + tier]
        towns = here != NONE and there != NONE  # once the loop ends, of the last tier
        clue["place_agrees"][tier] += towns and here == there
        clue["place_conflicts"][tier] += towns and here != there
        conflict |= towns and here != there
    if towns:
        north, east = coordinates[ours, 0] - coordinates[theirs, 0], abs(coordinates[ours, 1] - coordinates[theirs, 1])
        east = min(east, 360 - east) * math.cos(math.radians(coordinates[ours, 0]))
        clue["place_distance"] += math.log1p(math.hypot(north, east) * _KILOMETRES_PER_DEGREE / 20)
    clue["place_mentioned"] += shared & MAIN_PLACE != 0
    if conflict and not shared & MAIN_PLACE:
        headlined = story["facts"][r.HEADLINED_FACT] * member["facts"][r.HEADLINED_FACT] * (shared & IN_TITLE == 0)
        foreign = clue["place_foreign"]
        foreign[0], foreign[1], foreign[2] = foreign[0] + 1, foreign[1] + towns, foreign[2] + headlined
        foreign[3] += headlined * towns
    return 1


@step
def compare_days(story: Any, member: Any, clue: Any) -> int:
    """Returns 1 if both stories name the day that they are about."""
    if story["facts"][r.DAY_FACT] == r.NO_DAY or member["facts"][r.DAY_FACT] == r.NO_DAY:
        return 0
    apart = abs(story["day"] - member["day"] + story["facts"][r.DAY_FACT] - member["facts"][r.DAY_FACT])
    clue["day_agrees"] += apart == 0
    clue["day_conflicts"] += min(apart, 3) / 3
    return 1


@step
def average(clue: Any, placed: int, days: int) -> None:
    """Turn the sums over members into means."""
    placed, days = max(placed, 1), max(days, 1)
    for tier in range(_TIERS):
        clue["place_agrees"][tier] /= placed
        clue["place_conflicts"][tier] /= placed
    for degree in range(len(clue["place_foreign"])):
        clue["place_foreign"][degree] /= placed
    clue["place_distance"], clue["place_mentioned"] = clue["place_distance"] / placed, clue["place_mentioned"] / placed
    alike_but_for_names = max(clue["best"][r.COMMON] - clue["best"][r.PROPER], 0.0)
    for degree in range(len(clue["template"])):
        clue["template"][degree] = clue["place_foreign"][degree] * alike_but_for_names
    clue["day_agrees"], clue["day_conflicts"] = clue["day_agrees"] / days, clue["day_conflicts"] / days


@step
def measure_time(story: Any, nearest: Any, newest: Any, group: Any, clue: Any) -> None:
    quiet, age = max(story["time"] - newest["time"], 0.0), max(story["time"] - group["since"], 0.0)
    clue["undated"] = not (story["day"] and newest["day"])
    for at, scale in enumerate(_QUIET_SCALES):
        clue["quiet"][at] = quiet / (quiet + scale)
    clue["age"] = age / (age + 3)
    clue["nearest_age"] = 1 - 2 / (max(story["time"] - nearest["time"], 0.0) + 2)
    offset = story["facts"][r.DAY_FACT]
    if offset != r.NO_DAY:
        clue["day_is_later"] = min(max(quiet + min(offset, 0) - 0.5, 0.0), 2.0) / 2
        clue["day_is_start"] = offset < 0 and -2.5 < age + offset < 1.0 and age >= 1
