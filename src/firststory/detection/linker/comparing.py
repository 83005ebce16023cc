"""The clues: how a story compares with a sample of a candidate's members.

An event has no stored centroid. It is its members, so moving or forgetting one leaves nothing to repair.
"""

import math
from typing import Any

from firststory.analysis import evidence as e
from firststory.detection import index
from firststory.detection.layout import IN_LEAD, NONE, Memory, Scratch
from firststory.detection.linker import rules as r
from firststory.detection.linker.vectors import cosine_with
from firststory.detection.linker.weighing import add_to_channels
from firststory.kernels import Array, int64, step

MOST_MEMBERS, MOST_FEATURES_READ = 24, 1000
_COUNTRY = 2
_KILOMETRES_PER_DEGREE = 111.0


@step
def compare(
    rules: r.Rules, memory: Memory, scratch: Scratch, level: int, candidate: Any, clue: Any, support: Array
) -> None:
    state, group = memory.state[0], memory.groups[candidate["group"]]
    row, oldest = state["position"] - state["base"], index.oldest_row(memory)
    story, nearest = memory.stories[row], memory.stories[candidate["row"]]
    own, dots = memory.features[story["first"] : story["stop"]], rules.sums
    support[: len(own)] = 0
    sampled = read = placed = days = vectors = fits = int64(0)
    other, following, earliest = int64(candidate["row"]), group["newest"] - state["base"], row
    while other >= oldest and sampled < MOST_MEMBERS and read < MOST_FEATURES_READ:
        member = memory.stories[other]
        dots[:] = 0
        for feature in memory.features[member["first"] : member["stop"]]:
            slot = scratch.slots[feature["term"]]
            if slot:
                ours, kind = own[slot - 1], feature["kind"]
                support[slot - 1] += 1
                flags = (ours["flags"] & feature["flags"]) | ((ours["flags"] | feature["flags"]) & e.IN_NAME)
                product = ours["weight"] * feature["weight"] * story["facts"][kind] * member["facts"][kind]
                add_to_channels(dots, int64(kind), int64(flags), product)
        for channel in range(r.CHANNELS):
            lengths = story["facts"][channel] * member["facts"][channel]
            if lengths > 0:
                dots[channel] = min(dots[channel] / lengths, 1.0)
                clue["best"][channel] = max(clue["best"][channel], dots[channel])
                clue["mean"][channel] += dots[channel]
                clue["comparable"][channel] += min(story["facts"][channel], member["facts"][channel])
        if other == group["newest"] - state["base"]:
            clue["recent"] = dots[r.WORDS]
        placed += _compare_places(rules, story, member, clue)
        days += _compare_days(story, member, clue)
        clue["person_conflict"] = max(clue["person_conflict"], member["facts"][r.PERSON_FACT])
        clue["same_source"] += story["source"] != 0 and story["source"] == member["source"]
        clue["other_language"] += memory.digests[row]["language"] != memory.digests[other]["language"]
        clue["cohesion"], fits = (
            clue["cohesion"] + member["facts"][r.FIT_FACT],
            fits + (member["facts"][r.FIT_FACT] > 0),
        )
        cosine = cosine_with(rules, memory, other)
        if cosine > -1:
            clue["vector"][0], clue["vector"][1] = max(clue["vector"][0], cosine + 1), clue["vector"][1] + cosine + 1
            vectors += 1
        sampled, read, earliest = sampled + 1, read + member["stop"] - member["first"], min(earliest, other)
        if following == candidate["row"]:
            following = nearest["previous"][level] - state["base"]
        other = following
        if other >= oldest:
            following = memory.stories[other]["previous"][level] - state["base"]

    for channel in range(r.CHANNELS):
        clue["mean"][channel] /= sampled
        clue["comparable"][channel] = math.log1p(clue["comparable"][channel] / sampled)
    for tier in range(3):
        clue["place_agrees"][tier] /= max(placed, 1)
        clue["place_conflicts"][tier] /= max(placed, 1)
    clue["place_distance"] /= max(placed, 1)
    clue["day_agrees"], clue["day_conflicts"] = clue["day_agrees"] / max(days, 1), clue["day_conflicts"] / max(days, 1)
    clue["same_source"], clue["other_language"] = clue["same_source"] / sampled, clue["other_language"] / sampled
    clue["vector"][1] /= max(vectors, 1)
    clue["cohesion"] /= max(fits, 1)
    clue["centroid"] = clue["mean"][r.WORDS] / math.sqrt(1 / sampled + (1 - 1 / sampled) * clue["cohesion"])
    clue["activity"] = math.log1p(100 * (sampled - 1) / (row - earliest + 20))
    clue["size"][0], clue["size"][1] = math.log(max(group["size"], 1)), 1 - 1 / max(group["size"], 1)
    clue["lengths"][0] = math.log1p(memory.digests[row]["text_words"] + memory.digests[row]["title_words"])
    theirs = memory.digests[candidate["row"]]
    clue["lengths"][1] = math.log1p(theirs["text_words"] + theirs["title_words"])
    clue["is_copy"] = story["original"] != NONE and (
        memory.stories[story["original"] - state["base"]]["group"][level] == candidate["group"]
    )
    _measure_support(rules, story, own, support, sampled, clue)
    _measure_time(memory, story, nearest, group, clue)


