"""A kernel that settles what each name means, by letting a story's names vote for parts of the world.

Each name divides one vote among its candidates and "no place at all". A candidate gains from the other names' votes
for its country, its region, its county and its surroundings. Votes are summed by area, and names are never compared
in pairs, so the work is linear in the number of names.
"""

import math
from typing import NamedTuple

import numpy as np

from firststory.analysis.places.context import MOST_CANDIDATES, Places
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
_LEAST_MARGIN = -math.log(_FULL_VOTE + 1)  # below it, every vote would round to nothing
_ROUNDS = 3
_LOOK_AHEAD = 16


class Priors(NamedTuple):
    """What candidates are scored by: where each place lies, and the language's bonuses and costs."""

    coordinates: Array
    home_bonuses: Array
    costs: Array


class Workspace(NamedTuple):
    """`slots` and `counts` are all zeros between stories."""

    slots: Array
    counts: Array
    """The votes for each place, then for each grid cell, then their total. The last element is for NOWHERE."""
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
    places: Places,
    priors: Priors,
    workspace: Workspace,
    publishers: Array,
    matches: Array,
    mentions: Array,
    spans: Array,
) -> None:
    """Give each span its place, or NOWHERE, and mark each story's main place. `publishers` are their countries."""
    weights, start = places.weights[0], int64(0)
    while start < len(mentions):
        end = start + 1
        while end < len(mentions) and mentions[end]["story"] == mentions[start]["story"]:
            end += 1
        count, filled = _group_by_name(places, workspace, matches, mentions, start, end), int64(0)
        for name in workspace.names[:count]:
            _prefetch_places(places, priors, matches[name["match"]])
        for number in range(count):
            name = workspace.names[number]
            filled = _add_candidates(places, priors, matches[name["match"]], name, workspace.candidates, filled)
            if publishers[mentions[start]["story"]] != NOWHERE:
                _favour_country(
                    weights, workspace.candidates[name["start"] : filled], publishers[mentions[start]["story"]], name
                )
        for turn in range(_ROUNDS if count > 1 else 1):
            for number in range(count):
                _rescore(weights, workspace, workspace.names[number], turn > 0)
        for index in range(filled):
            _vote(workspace.counts, workspace.candidates[index], int64(0))

        for index in range(start, end):
            mention, span = mentions[index], spans[index]
            span["first"], span["stop"], span["place"] = matches[index]["first"], matches[index]["stop"], NOWHERE
            span["demonym"] = matches[index]["flags"] & DEMONYM != 0
            if mention["name"] != NOWHERE:
                name = workspace.names[mention["name"]]
                workspace.slots[name["slot"]] = 0
                shortfall = min(mention["evidence"] - name["total"] / name["mentions"], 0.0)
                if mention["sure"] or name["margin"] + weights["this_mention"] * shortfall > 0:
                    span["place"] = name["place"] if mention["place"] == NOWHERE else mention["place"]
        _mark_main(places, workspace.counts, mentions, spans, start, end)
        start = end


@step
def _group_by_name(places: Places, workspace: Workspace, matches: Array, mentions: Array, start: int, end: int) -> int:
    """Group a story's mentions by name, since a name keeps one meaning within a story."""
    count = 0
    for index in range(start, end):
        mention, slot = mentions[index], _slot_of(matches[index])
        coming = matches[min(index + _LOOK_AHEAD, len(matches) - 1)]["entry"]
        prefetch(workspace.slots, 2 * coming)
        prefetch(places.names, coming)
        if mention["barred"] and not mention["sure"]:
            mention["name"] = NOWHERE
            continue
        if not workspace.slots[slot]:
            name = workspace.names[count]
            name["slot"], name["match"], name["settled"], name["mentions"] = slot, index, NOWHERE, 0
            name["best"], name["total"], name["commonness"] = mention["evidence"], 0.0, mention["commonness"]
            count += 1
            workspace.slots[slot] = count
        mention["name"] = workspace.slots[slot] - 1
        name = workspace.names[mention["name"]]
        name["mentions"] += 1
        name["total"] += mention["evidence"]
        name["best"] = max(name["best"], mention["evidence"] + 20.0 * mention["sure"])
        if name["settled"] == NOWHERE:
            name["settled"] = mention["place"]
    return count


@step
def _prefetch_places(places: Places, priors: Priors, found: Array) -> None:
    for entry in places.names[found["entry"] : found["entry"] + min(found["count"], MOST_CANDIDATES)]:
        prefetch(places.paths, 5 * entry["place"])
        prefetch(places.kinds, entry["place"])
        prefetch(places.parents, entry["place"])
        prefetch(priors.coordinates, 2 * entry["place"])


