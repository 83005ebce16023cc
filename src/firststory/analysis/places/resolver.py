"""A kernel that settles what each name means, by letting a story's names vote for parts of the world.

Each name spreads its belief over its candidates, and over being no place at all. A candidate is backed by the other
names' belief in its country, its region, its county and its surroundings. Votes go into tallies, not from pair to
pair, so the work is linear in the number of names.
"""

import math
from typing import NamedTuple

import numpy as np

from firststory.analysis.places.context import MOST_CANDIDATES, World
from firststory.analysis.places.lexicon import FIXED
from firststory.analysis.places.tables import ADMIN, CITY, COUNTRY, COUNTY, DEMONYM, NOWHERE, OWN, UNKNOWN_LANGUAGE
from firststory.kernels.compiler import Array, int64, kernel, prefetch, step

STORY_NAME = np.dtype(
    [(field, "i4") for field in ("slot", "start", "end", "mentions", "match", "settled", "place")]
    + [(field, "f8") for field in ("best", "total", "commonness", "doubt", "margin")],
    align=True,
)
CANDIDATE = np.dtype(
    [(field, "i4") for field in ("place", "country", "admin", "county", "cell", "vote")]
    + [("prior", "f8"), ("score", "f8")],
    align=True,
)
GRID_COLUMNS = 362
GRID_CELLS = 183 * GRID_COLUMNS
"""Cells of one degree, with a margin so that each has eight neighbours."""
_FULL_VOTE = 1024  # whole numbers, so that taking a vote back leaves no trace for the next story
_SILENT_MARGIN = -math.log(_FULL_VOTE + 1)  # below it, every vote would round to nothing
_ROUNDS = 3
_LOOK_AHEAD = 16


class Atlas(NamedTuple):
    coordinates: Array
    homes: Array
    costs: Array


class Ballot(NamedTuple):
    """Working space. `slots` and `tallies` are all zeros between stories."""

    slots: Array
    tallies: Array
    """One for each place, one for each cell of the grid, one for all votes and a last one that NOWHERE indexes."""
    names: Array
    candidates: Array


@kernel
def room_needed(slots: Array, matches: Array, mentions: Array) -> tuple[int, int]:
    """The most names, and the most candidates, that any one story has."""
    most_names = most_candidates = names = candidates = 0
    for index in range(len(matches)):
        slot, stamp = _slot_of(matches[index]), mentions[index]["story"] + 1
        if index and mentions[index - 1]["story"] + 1 != stamp:
            names = candidates = 0
        if slots[slot] != stamp:
            slots[slot] = stamp
            names, candidates = names + 1, candidates + min(matches[index]["count"], MOST_CANDIDATES)
            most_names, most_candidates = max(most_names, names), max(most_candidates, candidates)
    for index in range(len(matches)):
        slots[_slot_of(matches[index])] = 0
    return most_names, most_candidates


@step
def _slot_of(found: Array) -> int:
    return int(2 * found["entry"] + (found["flags"] & FIXED != 0))


@kernel
def resolve(
    world: World, atlas: Atlas, ballot: Ballot, publishers: Array, matches: Array, mentions: Array, spans: Array
) -> None:
    """Give each span its place, or NOWHERE, and mark each story's main place. `publishers` are their countries."""
    weights, start = world.weights[0], int64(0)
    while start < len(mentions):
        end = start + 1
        while end < len(mentions) and mentions[end]["story"] == mentions[start]["story"]:
            end += 1
        count, filled = _gather(world, ballot, matches, mentions, start, end), int64(0)
        for name in ballot.names[:count]:
            _prefetch_places(world, atlas, matches[name["match"]])
        for number in range(count):
            name = ballot.names[number]
            filled = _nominate(world, atlas, matches[name["match"]], name, ballot.candidates, filled)
            if publishers[mentions[start]["story"]] != NOWHERE:
                _favour(weights, ballot.candidates[name["start"] : filled], publishers[mentions[start]["story"]], name)
        for turn in range(_ROUNDS if count > 1 else 1):
            for number in range(count):
                _reconsider(weights, ballot, ballot.names[number], turn > 0)
        for index in range(filled):
            _vote(ballot.tallies, ballot.candidates[index], int64(0))

        for index in range(start, end):
            mention, span = mentions[index], spans[index]
            span["first"], span["stop"], span["place"] = matches[index]["first"], matches[index]["stop"], NOWHERE
            span["demonym"] = matches[index]["flags"] & DEMONYM != 0
            if mention["name"] != NOWHERE:
                name = ballot.names[mention["name"]]
                ballot.slots[name["slot"]] = 0
                shortfall = min(mention["evidence"] - name["total"] / name["mentions"], 0.0)
                if mention["sure"] or name["margin"] + weights["this_mention"] * shortfall > 0:
                    span["place"] = name["place"] if mention["place"] == NOWHERE else mention["place"]
        _mark_main(world, ballot.tallies, mentions, spans, start, end)
        start = end


