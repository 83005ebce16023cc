"""One round of mending, as a function of arrays: groups are cut at their doubtful links, and merged as in `cluster`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firststory.clustering.hindsight.method import FORMAT, LARGE_STORYLINE, SIZE_PENALTY
from firststory.clustering.hindsight.pairs import Pairs, merged
from firststory.clustering.hindsight.passes import LINK, LinkGraph
from firststory.clustering.sparse import CELL, Vectors, commonest, followed, products, renumbered, unit_vectors
from firststory.detection import snapshot
from firststory.detection.arrays import EVENT, NONE, STORYLINE
from firststory.detection.linker.network import batch_log_odds
from firststory.kernels.compiler import Array

WEIGHTS = Path(__file__).with_name("weights.npz")
SURE = 0.9
"""A story stays with its leader if the linker gave its event at least this chance."""
WELL_REPORTED = 4
"""With so many stories, an event says more about its storyline than its first story did, and is placed again."""
LEAST_LOG_ODDS = -6.5
"""Weaker links are left out, for speed."""
IN_DOUBT = (-2.0, -2.0)
"""By level, the log-odds from which a candidate is looked at again."""
STAY_BIAS = (1.25, 0.5)
"""By level, added to the log-odds that two parts of one group belong together. A split needs strong evidence."""
LARGE_EVENT, SNOWBALL_PENALTY = 20, 2.0
"""Beyond this size an event resembles its whole storyline, so its odds of mixing with another fall by this power."""


class Window(NamedTuple):
    """The latest stories, oldest first."""

    numbers: Array
    links: Array
    groups: Array
    """By story and level, the ids of its event and storyline."""
    fixed: Array
    """By story and level. A fixed group keeps its id and never merges with another. A fixed event loses no story."""
    fresh: int
    """So many at the end have come since the last round."""
    facets: Callable[[Array], dict[str, Vectors]]
    """The vectors of the stories with these numbers."""


class Parts(NamedTuple):
    """The stories of the groups that are in doubt."""

    rows: Array
    graph: LinkGraph
    labels: Array
    """Where merging starts."""
    in_core: Array
    """By story, whether it is in the part of a fixed group that keeps the group's id."""


@cache
def networks() -> Array:
    return snapshot.read(WEIGHTS, "model", FORMAT)[1]["networks"]


def warm_up() -> None:
    """Load the networks and the kernels, which must not happen while the store is locked."""
    batch_log_odds(networks()[EVENT], np.zeros((0, 1)))
    first = np.zeros(1, np.int64)
    products(unit_vectors(Vectors(np.ones(1, CELL), np.arange(2), 2)), first, first)


def regrouped(window: Window, unused_id: int | None, granularity: float = 0.0) -> Array:
    """The new `groups`. Events that are split off get ids from `unused_id` on. Without one, none is split off."""
    groups = window.groups.copy()
    groups[:, EVENT] = events_of(window, networks()[EVENT], unused_id, granularity)
    window = with_events(window, groups[:, EVENT])
    groups[:, STORYLINE] = storylines_of(window, networks()[STORYLINE])
    return groups


def events_of(window: Window, network: Array, unused_id: int | None, granularity: float = 0.0) -> Array:
    events = window.groups[:, EVENT].copy()
    if (parts := parts_of(window, EVENT)) is None:
        return events
    labels = _merged(window, EVENT, parts, network, granularity)
    before = events[parts.rows]
    ids = _inherited(labels, before, parts.in_core)
    if unused_id is None:
        events[parts.rows] = _returned(ids[labels], before)
    else:
        ids[ids == 0] = unused_id + np.arange(np.count_nonzero(ids == 0))
        events[parts.rows] = ids[labels]
    return events


