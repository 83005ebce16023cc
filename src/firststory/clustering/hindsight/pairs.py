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
    return _with_margins(_compared(graph, labels, np.ones(labels.max() + 1, bool)))


def _compared(graph: LinkGraph, labels: Array, wanted: Array) -> Pairs:
    """The pairs that have a `wanted` group, with the clues that depend on no third group."""
    ours, theirs = labels[graph.links["story"]], labels[graph.links["other"]]
    across = np.flatnonzero((ours != theirs) & (wanted[ours] | wanted[theirs]))
    links, ours, theirs = graph.links.take(across), ours[across], theirs[across]
    is_paired = np.zeros(len(wanted), bool)
    is_paired[ours] = is_paired[theirs] = True
    paired, rows = np.flatnonzero(is_paired), np.where(is_paired, is_paired.cumsum() - 1, -1)
    groups, ours, theirs = Groups.of(rows[labels]), rows[ours], rows[theirs]
    sizes = np.diff(groups.bounds)
    rank = sizes * len(sizes) - np.arange(len(sizes))
    upward = rank[ours] < rank[theirs]
    keys = np.where(upward, theirs * len(sizes) + ours, ours * len(sizes) + theirs)
    keys, pair_of_link = np.unique(keys, return_inverse=True)
    large, small = np.divmod(keys, len(sizes))
    pairs = Pairs(small, large, {})
    _add_links(pairs, sizes, links, pair_of_link, upward)
    _add_facets(pairs, graph, groups)
    _add_times(pairs, graph.times, groups)
    for side, of in (("small", small), ("large", large)):
        pairs.clues[f"{side} size"] = FREE, np.log(sizes)[of]
        pairs.clues[f"{side} is alone"] = FREE, (1 / sizes)[of]
    return Pairs(paired[small], paired[large], pairs.clues)


def _with_margins(pairs: Pairs) -> Pairs:
    clues = dict(pairs.clues)
    for name in ("words cosine", "fragments cosine", "best odds"):
        rivals = _best_rivals(pairs, clues[name][1])
        clues[f"{name} margin"] = RISES, clues[name][1] - rivals[0]
        clues[f"{name} margin of large"] = RISES, clues[name][1] - rivals[1]
    return pairs._replace(clues=clues)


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


def _best_rivals(pairs: Pairs, values: Array) -> Array:
    """For each side of each pair, the highest value that its group has in any other pair."""
    sides, values = np.concatenate([pairs.small, pairs.large]), np.tile(values, 2)
    count = sides.max(initial=0) + 1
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
    pairs = _compared(graph, labels, np.ones(labels.max() + 1, bool))
    for left in reversed(range(ROUNDS)):
        scores = score_pairs(labels, _with_margins(pairs))
        if not (scores > 0).any():
            break
        before, labels = labels, renumbered(_targets(pairs, scores, labels.max() + 1)[labels])
        if left:
            pairs = _updated(pairs, graph, before, labels)
    return labels


def _updated(pairs: Pairs, graph: LinkGraph, before: Array, labels: Array) -> Pairs:
    """Only the groups that have merged are compared again. After the first round they are few."""
    numbers = np.empty(before.max() + 1, np.int64)
    numbers[before] = labels
    has_merged, small, large = np.bincount(numbers) > 1, numbers[pairs.small], numbers[pairs.large]
    fresh, kept = _compared(graph, labels, has_merged), np.flatnonzero(~(has_merged[small] | has_merged[large]))
    small, large = np.append(small, fresh.small), np.append(large, fresh.large)
    rows = np.append(kept, np.arange(len(pairs.small), len(small)))
    rows = rows[(large[rows] * len(has_merged) + small[rows]).argsort(kind="stable")]
    for name, (direction, values) in fresh.clues.items():
        pairs.clues[name] = direction, np.append(pairs.clues[name][1], values)[rows]
    return Pairs(small[rows], large[rows], pairs.clues)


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
