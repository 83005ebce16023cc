"""The features of a story against a topic: how alike they are, and in what circumstances."""

import math
from itertools import accumulate
from typing import Any

import numpy as np

from firststory.detection.linker.arrays import FREE, RISES
from firststory.kernels.compiler import Array, step
from firststory.tracking.arrays import BLEND, CHANNELS, EXAMPLES, LANGUAGES, LEARNED

MEASURES = 3
COSINE, COVER, CLUE = range(MEASURES)
"""COVER is the share of the topic's squared weight that the story has, and CLUE the rarest heavy trait in common."""
INPUTS = {
    **{f"{owner}_{measure}": CHANNELS for owner in ("examples", "learned") for measure in ("cosine", "cover", "clue")},
    "unusual": 2,
    "vector": 2,
    "vector_unusual": 2,
    "story_sizes": CHANNELS,
    "example_sizes": CHANNELS,
    "examples": 1,
    "learned": 1,
    "language_of_examples": 1,
    "language_share": 1,
    "quiet": 2,
    "age": 2,
    "seen": 1,
}
"""The features in order, and how many numbers each has."""
_STARTS = dict(zip(INPUTS, accumulate(INPUTS.values(), initial=0), strict=False))
_UNUSUAL, _VECTORS, _CONTEXT = _STARTS["unusual"], _STARTS["vector"], _STARTS["examples"]
LIKENESSES = _STARTS["story_sizes"]
"""The first so many features measure likeness, and can only raise a score. The rest give the circumstances."""
FEATURES = sum(INPUTS.values())
DIRECTIONS = np.where(np.arange(FEATURES) < LIKENESSES, RISES, FREE)

USUAL_STORIES = 2000
STORIES_A_DAY = 10
_TYPICAL_SIZES = (30, 6, 20, 20, 2, 1, 1, 1, 40, 15)


@step
def likeness(sums: Array, owner: int) -> float:
    total = 0.0
    for channel in range(CHANNELS):
        total += BLEND[channel] * sums[owner, COSINE, channel]
    return total


@step
def language_row(state: Any, key: np.uint64) -> Any:
    """The topic's record of a language. Languages past the first few share the last one."""
    languages, at = state["languages"], 0
    while at < LANGUAGES - 1 and languages[at]["key"] != key and languages[at]["key"] != 0:
        at += 1
    languages[at]["key"] = key
    return languages[at]


@step
def describe_likeness(language: Any, sums: Array, features: Array) -> None:
    at = 0
    for owner in range(EXAMPLES, LEARNED + 1):
        for measure in range(MEASURES):
            for channel in range(CHANNELS):
                features[at] = math.sqrt(sums[owner, measure, channel])
                at += 1
        features[_UNUSUAL + owner] = _unusual(language["traits"][owner], likeness(sums, owner), 0.01)


@step
def describe_vectors(language: Any, known: Array, vector: Array, features: Array) -> None:
    """Only against the usual cosine, since each encoder has a scale of its own."""
    for owner in range(EXAMPLES, LEARNED + 1):
        cosine, usual = 0.0, language["vectors"][owner]
        for at in range(len(vector)):
            cosine += known[owner, at] * vector[at]
        features[_VECTORS + owner] = (cosine - usual["mean"]) / max(1 - usual["mean"], 0.01) * (usual["seen"] > 0)
        features[_VECTORS + 2 + owner] = _unusual(usual, cosine, 0.002)


@step
def _unusual(usual: Any, value: float, least_spread: float) -> float:
    """How far a value stands out from those before it, between -1 and 1. It then counts as one of them."""
    spread = math.sqrt(usual["variance"]) + least_spread + 0.3 / (usual["seen"] + 1)
    excess = (value - usual["mean"]) / spread if usual["seen"] else 0.0
    # Clipped, so that the topic's own stories do not come to pass for usual.
    change = min(excess, 2.0) * spread if usual["seen"] else value
    usual["seen"] = min(usual["seen"] + 1, USUAL_STORIES)
    usual["mean"] += change / usual["seen"]
    usual["variance"] += (change**2 * (usual["seen"] > 1) - usual["variance"]) / usual["seen"]
    return excess / (4 + abs(excess))


@step
def describe_circumstances(state: Any, language: Any, outline: Any, features: Array) -> None:
    for channel in range(CHANNELS):
        features[LIKENESSES + channel] = _saturated(outline["sizes"][channel], _TYPICAL_SIZES[channel])
        features[LIKENESSES + CHANNELS + channel] = _saturated(state["sizes"][channel], _TYPICAL_SIZES[channel])
    state["days"], state["quiet_days"] = state["days"] + outline["days"], state["quiet_days"] + outline["days"]
    state["stories"], state["quiet_stories"] = state["stories"] + 1, state["quiet_stories"] + 1
    # Time counts only as stories pass too: a thin archive can be silent for years about a live topic.
    age = min(state["days"], state["stories"] / STORIES_A_DAY)
    quiet = min(state["quiet_days"], state["quiet_stories"] / STORIES_A_DAY)
    features[_CONTEXT] = 1 - 1 / state["examples"]
    features[_CONTEXT + 1] = _saturated(state["learned"] - state["examples"], 3)
    features[_CONTEXT + 2] = language["examples"] > 0
    features[_CONTEXT + 3] = math.sqrt(language["learned"] / state["learned"])
    features[_CONTEXT + 4] = _saturated(quiet, 3)
    features[_CONTEXT + 5] = _saturated(quiet, 40)
    features[_CONTEXT + 6] = _saturated(age, 3)
    features[_CONTEXT + 7] = _saturated(age, 40)
    features[_CONTEXT + 8] = _saturated(language["traits"][EXAMPLES]["seen"], 10)


@step
def _saturated(value: float, half: int) -> float:
    return value / (value + half)