def with_events(window: Window, events: Array) -> Window:
    """Each event goes to the storyline of its stories that did not move, or else of most of its stories."""
    storylines, stayed = window.groups[:, STORYLINE], events == window.groups[:, EVENT]
    labels = renumbered(events)
    homes = np.zeros(labels.max() + 1, np.int64)
    homes[labels], homes[labels[stayed]] = commonest(storylines, labels), storylines[stayed]
    groups = np.column_stack([events, homes[labels]])
    fixed = [np.isin(groups[:, level], window.groups[window.fixed[:, level], level]) for level in (EVENT, STORYLINE)]
    return window._replace(groups=groups, fixed=np.column_stack(fixed))


def storylines_of(window: Window, network: Array) -> Array:
    storylines = window.groups[:, STORYLINE].copy()
    if (parts := parts_of(window, STORYLINE)) is None:
        return storylines
    labels = _merged(window, STORYLINE, parts, network)
    before = storylines[parts.rows]
    ids = _inherited(labels, before, parts.in_core)
    # A new storyline takes the id of one of its events, as on arrival.
    events = window.groups[parts.rows, EVENT]
    free = np.flatnonzero((ids[labels] == 0) & ~np.isin(events, storylines))
    first = free[np.unique(labels[free], return_index=True)[1]]
    ids[labels[first]] = events[first]
    storylines[parts.rows] = _returned(ids[labels], before)
    return storylines


def parts_of(window: Window, level: int) -> Parts | None:
    """The groups that a fresh story is in or nearly joined, each cut at its doubtful links."""
    groups, count, links = window.groups[:, level], len(window.numbers), _links(window, level)
    leaders, doubted = _leaders(window, level, links)
    is_fresh, ours, theirs = np.arange(count) >= count - window.fresh, groups[links["story"]], groups[links["other"]]
    rivals = is_fresh[links["story"]] & (ours != theirs) & (links["log_odds"] > IN_DOUBT[level])
    grown = groups[is_fresh & np.isin(groups, groups[doubted])]
    if not len(rows := np.flatnonzero(np.isin(groups, np.concatenate([ours[rivals], theirs[rivals], grown])))):
        return None

    index = np.full(count, NONE)
    index[rows] = np.arange(len(rows))
    links["story"], links["other"] = index[links["story"]], index[links["other"]]
    links = links.compress((links["story"] != NONE) & (links["other"] != NONE))
    numbers, leaders = window.numbers[rows], index[leaders[rows]]
    storylines, times = window.groups[rows, STORYLINE], window.links["time"][rows]
    graph = LinkGraph(leaders, storylines, times, numbers, links, window.facets(numbers), {})

    # A fixed group's core is the parts with fixed events, or else its largest part.
    roots, origins, is_held = followed(leaders), renumbered(groups[rows]), window.fixed[rows, EVENT]
    is_largest = (roots == commonest(roots, origins)) & ~np.isin(origins, origins[is_held])
    in_core = window.fixed[rows, level] & (is_largest | np.isin(roots, roots[is_held]))
    return Parts(rows, graph, renumbered(np.where(in_core, -1 - origins, roots)), in_core)


def _leaders(window: Window, level: int, links: Array) -> tuple[Array, Array]:
    """For each story, an earlier one that it stays with or else itself, and whether its link is cut."""
    groups, each = window.groups[:, level], np.arange(len(window.numbers))
    leaders, firsts = _rows(window, window.links["leader"]), _firsts(groups)
    is_led = (leaders != NONE) & (groups[leaders] == groups)
    doubted = (firsts != each) & ~window.fixed[:, EVENT]
    leaders = np.where(is_led, leaders, firsts)  # else an earlier round has put it there
    if level == EVENT:
        inside = groups[links["story"]] == groups[links["other"]]
        support = np.bincount(links["story"], links["chance"] * inside, len(each))
        doubted &= is_led & (support < SURE) & ~window.links["repeat"]
    else:
        openers = _firsts(window.groups[:, EVENT])
        leaders = np.where(openers == each, leaders, openers)
        is_led_from_before = (window.links["leader"] > 0) & (window.links["leader"] < window.numbers[0])
        doubted &= (np.bincount(openers, minlength=len(each)) >= WELL_REPORTED) & ~is_led_from_before
    return np.where(doubted, each, leaders), doubted


