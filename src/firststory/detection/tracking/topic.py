"""All that is known of one topic. It depends on no other topic, and is a few tens of kilobytes at most."""

import io
from collections.abc import Iterator
from typing import Self

import numpy as np

from firststory.detection import snapshot
from firststory.detection.tracking import layout as k
from firststory.detection.tracking import scoring
from firststory.detection.tracking.layout import Network, Profile, Profiles
from firststory.kernels import Array

FORMAT = 1
SURE = 0.8
"""A topic learns only from stories that score above this."""
FADING = 0.98
"""What is left of the learned weights each time that a story is added to them."""
MOST_TRAITS, MOST_NEGATIVE_TRAITS, MOST_NEGATIVES = 1000, 300, 64


class Topic:
    """The examples never change, and every story is compared with them too, which keeps the topic from drifting."""

    def __init__(self) -> None:
        self._states = np.zeros(1, k.STATE)
        self._vectors = [np.zeros(0, k.TRAIT)] * k.FIRST_NEGATIVE  # by owner
        self._traits = self._vectors[0]

    @property
    def examples(self) -> int:
        return int(self._states["examples"][0])

    @property
    def negatives(self) -> int:
        return len(self._vectors) - k.FIRST_NEGATIVE

    def add_example(self, story: Profile) -> None:
        state, outline = self._states[0], story.outline
        state["examples"] += 1
        state["sizes"] += (outline["sizes"] - state["sizes"]) / state["examples"]
        scoring.language_row(state, outline["language"])["examples"] += 1
        self._vectors[k.EXAMPLES] = _added(self._vectors[k.EXAMPLES], 1.0, story.traits, 1.0)
        self._learn(story, 1.0)

    def add_negative(self, story: Profile) -> None:
        negative = _strongest(story.traits, MOST_NEGATIVE_TRAITS)
        examples, learned, *negatives = self._vectors
        if _likeness(negative, learned) > _likeness(negative, examples):  # it has been learning the wrong thing
            learned, languages = examples, self._states["languages"]
            self._states["learned"], languages["learned"] = self._states["examples"], languages["examples"]
        self._vectors = [examples, learned, *[*negatives, negative][-MOST_NEGATIVES:]]
        self._lay_out()

    def _learn(self, story: Profile, weight: float) -> None:
        state = self._states[0]
        state["learned"] += weight
        state["quiet_days"] = state["quiet_stories"] = 0
        scoring.language_row(state, story.outline["language"])["learned"] += weight
        self._vectors[k.LEARNED] = _added(self._vectors[k.LEARNED], FADING, story.traits, weight)
        self._lay_out()

    def _lay_out(self) -> None:
        owners = np.arange(len(self._vectors)).repeat(list(map(len, self._vectors)))
        self._traits = _joined(self._vectors)
        self._traits["owner"] = owners
        self._traits["weight"] = _unit_weights(self._traits, owners)

    def read(self, stories: Profiles, network: Network, *, learning: bool = True) -> scoring.Sheet:
        """Score the stories in order."""
        *_, (_, sheet) = self.stretches(stories, network, learning=learning)
        return sheet

    def stretches(
        self, stories: Profiles, network: Network, *, learning: bool
    ) -> Iterator[tuple[slice, scoring.Sheet]]:
        """Score the stories, pausing each time before the topic changes."""
        count, done = len(stories.outlines), 0
        most_traits = k.FIRST_NEGATIVE * MOST_TRAITS + self.negatives * MOST_NEGATIVE_TRAITS
        sheet = scoring.Sheet(
            np.empty(count),
            np.empty((count, scoring.FEATURES), np.float32),
            np.empty((len(self._vectors), 2, k.CHANNELS)),
            np.empty(8 << most_traits.bit_length(), np.int16),
            np.empty(network.hidden.shape[1], np.float32),
        )
        while True:
            sure = scoring.score(self._traits, self._states, network, stories, sheet, done, SURE if learning else 1.0)
            yield slice(done, min(sure + 1, count)), sheet
            if sure == count:
                return
            self._learn(stories.of(sure), sheet.scores[sure])
            done = sure + 1

    def shares(self, traits: Array) -> Array:
        """How much each of a story's traits adds to its likeness to the topic."""
        return _products(traits, self._vectors[k.LEARNED])

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        vectors = {f"vector{owner}": vector for owner, vector in enumerate(self._vectors)}
        snapshot.write(file, "topic", FORMAT, {}, {"states": self._states, **vectors})
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        _, arrays = snapshot.read(io.BytesIO(data), "topic", FORMAT)
        topic = cls()
        topic._states = arrays.pop("states").astype(k.STATE)
        topic._vectors = [vector.astype(k.TRAIT) for vector in arrays.values()]
        topic._lay_out()
        return topic


def _joined(vectors: list[Array]) -> Array:
    # As plain bytes, which numpy joins several times faster than records.
    return np.concatenate([vector.view(np.uint8) for vector in vectors]).view(k.TRAIT)


def _added(vector: Array, kept: float, story: Array, weight: float) -> Array:
    """The weighted sum of two vectors, in order of key."""
    both = _joined([vector, story])
    weights = np.concatenate([kept * vector["weight"], np.float32(weight) * story["weight"]])
    _, firsts, rows = np.unique(both["key"], return_index=True, return_inverse=True)
    total = both.take(firsts)
    total["weight"] = np.bincount(rows, weights)
    return _strongest(total, MOST_TRAITS)


def _strongest(vector: Array, most: int) -> Array:
    if len(vector) <= most:
        return vector.copy()
    return vector.take(np.sort((-vector["weight"]).argsort(kind="stable")[:most]))


def _unit_weights(traits: Array, owners: Array | int = 0) -> Array:
    groups = owners * k.CHANNELS + traits["channel"]
    return np.asarray(traits["weight"] / np.sqrt(np.bincount(groups, traits["weight"] ** 2))[groups])


def _products(traits: Array, vector: Array) -> Array:
    if not len(vector):
        return np.zeros(len(traits))
    at = np.minimum(vector["key"].searchsorted(traits["key"]), len(vector) - 1)
    return np.where(vector["key"][at] == traits["key"], _unit_weights(vector)[at] * traits["weight"], 0)


def _likeness(traits: Array, vector: Array) -> float:
    return float(_products(traits, vector) @ np.take(k.BLEND, traits["channel"]))