@step
def _gather(world: World, ballot: Ballot, matches: Array, mentions: Array, start: int, end: int) -> int:
    """Group a story's mentions by name, since a name keeps one meaning within a story."""
    count = 0
    for index in range(start, end):
        mention, slot = mentions[index], _slot_of(matches[index])
        coming = matches[min(index + _LOOK_AHEAD, len(matches) - 1)]["entry"]
        prefetch(ballot.slots, 2 * coming)
        prefetch(world.names, coming)
        if mention["barred"] and not mention["sure"]:
            mention["name"] = NOWHERE
            continue
        if not ballot.slots[slot]:
            name = ballot.names[count]
            name["slot"], name["match"], name["settled"], name["mentions"] = slot, index, NOWHERE, 0
            name["best"], name["total"], name["commonness"] = mention["evidence"], 0.0, mention["commonness"]
            count += 1
            ballot.slots[slot] = count
        mention["name"] = ballot.slots[slot] - 1
        name = ballot.names[mention["name"]]
        name["mentions"] += 1
        name["total"] += mention["evidence"]
        name["best"] = max(name["best"], mention["evidence"] + 20.0 * mention["sure"])
        if name["settled"] == NOWHERE:
            name["settled"] = mention["place"]
    return count


@step
def _prefetch_places(world: World, atlas: Atlas, found: Array) -> None:
    for entry in world.names[found["entry"] : found["entry"] + min(found["count"], MOST_CANDIDATES)]:
        prefetch(world.paths, 5 * entry["place"])
        prefetch(world.kinds, entry["place"])
        prefetch(world.parents, entry["place"])
        prefetch(atlas.coordinates, 2 * entry["place"])


@step
def _nominate(world: World, atlas: Atlas, found: Array, name: Array, candidates: Array, filled: int) -> int:
    weights = world.weights[0]
    name["doubt"] = weights["doubt"] + weights["commonness"] * name["commonness"]
    name["doubt"] -= weights["best_mention"] * name["best"] + weights["mean_mention"] * name["total"] / name["mentions"]
    name["start"], foremost = filled, world.names[found["entry"]]
    is_settled = name["settled"] != NOWHERE
    is_famous = foremost["fame"] >= 70 and not atlas.costs[foremost["language"]]
    is_overshadowed = is_famous and world.kinds[foremost["place"]] != CITY and not is_settled
    for at in range(found["entry"], found["entry"] + found["count"]):
        entry = world.names[at]
        place, path = entry["place"], world.paths[entry["place"]]
        if filled - name["start"] == MOST_CANDIDATES or (is_settled and place != name["settled"]):
            continue
        if found["flags"] & OWN and not entry["flags"] & OWN and not is_settled:
            break
        prior = _prior(weights, atlas.homes[path[COUNTRY]], atlas.costs[entry["language"]], entry, found, name)
        prior += weights["overshadowed"] * (is_overshadowed and world.kinds[place] == CITY)
        if filled > name["start"] and candidates[filled - 1]["place"] == place:  # its name in another language
            candidates[filled - 1]["prior"] = max(candidates[filled - 1]["prior"], prior)
            continue
        candidate, parent = candidates[filled], world.parents[place]
        candidate["place"], candidate["prior"], candidate["vote"] = place, prior, 0
        candidate["country"], candidate["admin"] = path[COUNTRY], path[ADMIN]
        candidate["county"] = place if world.kinds[place] == COUNTY else NOWHERE
        if parent != NOWHERE and world.kinds[parent] == COUNTY:
            candidate["county"] = parent
        candidate["cell"] = NOWHERE
        if world.kinds[place] > ADMIN:
            row, column = int(atlas.coordinates[place, 0] + 91), int(atlas.coordinates[place, 1] + 181) % 361
            candidate["cell"] = len(world.kinds) + row * GRID_COLUMNS + max(column, 1)
        filled += 1
    name["end"] = filled
    return filled


@step
def _favour(weights: Array, candidates: Array, country: int, name: Array) -> None:
    """The publisher's country sways which place a name means, but not whether it means one."""
    before = after = -math.inf
    for candidate in candidates:
        before = max(before, candidate["prior"])
        candidate["prior"] += weights["publisher"] * (candidate["country"] == country)
        after = max(after, candidate["prior"])
    name["doubt"] += after - before if len(candidates) else 0.0


