"""The arrays that tracking works on."""

from typing import Any, NamedTuple

import numpy as np

from firststory.kernels import Array

CHANNELS = 7
WORDS, PHRASES, FRAGMENTS, NAMES, PLACES, COUNTRIES, SOUNDS = range(CHANNELS)
"""A story is one unit vector in each channel. Those before NAMES belong to one language."""
BLEND = (0.45, 0.0, 0.0, 0.1, 0.1, 0.05, 0.3)
"""Each channel's part in the one figure that stands for overall likeness."""

TRAIT = np.dtype([("key", "u8"), ("weight", "f4"), ("channel", "u1"), ("owner", "u1")], align=True)
"""One component of a story's or a topic's vectors."""
EXAMPLES, LEARNED, FIRST_NEGATIVE = range(3)
"""Owners of a topic's traits. LEARNED sums the examples and the stories that were surely on topic."""

OUTLINE = np.dtype([("language", "u8"), ("days", "f8"), ("sizes", "f4", CHANNELS)], align=True)
"""A story as a whole: the days since the one before it, and how many traits it has in each channel."""

LANGUAGES = 12
_LANGUAGE = np.dtype(
    [("key", "u8"), ("examples", "f8"), ("learned", "f8"), ("seen", "f8"), ("mean", "f8", 2), ("square", "f8", 2)]
)
"""A topic's weight of stories in one language, and how like the topic that language's stories usually are."""
STATE = np.dtype(
    [
        ("examples", "f8"),
        ("learned", "f8"),
        ("quiet_days", "f8"),  # since it last learned from a story
        ("quiet_stories", "f8"),
        ("sizes", "f8", CHANNELS),  # of the examples together
        ("languages", _LANGUAGE, LANGUAGES),
    ]
)


class Profile(NamedTuple):
    outline: Any
    traits: Array


class Profiles(NamedTuple):
    """Story `s` has `traits[bounds[s] : bounds[s + 1]]`. `origins` is the entry of evidence behind each trait."""

    outlines: Array
    traits: Array
    bounds: Array
    origins: Array

    def of(self, story: int) -> Profile:
        return Profile(self.outlines[story].copy(), self.traits[self.bounds[story] : self.bounds[story + 1]].copy())

    def part(self, start: int, stop: int) -> "Profiles":
        return self._replace(outlines=self.outlines[start:stop], bounds=self.bounds[start : stop + 1])


class Network(NamedTuple):
    """One hidden layer. The last row of `hidden` and the last item of `output` are biases."""

    hidden: Array
    output: Array
