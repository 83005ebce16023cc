"""All that is known of one topic. It depends on no other topic, and is a few tens of kilobytes at most."""

import io
from collections.abc import Iterator
from typing import Self

import numpy as np

from firststory.core.errors import OptionError
from firststory.detection import snapshot
from firststory.detection.linker.network import FIRST
from firststory.kernels.compiler import Array
from firststory.tracking import arrays as k
from firststory.tracking import features, scorer
from firststory.tracking.arrays import Profile, Profiles

FORMAT = 1
SURE = 0.55
"""A topic learns only from stories that score above this, before its own share of the stream is allowed for."""
FADING = 0.98
"""What is left of the learned weights each time that a story is added to them."""
MOST_TRAITS, MOST_NEGATIVE_TRAITS, MOST_NEGATIVES = 1000, 300, 64
_SETTLING_STORIES = 100


class Topic:
    """The examples never change, and every story is compared with them too, which keeps the topic from drifting."""

    def __init__(self) -> None:
        self._states = np.zeros(1, k.STATE)
        self._parts = [np.zeros(0, k.TRAIT)] * k.FIRST_NEGATIVE  # by owner
        self._sums = np.zeros((k.FIRST_NEGATIVE, 0), np.float32)  # of the encoder's vectors
        self._lay_out()

    @property
    def examples(self) -> int:
        return int(self._states["examples"][0])

    @property
    def negatives(self) -> int:
        return len(self._parts) - k.FIRST_NEGATIVE

    def add_example(self, story: Profile) -> None:
        state, outline = self._states[0], story.outline
        if not self.examples:
            self._sums = np.zeros((k.FIRST_NEGATIVE, len(story.vector)), np.float32)
        self._check_width(len(story.vector))
        self._sums[k.EXAMPLES] += story.vector
        state["examples"] += 1
        state["days"] = state["stories"] = 0
        state["sizes"] += (outline["sizes"] - state["sizes"]) / state["examples"]
        features.language_row(state, outline["language"])["examples"] += 1
        self._parts[k.EXAMPLES] = _added(self._parts[k.EXAMPLES], 1.0, story.traits, 1.0)
        self._learn(story, 1.0)

    def add_negative(self, story: Profile) -> None:
        negative = _strongest(story.traits, MOST_NEGATIVE_TRAITS)
        examples, learned, *negatives = self._parts
        if _likeness(negative, learned) > _likeness(negative, examples):  # it has been learning the wrong thing
            learned, languages = examples, self._states["languages"]
            self._sums[k.LEARNED] = self._sums[k.EXAMPLES]
            self._states["learned"], languages["learned"] = self._states["examples"], languages["examples"]
        self._parts = [examples, learned, *[*negatives, negative][-MOST_NEGATIVES:]]
        self._lay_out()

    def wait(self, days: float) -> None:
        """Let time pass with nothing on topic."""
        for span in ("", "quiet_"):
            self._states[f"{span}days"] += days
            self._states[f"{span}stories"] += days * features.STORIES_A_DAY

    def _learn(self, story: Profile, weight: float) -> None:
        state = self._states[0]
        state["learned"] += weight
        state["quiet_days"] = state["quiet_stories"] = 0
        features.language_row(state, story.outline["language"])["learned"] += weight
        for kind in ("traits", "vectors"):  # what is usual changes with the topic
            seen = state["languages"][kind]["seen"][:, k.LEARNED]
            np.minimum(seen, _SETTLING_STORIES, out=seen)
        self._sums[k.LEARNED] = FADING * self._sums[k.LEARNED] + weight * story.vector
        self._parts[k.LEARNED] = _added(self._parts[k.LEARNED], FADING, story.traits, weight)
        self._lay_out()

    def _lay_out(self) -> None:
        owners = np.arange(len(self._parts)).repeat(list(map(len, self._parts)))
        traits = _joined(self._parts)
        traits["owner"], traits["weight"] = owners, _unit_weights(traits, owners)
        lengths = np.sqrt((self._sums**2).sum(axis=1, keepdims=True))
        self._arrays = scorer.TopicArrays(self._states, traits, self._sums / np.maximum(lengths, 1e-9))

    def _check_width(self, width: int) -> None:
        if width != self._sums.shape[1]:
            raise OptionError("this topic was started with another encoder. Use that one, or follow it afresh.")

    def read(self, stories: Profiles, networks: Array) -> scorer.Scores:
        """Score the stories in order."""
        *_, (_, out) = self.stretches(stories, networks, learning=True)
        return out

    def stretches(self, stories: Profiles, networks: Array, *, learning: bool) -> Iterator[tuple[slice, scorer.Scores]]:
        """Score the stories, pausing each time before the topic changes."""
        self._check_width(stories.vectors.shape[1])
        count, done = len(stories.outlines), 0
        most_traits = k.FIRST_NEGATIVE * MOST_TRAITS + self.negatives * MOST_NEGATIVE_TRAITS
        out = scorer.Scores(
            np.empty(count),
            np.empty((count, features.FEATURES), np.float32),
            np.empty((len(self._parts), features.MEASURES, k.CHANNELS)),
            np.empty(8 << most_traits.bit_length(), np.int16),
            np.zeros((3, FIRST), np.float32),
        )
        while True:
            sure, chance = scorer.score(self._arrays, networks, stories, out, done, SURE if learning else 1.0)
            yield slice(done, min(sure + 1, count)), out
            if sure == count:
                return
            self._learn(stories.of(sure), chance)
            done = sure + 1

    def shares(self, traits: Array) -> Array:
        """How much each of a story's traits adds to its likeness to the topic."""
        return _products(traits, self._parts[k.LEARNED])

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        parts = {f"part{owner}": part for owner, part in enumerate(self._parts)}
        snapshot.write(file, "topic", FORMAT, {}, {"states": self._states, "sums": self._sums, **parts})
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        _, arrays = snapshot.read(io.BytesIO(data), "topic", FORMAT)
        topic = cls()
        topic._states = snapshot.as_type(arrays.pop("states"), k.STATE)
        topic._sums = arrays.pop("sums")
        topic._parts = [snapshot.as_type(part, k.TRAIT) for part in arrays.values()]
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