@step
def _prior(weights: Array, home: float, cost: float, entry: Array, found: Array, name: Array) -> float:
    """How likely readers of this language are to meet this place under this name."""
    fame = entry["fame"] / 10 + (weights["home"] * home - weights["home_offset"] if home else 0.0)
    if found["flags"] & FIXED:
        return float(weights["fame"] * (fame + 2.0))
    if home and entry["language"] == UNKNOWN_LANGUAGE and cost < 2:
        cost /= 3  # probably the local name; English has the higher cost, since its names are the primary ones
    # A common word is seldom another language's name for a place, and nationality words are never made of one.
    scale = weights["foreign"] + weights["foreign_word"] * name["commonness"] + 3 * (found["flags"] & DEMONYM != 0)
    fame -= cost * scale
    prior = weights["fame"] * fame + weights["renown"] * max(fame - 6.0, 0.0)
    return float(prior if home else prior + weights["abroad"] * min(fame - 6.0, 0.0))


@step
def _reconsider(weights: Array, ballot: Ballot, name: Array, listens: bool) -> None:
    """Take back a name's votes, score its candidates by the other names' votes, and vote anew."""
    tallies, candidates = ballot.tallies, ballot.candidates
    for index in range(name["start"], name["end"] if listens else 0):
        _vote(tallies, candidates[index], int64(0))
    best = -math.inf
    for index in range(name["start"], name["end"]):
        candidate = candidates[index]
        candidate["score"] = candidate["prior"] + (_backing(weights, tallies, candidate) if listens else 0.0)
        if candidate["score"] > best:
            best, name["place"] = candidate["score"], candidate["place"]
    name["margin"] = best - name["doubt"]
    if name["margin"] < _SILENT_MARGIN:
        return
    # Early votes are spread widely, so that two small towns of one state can find each other.
    sharpness = 1.0 if listens else 0.5
    total = math.exp(min(float(-name["margin"]), 50.0))
    for index in range(name["start"], name["end"]):
        candidates[index]["score"] = math.exp(sharpness * (candidates[index]["score"] - best))
        total += candidates[index]["score"]
    for index in range(name["start"], name["end"]):
        _vote(tallies, candidates[index], int(_FULL_VOTE * candidates[index]["score"] / total))


@step
def _backing(weights: Array, tallies: Array, candidate: Array) -> float:
    near = 0
    if candidate["cell"] != NOWHERE:
        for cell in range(candidate["cell"] - GRID_COLUMNS, candidate["cell"] + GRID_COLUMNS + 1, GRID_COLUMNS):
            near += tallies[cell - 1] + tallies[cell] + tallies[cell + 1]
    backing = weights["same_country"] * _strength(int64(tallies[candidate["country"]]))
    backing += weights["same_admin"] * _strength(int64(tallies[candidate["admin"]]))
    backing += weights["same_county"] * _strength(int64(tallies[candidate["county"]]))
    backing += weights["nearby"] * _strength(near)
    if candidate["admin"] != NOWHERE:
        backing += weights["elsewhere"] * _strength(int64(tallies[-2]) - tallies[candidate["country"]])
    return float(backing)


@step
def _strength(votes: int) -> float:
    """1 for one full vote, and never as much as 1.5."""
    return 1.5 * votes / (votes + 0.5 * _FULL_VOTE)


@step
def _vote(tallies: Array, candidate: Array, vote: int) -> None:
    change, candidate["vote"] = vote - candidate["vote"], vote
    if change:
        tallies[candidate["country"]] += change
        tallies[candidate["admin"]] += change
        tallies[candidate["county"]] += change
        tallies[candidate["cell"]] += change
        tallies[-2] += change
        tallies[NOWHERE] = 0


@step
def _mark_main(world: World, tallies: Array, mentions: Array, spans: Array, start: int, end: int) -> None:
    """The place that is named most and most prominently. A town shares in the mentions of its region and country."""
    for index in range(start, end):
        tallies[spans[index]["place"]] += int(16 * mentions[index]["prominence"])
    tallies[NOWHERE] = 0
    main, best = NOWHERE, 0.0
    for index in range(start, end):
        place = spans[index]["place"]
        if place != NOWHERE:
            above = 0
            for level in range(CITY + 1):
                above += tallies[world.paths[place, level]] * (world.paths[place, level] != place)
            score = tallies[place] + min(0.8 * above, 1.5 * tallies[place])
            if score > best:
                main, best = place, score
    for index in range(start, end):
        tallies[spans[index]["place"]] = 0
        spans[index]["main"] = spans[index]["place"] == main
