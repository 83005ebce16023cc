"""Start from what both passes agree on, and merge the groups that a network takes for one."""

from collections.abc import Callable

import numpy as np

from firststory.hierarchy.hindsight.pairs import Pairs, pairs_of
from firststory.hierarchy.hindsight.passes import Reading
from firststory.hierarchy.sparse import followed, renumbered
from firststory.kernels import Array

ROUNDS = 6
Judge = Callable[[Array, Pairs], Array]
"""From each story's group and some pairs of groups to a number for each pair, positive if it should merge."""


def agreed(reading: Reading) -> Array:
    """The groups that the stories form by following their leaders."""
    return renumbered(followed(reading.leaders))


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
