"""Pairs of groups: the clues by which they are compared, and merging those that are one event."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firststory.clustering.hindsight.passes import LEAST_LOG_ODDS, LinkGraph
from firststory.clustering.hindsight.shards import ArchiveGraph
from firststory.clustering.sparse import Groups, add_up, followed, products, renumbered
from firststory.detection.linker.arrays import FALLS, FREE, RISES
from firststory.detection.linker.network import batch_log_odds
from firststory.kernels.compiler import Array

Clues = dict[str, tuple[int, Array]]
"""By name: whether more of it raises or lowers the odds of a merge, and its value for each pair."""
LONGEST_DAYS = 30
"""Longer times count the same, since training has too few of them."""
PAIRS_AT_ONCE = 2048
"""So few that the network's layers stay in the processor's cache."""


class Pairs(NamedTuple):
    small: Array
    large: Array
    clues: Clues

    def inputs(self, rows: slice = slice(None)) -> Array:
        return np.array([values[rows] for _, values in self.clues.values()], np.float32).T

    def log_odds(self, network: Array) -> Array:
        found = np.empty(len(self.small), np.float32)
        for start in range(0, len(found), PAIRS_AT_ONCE):
            rows = slice(start, start + PAIRS_AT_ONCE)
            found[rows] = batch_log_odds(network, self.inputs(rows))
        return found


def pairs_of(graph: LinkGraph, labels: Array) -> Pairs:
    """`labels` are numbered in order of first appearance. Of two groups of one size, the later is the small one."""
    groups = Groups.of(labels)
    sizes, links = np.diff(groups.bounds), graph.links
    ours, theirs = labels[links["story"]], labels[links["other"]]
    across = ours != theirs
    links, ours, theirs = links[across], ours[across], theirs[across]
    rank = sizes * len(sizes) - np.arange(len(sizes))
    upward = rank[ours] < rank[theirs]
    keys = np.where(upward, theirs * len(sizes) + ours, ours * len(sizes) + theirs)
    keys, pair_of_link = np.unique(keys, return_inverse=True)
    large, small = np.divmod(keys, len(sizes))
    pairs = Pairs(small, large, {})
    _add_links(pairs, sizes, links, pair_of_link, upward)
    _add_facets(pairs, graph, groups)
    _add_times(pairs, graph.times, groups)
    clues = pairs.clues
    for side, of in (("small", small), ("large", large)):
        clues[f"{side} size"] = FREE, np.log(sizes[of])
        clues[f"{side} is alone"] = FREE, 1 / sizes[of]
    for name in ("words cosine", "fragments cosine", "best odds"):
        rivals = _best_rivals(pairs, clues[name][1], len(sizes))
        clues[f"{name} margin"] = RISES, clues[name][1] - rivals[0]
        clues[f"{name} margin of large"] = RISES, clues[name][1] - rivals[1]
    return pairs


def _add_links(pairs: Pairs, sizes: Array, links: Array, pair_of_link: Array, upward: Array) -> None:
    def total(values: Array) -> Array:
        return np.bincount(pair_of_link, values, len(pairs.small))

    odds = (np.minimum(links["log_odds"], 8) - LEAST_LOG_ODDS) / 10
    best = np.zeros(len(pairs.small), np.float32)
    np.maximum.at(best, pair_of_link, odds)
    pairs.clues["best odds"] = RISES, best
    for side, of, own in (("small", pairs.small, upward), ("large", pairs.large, ~upward)):
        count = total(own)
        pairs.clues[f"{side} links"] = RISES, count / sizes[of]
        pairs.clues[f"{side} odds"] = RISES, total(odds * own) / np.maximum(count, 1)
        pairs.clues[f"{side} chance"] = RISES, np.sqrt(total(links["chance"] * own) / sizes[of])


def _add_facets(pairs: Pairs, graph: LinkGraph, groups: Groups) -> None:
    each = np.arange(len(groups.bounds) - 1)
    for name, vectors in graph.facets.items():
        sums = add_up(vectors, groups)
        lengths, shared = np.sqrt(products(sums, each, each)), products(sums, pairs.large, pairs.small)
        both = lengths[pairs.small] * lengths[pairs.large]
        pairs.clues[f"{name} cosine"] = RISES, shared / np.maximum(both, 1e-6)


def _add_times(pairs: Pairs, times: Array, groups: Groups) -> None:
    ordered, starts, small, large = times[groups.members], groups.bounds[:-1], pairs.small, pairs.large
    first, last = np.minimum.reduceat(ordered, starts), np.maximum.reduceat(ordered, starts)
    middle = np.add.reduceat(ordered, starts) / np.diff(groups.bounds)
    for name, direction, days in (
        ("gap", FALLS, np.maximum(first[small] - last[large], first[large] - last[small])),
        ("starts earlier", FALLS, first[large] - first[small]),
        ("starts later", FALLS, first[small] - first[large]),
        ("middles apart", FALLS, abs(middle[small] - middle[large])),
        ("large lasts", FREE, last[large] - first[large]),
    ):
        pairs.clues[name] = direction, np.log1p(8 * days.clip(0, LONGEST_DAYS))


def _best_rivals(pairs: Pairs, values: Array, count: int) -> Array:
    """For each side of each pair, the highest value that its group has in any other pair."""
    sides, values = np.concatenate([pairs.small, pairs.large]), np.tile(values, 2)
    best, second = np.zeros((2, count), values.dtype)
    np.maximum.at(best, sides, values)
    is_best = values == best[sides]
    np.maximum.at(second, sides, values * (~is_best | (np.bincount(sides, is_best, count)[sides] > 1)))
    return np.reshape(np.where(is_best, second[sides], best[sides]), (2, -1))


ROUNDS = 6
PairScorer = Callable[[Array, Pairs], Array]
"""From each story's group and some pairs of groups to a number for each pair, positive if it should merge."""


def agreed(graph: LinkGraph | ArchiveGraph) -> Array:
    """The groups that the stories form by following their leaders."""
    return renumbered(followed(graph.leaders))


def merged(graph: LinkGraph, labels: Array, score_pairs: PairScorer) -> Array:
    for _ in range(ROUNDS):
        pairs = pairs_of(graph, labels)
        scores = score_pairs(labels, pairs)
        if not (scores > 0).any():
            break
        labels = renumbered(_targets(pairs, scores, labels.max() + 1)[labels])
    return labels


def _targets(pairs: Pairs, scores: Array, count: int) -> Array:
    """Merge each small group into its best large one.

    In one round a group either moves or receives, so A never reaches C through B without being compared with C.
    """
    wanted = np.flatnonzero(scores > 0)
    wanted = wanted[np.argsort(-scores[wanted], kind="stable")]
    targets, settled = list(range(count)), [False] * count
    for small, large in zip(pairs.small[wanted].tolist(), pairs.large[wanted].tolist(), strict=True):
        if not settled[small] and targets[large] == large:
            targets[small], settled[large] = large, True
        settled[small] = True
    return np.array(targets)