@step
def _measure_support(rules: r.Rules, story: Any, own: Array, support: Array, sampled: int, clue: Any) -> None:
    """What of the story is, and is not, found anywhere in the sample."""
    facts, shared_person = story["facts"], 0.0
    for slot in range(len(own)):
        feature, rarity = own[slot], rules.rarities[slot]
        kind, flags = int64(feature["kind"]), int64(feature["flags"])
        weight = feature["weight"] * facts[kind]
        for channel in (kind, int64(r.LEAD), int64(r.TITLE), int64(r.PROPER if flags & e.IN_NAME else r.COMMON)):
            if channel != kind and (
                kind != e.TERM
                or (channel == r.LEAD and not flags & IN_LEAD)
                or (channel == r.TITLE and not flags & e.IN_TITLE)
            ):
                continue
            if support[slot]:
                clue["covered"][channel] += (weight / facts[channel]) ** 2
                clue["rarity"][channel] = max(clue["rarity"][channel], rarity)
                clue["mass"][channel] += rarity * support[slot] / sampled
            else:
                clue["unmatched"][channel] = max(clue["unmatched"][channel], weight / facts[channel])
        if support[slot] and flags & e.OF_PERSON:
            shared_person = max(shared_person, weight)
        if flags & e.MAIN_PLACE:
            clue["place_mentioned"] = support[slot] / sampled
    for channel in range(r.CHANNELS):
        clue["mass"][channel] = math.log1p(clue["mass"][channel] / 8)
    clue["person_shared"] = math.log1p(shared_person)
    clue["person_conflict"] = 0 if shared_person else math.log1p(min(clue["person_conflict"], facts[r.PERSON_FACT]))


@step
def _compare_places(rules: r.Rules, story: Any, member: Any, clue: Any) -> int:
    """Returns 1 if both stories have a main place."""
    ours, theirs = int64(story["facts"][r.MAIN_PLACE_FACT]), int64(member["facts"][r.MAIN_PLACE_FACT])
    if ours == NONE or theirs == NONE:
        return 0
    for tier in range(3):
        here, there = rules.paths[ours, _COUNTRY + tier], rules.paths[theirs, _COUNTRY + tier]
        if here != NONE and there != NONE:
            clue["place_agrees"][tier] += here == there
            clue["place_conflicts"][tier] += here != there
            if tier == 2:
                north = rules.coordinates[ours, 0] - rules.coordinates[theirs, 0]
                east = abs(rules.coordinates[ours, 1] - rules.coordinates[theirs, 1])
                east = min(east, 360 - east) * math.cos(math.radians(rules.coordinates[ours, 0]))
                clue["place_distance"] += math.log1p(math.hypot(north, east) * _KILOMETRES_PER_DEGREE / 20)
    return 1


@step
def _compare_days(story: Any, member: Any, clue: Any) -> int:
    """Returns 1 if both stories name the day that they are about."""
    if story["facts"][r.DAY_FACT] == r.NO_DAY or member["facts"][r.DAY_FACT] == r.NO_DAY:
        return 0
    apart = abs(story["day"] + story["facts"][r.DAY_FACT] - member["day"] - member["facts"][r.DAY_FACT])
    clue["day_agrees"] += apart == 0
    clue["day_conflicts"] += min(apart, 3) / 3
    return 1


@step
def _measure_time(memory: Memory, story: Any, nearest: Any, group: Any, clue: Any) -> None:
    state = memory.state[0]
    newest = memory.stories[group["newest"] - state["base"]]
    clue["stories_between"] = math.log1p((state["position"] - group["newest"]) / 10)
    clue["undated"] = not (story["day"] and newest["day"])
    quiet, age = max(story["time"] - newest["time"], 0.0), max(story["time"] - group["since"], 0.0)
    clue["quiet"][0], clue["quiet"][1], clue["quiet"][2] = (
        quiet / (quiet + 1),
        quiet / (quiet + 5),
        quiet / (quiet + 40),
    )
    clue["age"] = age / (age + 3)
    clue["nearest_age"] = 1 - 2 / (max(story["time"] - nearest["time"], 0.0) + 2)
    if story["facts"][r.DAY_FACT] != r.NO_DAY:
        offset = story["facts"][r.DAY_FACT]
        clue["day_is_later"] = min(max(quiet + min(offset, 0) - 0.5, 0.0), 2.0) / 2
        clue["day_is_start"] = offset < 0 and -2.5 < age + offset < 1.0 and age >= 1
