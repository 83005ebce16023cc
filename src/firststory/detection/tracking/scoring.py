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
    PRIOR,
    Network,
    Profiles,
)
from firststory.kernels import Array, int64, kernel, step, unsigned

MEASURES = 3
COSINE, COVER, CLUE = range(MEASURES)
"""COVER is the share of the topic's squared weight that the story has, and CLUE the rarest heavy trait in common."""
_UNUSUAL = 2 * MEASURES * CHANNELS
OF_VECTORS = slice(_UNUSUAL + 2, _UNUSUAL + 6)
_VECTORS, LIKENESSES = OF_VECTORS.start, OF_VECTORS.stop
"""The first so many features measure likeness, and can only raise a score. The rest give the circumstances."""
_CONTEXT = LIKENESSES + 2 * CHANNELS
FEATURES = _CONTEXT + 9

SHARPNESS = 8
"""How firmly a story goes to whichever it is more like: the topic or a negative example."""
BUSY_PACE, BUSY_POWER = 300, 0.75
"""Past this many stories a day the prior falls, because one topic is then a smaller part of the stream."""
RAREST = 60
"""Only a long stream can show a trait to be rarer than this, and there it meets more chance matches too."""
MOST_RISE, _SHARE_STORIES = 4.0, 100
USUAL_STORIES = 2000
STORIES_A_DAY = 10
_TYPICAL_SIZES = (30, 6, 20, 20, 2, 1, 1, 1, 40, 15)


class Known(NamedTuple):
    """A topic as the kernel reads it."""

    states: Array
    traits: Array
    vectors: Array  # of EXAMPLES and LEARNED


class Sheet(NamedTuple):
    """Where the kernel works. It leaves a score and a row of features for each story."""

    scores: Array
    features: Array
    sums: Array  # by owner, measure and channel
    slots: Array  # a hash table of indexes of the topic's traits, plus one
    units: Array


@kernel
def score(topic: Known, network: Network, stories: Profiles, sheet: Sheet, done: int, sure: float) -> tuple[int, float]:
    """Score the stories from `done` on. Stops at the first whose chance is above `sure`: returns its index and that."""
    state, traits = topic.states[0], topic.traits
    _fill_slots(traits, sheet.slots)
    for story in range(done, len(stories.outlines)):
        outline, features = stories.outlines[story], sheet.features[story]
        _compare(traits, stories.traits[stories.bounds[story] : stories.bounds[story + 1]], sheet)
        language = language_row(state, outline["language"])
        _describe_likeness(language, sheet.sums, features)
        _describe_vectors(language, topic.vectors, stories.vectors[story], features)
        _describe_circumstances(state, language, outline, features)
        own = rival = 0.0
        for owner in range(len(sheet.sums)):
            if owner < FIRST_NEGATIVE:
                own = max(own, _likeness(sheet.sums, owner))
            else:
                rival = max(rival, _likeness(sheet.sums, owner))
        doubt = max(outline["pace"] / BUSY_PACE, 1.0) ** BUSY_POWER
        chance = 1 / (1 + doubt * math.exp(-_log_odds(network, features, sheet.units)))
        chance /= 1 + (rival / (own + 0.01)) ** SHARPNESS
        chance *= stories.bounds[story] < stories.bounds[story + 1]
        sheet.scores[story] = _allow_for_share(state, chance)
        if chance > sure:
            return story, chance
    return len(stories.outlines), 0.0


@step
def _allow_for_share(state: Any, chance: float) -> float:
    """Raise the prior of a topic that fills much of the stream. The result is never fed back, or it would snowball."""
    rise = min(max(state["share"] / PRIOR, 1.0), MOST_RISE)
    state["scored"] = min(state["scored"] + 1, USUAL_STORIES)
    state["share"] += (chance - state["share"]) / (state["scored"] + _SHARE_STORIES)
    return float(rise * chance / (rise * chance + 1 - chance))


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
            sums[owner, COSINE, channel] = sums[owner, COVER, channel] = sums[owner, CLUE, channel] = 0.0
    for trait in story:
        at = int64(trait["key"] >> np.uint64(16)) & mask
        while slots[unsigned(at)]:
            known = traits[unsigned(slots[unsigned(at)] - 1)]
            if known["key"] == trait["key"]:
                owner, channel, product = known["owner"], known["channel"], known["weight"] * trait["weight"]
                sums[owner, COSINE, channel] += product
                sums[owner, COVER, channel] += known["weight"] ** 2
                sums[owner, CLUE, channel] = max(
                    sums[owner, CLUE, channel], product * (min(trait["rarity"], RAREST) / RAREST) ** 4
                )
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
def _describe_likeness(language: Any, sums: Array, features: Array) -> None:
    at = 0
    for owner in range(EXAMPLES, LEARNED + 1):
        for measure in range(MEASURES):
            for channel in range(CHANNELS):
                features[at] = math.sqrt(sums[owner, measure, channel])
                at += 1
        features[_UNUSUAL + owner] = _unusual(language["traits"][owner], _likeness(sums, owner), 0.01)


@step
def _describe_vectors(language: Any, known: Array, vector: Array, features: Array) -> None:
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
def _describe_circumstances(state: Any, language: Any, outline: Any, features: Array) -> None:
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


@step
def _log_odds(network: Network, features: Array, units: Array) -> float:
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
    return float(odds)