@step
def _add_candidates(places: Places, priors: Priors, found: Array, name: Array, candidates: Array, filled: int) -> int:
    weights = places.weights[0]
    name["doubt"] = weights["doubt"] + weights["commonness"] * name["commonness"]
    name["doubt"] -= weights["best_mention"] * name["best"] + weights["mean_mention"] * name["total"] / name["mentions"]
    name["start"], foremost = filled, places.names[found["entry"]]
    is_settled = name["settled"] != NOWHERE
    is_famous = foremost["fame"] >= 70 and not priors.costs[foremost["language"]]
    is_overshadowed = is_famous and places.kinds[foremost["place"]] != CITY and not is_settled
    for at in range(found["entry"], found["entry"] + found["count"]):
        entry = places.names[at]
        place, path = entry["place"], places.paths[entry["place"]]
        if filled - name["start"] == MOST_CANDIDATES or (is_settled and place != name["settled"]):
            continue
        if found["flags"] & OWN and not entry["flags"] & OWN and not is_settled:
            break
        prior = _prior(weights, priors.home_bonuses[path[COUNTRY]], priors.costs[entry["language"]], entry, found, name)
        prior += weights["overshadowed"] * (is_overshadowed and places.kinds[place] == CITY)
        if filled > name["start"] and candidates[filled - 1]["place"] == place:  # its name in another language
            candidates[filled - 1]["prior"] = max(candidates[filled - 1]["prior"], prior)
            continue
        candidate, parent = candidates[filled], places.parents[place]
        candidate["place"], candidate["prior"], candidate["vote"] = place, prior, 0
        candidate["country"], candidate["admin"] = path[COUNTRY], path[ADMIN]
        candidate["county"] = place if places.kinds[place] == COUNTY else NOWHERE
        if parent != NOWHERE and places.kinds[parent] == COUNTY:
            candidate["county"] = parent
        candidate["cell"] = NOWHERE
        if places.kinds[place] > ADMIN:
            row, column = int(priors.coordinates[place, 0] + 91), int(priors.coordinates[place, 1] + 181) % 361
            candidate["cell"] = len(places.kinds) + row * GRID_COLUMNS + max(column, 1)
        filled += 1
    name["end"] = filled
    return filled


@step
def _favour_country(weights: Array, candidates: Array, country: int, name: Array) -> None:
    """The publisher's country affects which place a name means, but not whether it is a place."""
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
def _rescore(weights: Array, workspace: Workspace, name: Array, uses_votes: bool) -> None:
    """Take back a name's votes, score its candidates by the other names' votes, and vote anew."""
    counts, candidates = workspace.counts, workspace.candidates
    for index in range(name["start"], name["end"] if uses_votes else 0):
        _vote(counts, candidates[index], int64(0))
    best = -math.inf
    for index in range(name["start"], name["end"]):
        candidate = candidates[index]
        candidate["score"] = candidate["prior"] + (_support(weights, counts, candidate) if uses_votes else 0.0)
        if candidate["score"] > best:
            best, name["place"] = candidate["score"], candidate["place"]
    name["margin"] = best - name["doubt"]
    if name["margin"] < _LEAST_MARGIN:
        return
    # Early votes are spread widely, so that two small towns of one state can find each other.
    sharpness = 1.0 if uses_votes else 0.5
    total = math.exp(min(float(-name["margin"]), 50.0))
    for index in range(name["start"], name["end"]):
        candidates[index]["score"] = math.exp(sharpness * (candidates[index]["score"] - best))
        total += candidates[index]["score"]
    for index in range(name["start"], name["end"]):
        _vote(counts, candidates[index], int(_FULL_VOTE * candidates[index]["score"] / total))


@step
def _support(weights: Array, counts: Array, candidate: Array) -> float:
    near = 0
    if candidate["cell"] != NOWHERE:
        for cell in range(candidate["cell"] - GRID_COLUMNS, candidate["cell"] + GRID_COLUMNS + 1, GRID_COLUMNS):
            near += counts[cell - 1] + counts[cell] + counts[cell + 1]
    support = weights["same_country"] * _strength(int64(counts[candidate["country"]]))
    support += weights["same_admin"] * _strength(int64(counts[candidate["admin"]]))
    support += weights["same_county"] * _strength(int64(counts[candidate["county"]]))
    support += weights["nearby"] * _strength(near)
    if candidate["admin"] != NOWHERE:
        support += weights["elsewhere"] * _strength(int64(counts[-2]) - counts[candidate["country"]])
    return float(support)


@step
def _strength(votes: int) -> float:
    """1 for one full vote, and never as much as 1.5."""
    return 1.5 * votes / (votes + 0.5 * _FULL_VOTE)


@step
def _vote(counts: Array, candidate: Array, vote: int) -> None:
    change, candidate["vote"] = vote - candidate["vote"], vote
    if change:
        counts[candidate["country"]] += change
        counts[candidate["admin"]] += change
        counts[candidate["county"]] += change
        counts[candidate["cell"]] += change
        counts[-2] += change
        counts[NOWHERE] = 0


@step
def _mark_main(places: Places, counts: Array, mentions: Array, spans: Array, start: int, end: int) -> None:
    """The place that is named most and most prominently. A town shares in the mentions of its region and country."""
    for index in range(start, end):
        counts[spans[index]["place"]] += int(16 * mentions[index]["prominence"])
    counts[NOWHERE] = 0
    main, best = NOWHERE, 0.0
    for index in range(start, end):
        place = spans[index]["place"]
        if place != NOWHERE:
            above = 0
            for level in range(CITY + 1):
                above += counts[places.paths[place, level]] * (places.paths[place, level] != place)
            score = counts[place] + min(0.8 * above, 1.5 * counts[place])
            if score > best:
                main, best = place, score
    for index in range(start, end):
        counts[spans[index]["place"]] = 0
        spans[index]["main"] = spans[index]["place"] == main
