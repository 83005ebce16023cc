"""The kernel that compares stories with one topic and scores them."""

import math
from typing import Any, NamedTuple

import numpy as np

from firststory.detection.linker.network import log_odds
from firststory.kernels.compiler import Array, int64, kernel, step, unsigned
from firststory.tracking.arrays import CHANNELS, FIRST_NEGATIVE, PRIOR, Profiles
from firststory.tracking.features import (
    CLUE,
    COSINE,
    COVER,
    USUAL_STORIES,
    describe_circumstances,
    describe_likeness,
    describe_vectors,
    language_row,
    likeness,
)

SHARPNESS = 8
"""How firmly a story goes to whichever it is more like: the topic or a negative example."""
BUSY_PACE, BUSY_POWER = 300, 0.75
"""Past this many stories a day the prior falls, because one topic is then a smaller part of the stream."""
RAREST = 60
"""Only a long stream can show a trait to be rarer than this, and there it meets more chance matches too."""
MOST_RISE, _SHARE_STORIES = 4.0, 100


class TopicArrays(NamedTuple):
    """A topic as the kernel reads it."""

    states: Array
    traits: Array
    vectors: Array  # of EXAMPLES and LEARNED


class Scores(NamedTuple):
    """Where the kernel works. It leaves a score and a row of features for each story."""

    scores: Array
    features: Array
    sums: Array  # by owner, measure and channel
    slots: Array  # a hash table of indexes of the topic's traits, plus one
    layers: Array


@kernel
def score(
    topic: TopicArrays, networks: Array, stories: Profiles, out: Scores, done: int, sure: float
) -> tuple[int, float]:
    """Score the stories from `done` on. Stops at the first whose chance is above `sure`: returns its index and that."""
    state, traits = topic.states[0], topic.traits
    _fill_slots(traits, out.slots)
    for story in range(done, len(stories.outlines)):
        outline, features = stories.outlines[story], out.features[story]
        _compare(traits, stories.traits[stories.bounds[story] : stories.bounds[story + 1]], out)
        language = language_row(state, outline["language"])
        describe_likeness(language, out.sums, features)
        describe_vectors(language, topic.vectors, stories.vectors[story], features)
        describe_circumstances(state, language, outline, features)
        own = rival = 0.0
        for owner in range(len(out.sums)):
            if owner < FIRST_NEGATIVE:
                own = max(own, likeness(out.sums, owner))
            else:
                rival = max(rival, likeness(out.sums, owner))
        busyness = max(outline["pace"] / BUSY_PACE, 1.0) ** BUSY_POWER
        chance = 1 / (1 + busyness * math.exp(-log_odds(networks[0], features, out.layers)))
        chance /= 1 + (rival / (own + 0.01)) ** SHARPNESS
        chance *= stories.bounds[story] < stories.bounds[story + 1]
        out.scores[story] = _allow_for_share(state, chance)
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
def _compare(traits: Array, story: Array, out: Scores) -> None:
    sums, slots, mask = out.sums, out.slots, len(out.slots) - 1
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
                clue = product * (min(trait["rarity"], RAREST) / RAREST) ** 4
                sums[owner, CLUE, channel] = max(sums[owner, CLUE, channel], clue)
            at = (at + 1) & mask
