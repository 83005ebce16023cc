"""The arrays that tracking works on."""

from typing import Any, NamedTuple

import numpy as np

from firststory.kernels.compiler import Array

CHANNELS = 9
WORDS, NAME_WORDS, FRAGMENTS, NAMES, PLACES, COUNTRIES, REGIONS, SOUNDS, SUBJECTS = range(CHANNELS)
"""A story is one unit vector in each channel. Those before NAMES belong to one language.

SUBJECTS are the SOUNDS that are prominent in a story. They keep their weight however common the stream makes them.
"""
BLEND = (0.35, 0.1, 0.0, 0.1, 0.1, 0.05, 0.0, 0.2, 0.1)
"""Each channel's part in the one figure that stands for overall likeness."""

TRAIT = np.dtype([("key", "u8"), ("weight", "f4"), ("channel", "u1"), ("owner", "u1"), ("rarity", "u1")], align=True)
"""One component of a story's or a topic's vectors. `rarity` is ten times its IDF."""
EXAMPLES, LEARNED, FIRST_NEGATIVE = range(3)
"""Owners of a topic's traits. LEARNED sums the examples and the stories that were surely on topic."""

OUTLINE = np.dtype([("language", "u8"), ("days", "f8"), ("pace", "f8"), ("sizes", "f4", CHANNELS)], align=True)
"""A story as a whole: the days since the one before, the stream's stories a day, and its traits in each channel."""

LANGUAGES = 12
_USUAL = np.dtype([("seen", "f8"), ("mean", "f8"), ("variance", "f8")])
_LANGUAGE = np.dtype(
    [("key", "u8"), ("examples", "f8"), ("learned", "f8"), ("traits", _USUAL, 2), ("vectors", _USUAL, 2)]
)
"""A topic's weight of stories in one language, and how like the topic that language's stories usually are."""
STATE = np.dtype(
    [
        ("examples", "f8"),
        ("learned", "f8"),
        ("quiet_days", "f8"),  # since it last learned from a story
        ("quiet_stories", "f8"),
        ("days", "f8"),  # since its last example
        ("stories", "f8"),
        ("scored", "f8"),
        ("share", "f8"),  # of the stream that is on topic, as the mean score of late
        ("sizes", "f8", CHANNELS),  # of the examples together
        ("languages", _LANGUAGE, LANGUAGES),
    ]
)


class Profile(NamedTuple):
    outline: Any
    traits: Array
    vector: Array


class Profiles(NamedTuple):
    """Story `s` has `traits[bounds[s] : bounds[s + 1]]`. `origins` is the entry of evidence behind each trait."""

    outlines: Array
    traits: Array
    bounds: Array
    origins: Array
    vectors: Array  # an encoder's, or else of no width

    def of(self, story: int) -> Profile:
        traits = self.traits[self.bounds[story] : self.bounds[story + 1]]
        return Profile(self.outlines[story].copy(), traits.copy(), self.vectors[story].copy())

    def part(self, start: int, stop: int) -> "Profiles":
        bounds = self.bounds[start : stop + 1]
        return self._replace(outlines=self.outlines[start:stop], bounds=bounds, vectors=self.vectors[start:stop])


PRIOR = 0.02
"""The share of a stream that is taken to be on topic until more is known: the TDT evaluations' prior."""