def _links(window: Window, level: int) -> Array:
    """Within the window. Only a first story has candidate storylines, so for any other its candidate events serve."""
    own = np.arange(len(window.numbers)), np.where(window.links["others"][:, level, 0] != 0, level, EVENT)
    others, odds = window.links["others"][own], window.links["odds"][own].astype(float)
    strong = np.flatnonzero((odds > np.exp(LEAST_LOG_ODDS)) & (others >= window.numbers[0]))
    stories, chosen = strong // odds.shape[1], odds.take(strong)
    links = np.empty(len(strong), LINK)
    links["story"], links["other"], links["log_odds"] = stories, _rows(window, others.take(strong)), np.log(chosen)
    links["chance"] = chosen / (1 + odds.sum(axis=1))[stories]
    return links.compress(links["other"] != NONE)


def _rows(window: Window, numbers: Array) -> Array:
    rows = window.numbers.searchsorted(numbers).clip(max=len(window.numbers) - 1)
    return np.where(window.numbers[rows] == numbers, rows, NONE)


def _firsts(ids: Array) -> Array:
    """For each story, the first one with its id."""
    _, firsts, inverse = np.unique(ids, return_index=True, return_inverse=True)
    return firsts[inverse]


def _merged(window: Window, level: int, parts: Parts, network: Array, granularity: float = 0.0) -> Array:
    before = renumbered(window.groups[parts.rows, level])
    whole_sizes = np.log(np.bincount(before))

    def score_pairs(labels: Array, pairs: Pairs) -> Array:
        origins, is_fixed = np.empty(labels.max() + 1, np.int64), np.bincount(labels, parts.in_core) > 0
        origins[labels] = commonest(before, labels)
        were_one, size = origins[pairs.small] == origins[pairs.large], pairs.clues["large size"][1]
        scores = pairs.log_odds(network) - granularity + STAY_BIAS[level] * were_one
        if level == EVENT:  # a large event's parts count as large too, or it would snowball a part at a time
            size = np.max([size, whole_sizes[origins[pairs.small]], whole_sizes[origins[pairs.large]]], axis=0)
            scores -= SNOWBALL_PENALTY * np.maximum(size - np.log(LARGE_EVENT), 0) * ~were_one
        else:
            scores -= SIZE_PENALTY * np.maximum(size - np.log(LARGE_STORYLINE), 0)
        scores[is_fixed[pairs.small] & is_fixed[pairs.large]] = -np.inf
        # Or two fixed groups could meet in a third. Only the best of them joins it in this round.
        joining = np.flatnonzero(is_fixed[pairs.small])
        joining = joining[np.argsort(-scores[joining], kind="stable")]
        scores[np.delete(joining, np.unique(pairs.large[joining], return_index=True)[1])] = -np.inf
        return np.asarray(scores)

    return merged(parts.graph, parts.labels, score_pairs)


def _inherited(labels: Array, before: Array, in_core: Array) -> Array:
    """By label, the id that it keeps, or 0. An id goes with most of its stories, and a fixed or larger one wins."""
    holders = commonest(labels, renumbered(before))
    heirs = np.flatnonzero(np.where(np.isin(before, before[in_core]), in_core, holders == labels))
    _, inverse, sizes = np.unique(before[heirs], return_inverse=True, return_counts=True)
    heirs = heirs[np.lexsort((before[heirs], -sizes[inverse], ~in_core[heirs]))]
    best = heirs[np.unique(labels[heirs], return_index=True)[1]]
    ids = np.zeros(labels.max() + 1, np.int64)
    ids[labels[best]] = before[best]
    return ids


def _returned(after: Array, before: Array) -> Array:
    """Stories that got no id go where most of their former group went."""
    placed, result = after != 0, after.copy()
    homes = dict(
        zip(before[placed].tolist(), commonest(after[placed], renumbered(before[placed])).tolist(), strict=True)
    )
    result[~placed] = [homes[group] for group in before[~placed].tolist()]
    return result
