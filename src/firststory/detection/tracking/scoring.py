"""The kernel that compares stories with one topic and scores them."""

import math
from typing import Any, NamedTuple

import numpy as np

from firststory.detection.tracking.layout import (
    BLEND,
    CHANNELS,
    EXAMPLES,
    FIRST_NEGATIVE,
    LANGUAGES,
    LEARNED,
    Network,
    Profiles,
)
from firststory.kernels import Array, int64, kernel, step, unsigned

COSINE, COVER = range(2)
"""COVER is the share of the topic's squared weight that lies on traits which the story has."""
_UNUSUAL = 4 * CHANNELS
LIKENESSES = _UNUSUAL + 2
"""The first so many features measure likeness, and can only raise a score. The rest give the circumstances."""
_CONTEXT = LIKENESSES + 2 * CHANNELS
FEATURES = _CONTEXT + 5

SHARPNESS = 8
"""How firmly a story goes to whichever it is more like: the topic or a negative example."""
USUAL_STORIES = 2000
STORIES_A_DAY = 10
_PRIOR_STORIES, _PRIOR_SQUARE, _LEAST_VARIANCE = 10, 0.03**2, 0.01**2


class Sheet(NamedTuple):
    """Where the kernel works. It leaves a score and a row of features for each story."""

    scores: Array
    features: Array
    sums: Array  # by owner, measure and channel
    slots: Array  # a hash table of indexes of the topic's traits, plus one
    units: Array


@kernel
def score(
    traits: Array, states: Array, network: Network, stories: Profiles, sheet: Sheet, done: int, sure: float
) -> int:
    """Score the stories from `done` on. Stops at the first that scores above `sure`, and returns its index."""
    state = states[0]
    _fill_slots(traits, sheet.slots)
    for story in range(done, len(stories.outlines)):
        outline, features = stories.outlines[story], sheet.features[story]
        _compare(traits, stories.traits[stories.bounds[story] : stories.bounds[story + 1]], sheet)
        state["quiet_days"] += outline["days"]
        state["quiet_stories"] += 1
        _describe(state, outline, sheet.sums, features)
        own = rival = 0.0
        for owner in range(len(sheet.sums)):
            if owner < FIRST_NEGATIVE:
                own = max(own, _likeness(sheet.sums, owner))
            else:
                rival = max(rival, _likeness(sheet.sums, owner))
        chance = _chance(network, features, sheet.units) / (1 + (rival / own) ** SHARPNESS) if own else 0.0
        sheet.scores[story] = chance
        if chance > sure:
            return story
    return len(stories.outlines)


@step
def _fill_slots(traits: Array, slots: Array) -> None:
    mask = len(slots) - 1
    for at in range(len(slots)):
        slots[at] = 0
    for index in range(len(traits)):
        at = int64(traits[index]["key"] >> np.uint64(16)) & mask
        while slots[at]:
            at = (at + 1) & mask
        slots[at] = index + 1


@step
def _compare(traits: Array, story: Array, sheet: Sheet) -> None:
    sums, slots, mask = sheet.sums, sheet.slots, len(sheet.slots) - 1
    for owner in range(len(sums)):
        for channel in range(CHANNELS):
            sums[owner, COSINE, channel] = sums[owner, COVER, channel] = 0.0
    for trait in story:
        at = int64(trait["key"] >> np.uint64(16)) & mask
        while slots[unsigned(at)]:
            known = traits[unsigned(slots[unsigned(at)] - 1)]
            if known["key"] == trait["key"]:
                sums[known["owner"], COSINE, known["channel"]] += known["weight"] * trait["weight"]
                sums[known["owner"], COVER, known["channel"]] += known["weight"] ** 2
            at = (at + 1) & mask


@step
def _likeness(sums: Array, owner: int) -> float:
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
def _describe(state: Any, outline: Any, sums: Array, features: Array) -> None:
    language = language_row(state, outline["language"])
    language["seen"] = min(language["seen"] + 1, USUAL_STORIES)
    for owner in range(EXAMPLES, LEARNED + 1):
        for channel in range(CHANNELS):
            features[(2 * owner + COSINE) * CHANNELS + channel] = math.sqrt(sums[owner, COSINE, channel])
            features[(2 * owner + COVER) * CHANNELS + channel] = math.sqrt(sums[owner, COVER, channel])
        likeness, mean, square = _likeness(sums, owner), language["mean"][owner], language["square"][owner]
        spread = math.sqrt(
            square + _PRIOR_SQUARE * _PRIOR_STORIES / (language["seen"] + _PRIOR_STORIES) + _LEAST_VARIANCE
        )
        excess = (likeness - mean) / spread
        features[_UNUSUAL + owner] = excess / (4 + abs(excess))
        # Clipped, so that the topic's own stories do not come to pass for usual.
        usual, rate = min(likeness - mean, 2 * spread), 1 / (language["seen"] + _PRIOR_STORIES)
        language["mean"][owner] += rate * usual
        language["square"][owner] += rate * (usual**2 - square)
    for channel in range(CHANNELS):
        features[LIKENESSES + channel] = _saturated(outline["sizes"][channel], channel)
        features[LIKENESSES + CHANNELS + channel] = _saturated(state["sizes"][channel], channel)
    quiet = min(state["quiet_days"], state["quiet_stories"] / STORIES_A_DAY)
    features[_CONTEXT] = 1 - 1 / state["examples"]
    features[_CONTEXT + 1] = 1 - 1 / math.sqrt(1 + state["learned"] - state["examples"])
    features[_CONTEXT + 2] = language["examples"] > 0
    features[_CONTEXT + 3] = math.sqrt(language["learned"] / state["learned"])
    features[_CONTEXT + 4] = quiet / (quiet + 15)


@step
def _saturated(size: float, channel: int) -> float:
    return size / (size + (40, 20, 20, 2, 1, 1, 40)[channel])


@step
def _chance(network: Network, features: Array, units: Array) -> float:
    for unit in range(len(units)):
        units[unit] = network.hidden[FEATURES, unit]
    for at in range(FEATURES):
        value = features[at]
        if value:
            for unit in range(len(units)):
                units[unit] += value * network.hidden[at, unit]
    odds = network.output[len(units)]
    for unit in range(len(units)):
        odds += network.output[unit] * units[unit] / (np.float32(1) + abs(units[unit]))
    return 1 / (1 + math.exp(-odds))
