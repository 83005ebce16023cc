"""Start from what both passes agree on, and merge the groups that a network takes for one."""

from collections.abc import Callable

import numpy as np

from firststory.hierarchy.hindsight.pairs import Pairs, pairs_of
from firststory.hierarchy.hindsight.passes import Reading
from firststory.hierarchy.sparse import renumbered
from firststory.kernels import Array

ROUNDS = 6
SURE = 0.9
Judge = Callable[[Array, Pairs], Array]
"""From each story's group and some pairs of groups to a number for each pair, positive if it should merge."""


def agreed(reading: Reading) -> Array:
    """A story keeps its link to an earlier one only if that was sure and both passes put the two together."""
    links, leaders = reading.links, reading.forward["original"].copy()
    links = links[(links["chance"] > SURE) & (links["other"] < links["story"])]
    ours, theirs = links["story"], links["other"]
    kept = leaders[ours] == ours  # a reprint follows its original, whatever else it resembles
    for events in (reading.forward["event"], reading.backward_events):
        kept &= events[ours] == events[theirs]
    leaders[ours[kept]] = theirs[kept]
    while (leaders[leaders] != leaders).any():
        leaders = leaders[leaders]
    return renumbered(leaders)


def merged(reading: Reading, labels: Array, judge: Judge) -> Array:
    for _ in range(ROUNDS):
        pairs = pairs_of(reading, labels)
        scores = judge(labels, pairs)
        if not (scores > 0).any():
            break
        labels = renumbered(_targets(pairs, scores, labels.max() + 1)[labels])
    return labels


def _targets(pairs: Pairs, scores: Array, count: int) -> Array:
    """Each small group goes to its best large one. None both moves and takes in, so no chain forms unjudged."""
    wanted = np.flatnonzero(scores > 0)
    wanted = wanted[np.argsort(-scores[wanted], kind="stable")]
    targets, settled = list(range(count)), [False] * count
    for small, large in zip(pairs.small[wanted].tolist(), pairs.large[wanted].tolist(), strict=True):
        if not settled[small] and targets[large] == large:
            targets[small], settled[large] = large, True
        settled[small] = True
    return np.array(targets)


def log_odds(network: Array, inputs: Array) -> Array:
    """The linker's kind of network, on many rows at once."""
    for name in ("first", "second"):
        inputs = inputs @ network[name][:-1] + network[name][-1]
        inputs *= (inputs < 0) != (np.arange(inputs.shape[1]) % 2 == 0)
    return np.ravel(inputs @ network["output"][:-1] + network["output"][-1])
