"""One round of mending, as a function of arrays: groups are cut at their doubtful links, and merged as in `cluster`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firststory.clustering.hindsight.method import FORMAT, LARGE_STORYLINE, SIZE_PENALTY
from firststory.clustering.hindsight.pairs import Pairs, merged
from firststory.clustering.hindsight.passes import LEAST_LOG_ODDS, LINK, LinkGraph
from firststory.clustering.sparse import CELL, Vectors, commonest, followed, products, renumbered, unit_vectors
from firststory.detection import snapshot
from firststory.detection.arrays import EVENT, NONE, STORYLINE
from firststory.kernels.compiler import Array

WEIGHTS = Path(__file__).with_name("weights.npz")
SURE = (0.9, 0.9)
"""By level. A story stays with its leader if the linker gave that link at least this chance."""
IN_DOUBT = (-4.0, -4.0)
"""By level, the log-odds from which a candidate is looked at again."""
MERGE_BIAS = (0.0, 0.0)
STAY_BIAS = (1.5, 1.0)
"""By level, added to the log-odds that two parts of one group belong together. A split needs strong evidence."""


class Window(NamedTuple):
    """The latest stories, oldest first."""

    numbers: Array
    links: Array
    groups: Array
    """By story and level, the ids of its event and storyline."""
    fixed: Array
    """By story and level. A fixed group keeps its id and its stories, and never merges with another fixed one."""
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


@cache
def networks() -> Array:
    return snapshot.read(WEIGHTS, "model", FORMAT)[1]["networks"]


def warm_up() -> None:
    """Load the networks and the kernels, which must not happen while the store is locked."""
    networks()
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
    labels = _merged(window, EVENT, parts, lambda pairs: pairs.log_odds(network) - granularity)
    before = events[parts.rows]
    ids = _inherited(labels, before, window.fixed[parts.rows, EVENT])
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

    def log_odds(pairs: Pairs) -> Array:
        excess = np.maximum(pairs.clues["large size"][1] - np.log(LARGE_STORYLINE), 0)
        return np.asarray(pairs.log_odds(network) - SIZE_PENALTY * excess)

    labels = _merged(window, STORYLINE, parts, log_odds)
    before = storylines[parts.rows]
    ids = _inherited(labels, before, window.fixed[parts.rows, STORYLINE])
    # A new storyline takes the id of one of its events, as on arrival.
    events = window.groups[parts.rows, EVENT]
    free = np.flatnonzero((ids[labels] == 0) & ~np.isin(events, storylines))
    first = free[np.unique(labels[free], return_index=True)[1]]
    ids[labels[first]] = events[first]
    storylines[parts.rows] = _returned(ids[labels], before)
    return storylines


def parts_of(window: Window, level: int) -> Parts | None:
    """The groups that a fresh story is in or nearly joined, each cut where the linker was not sure."""
    groups, count = window.groups[:, level], len(window.numbers)
    links, leaders = _links(window, level), _rows(window, window.links["leader"])
    leaders = np.where((leaders != NONE) & (groups[leaders] == groups), leaders, np.arange(count))
    story, other = links["story"], links["other"]
    support = np.bincount(story, links["chance"] * (groups[story] == groups[other]), count)
    doubted = (leaders != np.arange(count)) & (support < SURE[level]) & ~window.links["repeat"]
    if level == STORYLINE:  # only an event's first story chose a storyline
        doubted &= window.groups[leaders, EVENT] != window.groups[:, EVENT]
    doubted &= ~window.fixed[:, level]

    is_fresh = np.arange(count) >= count - window.fresh
    rivals = links[is_fresh[story] & (groups[story] != groups[other]) & (links["log_odds"] > IN_DOUBT[level])]
    grown = groups[is_fresh & np.isin(groups, groups[doubted])]
    rows = np.flatnonzero(np.isin(groups, np.concatenate([groups[rivals["story"]], groups[rivals["other"]], grown])))
    if not len(rows):
        return None

    # A story without a leader in its group was put there by an earlier round, and stays with the group's first.
    firsts = _firsts(groups)
    leaders = np.where(doubted, np.arange(count), np.where(leaders == np.arange(count), firsts, leaders))
    if level == STORYLINE:
        own = _firsts(window.groups[:, EVENT])
        leaders = np.where(own == np.arange(count), leaders, own)
    index = np.full(count, NONE)
    index[rows] = np.arange(len(rows))
    links["story"], links["other"] = index[story], index[other]
    links = links[(links["story"] != NONE) & (links["other"] != NONE)]
    numbers, leaders = window.numbers[rows], index[leaders[rows]]
    storylines, times = window.groups[rows, STORYLINE], window.links["time"][rows]
    graph = LinkGraph(leaders, storylines, times, numbers, links, window.facets(numbers), {})
    return Parts(rows, graph, renumbered(followed(leaders)))


def _links(window: Window, level: int) -> Array:
    """Within the window. Only a first story has candidate storylines, so for any other its candidate events serve."""
    has_own = window.links["others"][:, level, :1] != 0
    others, odds = (
        np.where(has_own, window.links[field][:, level], window.links[field][:, EVENT]) for field in ("others", "odds")
    )
    rows, odds = _rows(window, others), odds.astype(float)
    kept = (rows != NONE) & (odds > np.exp(LEAST_LOG_ODDS))
    links = np.empty(kept.sum(), LINK)
    links["story"], links["other"], links["log_odds"] = kept.nonzero()[0], rows[kept], np.log(odds[kept])
    links["chance"] = (odds / (1 + odds.sum(axis=1, keepdims=True)))[kept]
    return links


def _rows(window: Window, numbers: Array) -> Array:
    rows = window.numbers.searchsorted(numbers).clip(max=len(window.numbers) - 1)
    return np.where(window.numbers[rows] == numbers, rows, NONE)


def _firsts(ids: Array) -> Array:
    """For each story, the first one with its id."""
    _, firsts, inverse = np.unique(ids, return_index=True, return_inverse=True)
    return firsts[inverse]


def _merged(window: Window, level: int, parts: Parts, log_odds: Callable[[Pairs], Array]) -> Array:
    before, fixed = window.groups[parts.rows, level], window.fixed[parts.rows, level]

    def score_pairs(labels: Array, pairs: Pairs) -> Array:
        origins, is_fixed = np.empty(labels.max() + 1, np.int64), np.bincount(labels, fixed) > 0
        origins[labels] = commonest(before, labels)
        scores = log_odds(pairs) + MERGE_BIAS[level] + STAY_BIAS[level] * (origins[pairs.small] == origins[pairs.large])
        scores[is_fixed[pairs.small] & is_fixed[pairs.large]] = -np.inf
        # Or two fixed groups could meet in a third. Only the best of them joins it in this round.
        joining = np.flatnonzero(is_fixed[pairs.small])
        joining = joining[np.argsort(-scores[joining], kind="stable")]
        scores[np.delete(joining, np.unique(pairs.large[joining], return_index=True)[1])] = -np.inf
        return np.asarray(scores)

    return merged(parts.graph, parts.labels, score_pairs)


def _inherited(labels: Array, before: Array, fixed: Array) -> Array:
    """By label, the id that it keeps, or 0. An id goes with most of its stories, and a fixed or larger one wins."""
    holders = commonest(labels, renumbered(before))
    heirs = np.flatnonzero(holders == labels)
    _, inverse, sizes = np.unique(before[heirs], return_inverse=True, return_counts=True)
    heirs = heirs[np.lexsort((before[heirs], -sizes[inverse], ~fixed[heirs]))]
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
