"""Evidence: all that detection knows of a batch of stories, as arrays of keys. It holds no word ids and no text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firststory.kernels.compiler import Array
from firststory.kernels.keys import offsets

TERM, NUMBER, NAME, PLACE, TIME, FRAGMENT = range(6)
"""Kinds of entry. A FRAGMENT is the front or back of a long word."""
IN_TITLE, IN_NAME, MAIN_PLACE, DEMONYM, OF_PERSON, SHORT_FORM = 1, 2, 4, 8, 16, 32
"""Flags. IN_NAME marks a term that is part of a name or place, and SHORT_FORM a name's head, such as a surname."""
OF_ORGANISATION = 64

ENTRY = np.dtype(
    [
        ("key", "u8"),
        ("count", "i4"),
        ("rank_score", "f4"),  # Makkonen's equation 1
        ("plain_score", "f4"),  # the same, over the occurrences outside names, places and times
        ("background", "f4"),
        ("first_sentence", "i4"),  # indexes into the story's own sentences
        ("last_sentence", "i4"),
        ("start", "i4"),  # of the first occurrence: in the title if IN_TITLE, else in the text
        ("end", "i4"),
        ("low", "i4"),  # a PLACE's row in the gazetteer, a TIME's first day, or the start of a NAME's fullest form
        ("high", "i4"),  # a TIME's last day, or the end of that form: negative if it is in the title
        ("kind", "u1"),
        ("flags", "u1"),
    ],
    align=True,
)
"""One distinct thing that a story mentions."""

SENTENCE = np.dtype(
    [
        ("key", "u8"),  # of its terms, without times and counters, and in the text without the title's terms
        ("whole_key", "u8"),  # the same, with the title's terms
        ("rest_of_title", "u8"),  # the sum, bit by bit without carry, of the terms of the title's other sentences
        ("terms", "i4"),  # how many are in the key
        ("in_title", "?"),
        ("is_heading", "?"),  # its words have capitals, as a programme's name has. No person or place opens or ends it
        ("aside", "?"),  # it points to another story: "Also read: ..."
    ],
    align=True,
)
"""In a title, a colon or a dash starts a new one."""

SKETCH_SIZE, UNECHOED_TERMS = 16, 8
BIT_OF_TERM = np.uint64(58)
"""A key shifted by this much is the number of its bit in a set of terms."""
DIGEST = np.dtype(
    [
        ("language", "u8"),  # the key of its code
        ("title_key", "u8"),
        ("text_key", "u8"),
        ("title_bits", "u8"),  # one bit for each term of the title
        ("sketch", "u4", SKETCH_SIZE),  # min-hashes of the text's runs of three words
        ("title_words", "i4"),
        ("text_words", "i4"),
        ("title_echo", "f4"),  # the share of the title's terms that the text repeats
        ("has_background", "?"),
        ("is_episode", "?"),  # the title has a date or a running number
        ("unechoed", "u2", UNECHOED_TERMS),  # hashes of the title's terms and numbers that the text lacks
        ("unechoed_places", "u2"),  # one hash of all such places
    ],
    align=True,
)
"""Hashes and counts that describe a story as a whole."""


class Evidence(NamedTuple):
    """Story `s` has `entries[bounds[s] : bounds[s + 1]]`, and likewise its sentences."""

    digests: Array
    entries: Array
    bounds: Array
    sentences: Array
    sentence_bounds: Array

    def of(self, story: int) -> Array:
        return self.entries[self.bounds[story] : self.bounds[story + 1]]

    def outside_asides(self, at: Array) -> tuple[Array, Array]:
        """The entries at these indexes that are not first mentioned in an aside: their stories, and themselves."""
        owners = self.bounds.searchsorted(at, "right") - 1
        kept = ~self.sentences["aside"][self.sentence_bounds[owners] + self.entries["first_sentence"][at]]
        return owners[kept], self.entries.take(at[kept])

    def take(self, stories: Array) -> "Evidence":
        return Evidence(
            self.digests[stories],
            *_take_parts(self.entries, self.bounds, stories),
            *_take_parts(self.sentences, self.sentence_bounds, stories),
        )


def concatenate(batches: Sequence[Evidence]) -> Evidence:
    return Evidence(
        np.concatenate([batch.digests for batch in batches], dtype=DIGEST),
        np.concatenate([batch.entries for batch in batches], dtype=ENTRY),
        offsets(np.concatenate([np.diff(batch.bounds) for batch in batches])),
        np.concatenate([batch.sentences for batch in batches], dtype=SENTENCE),
        offsets(np.concatenate([np.diff(batch.sentence_bounds) for batch in batches])),
    )


def _take_parts(items: Array, bounds: Array, parts: Array) -> tuple[Array, Array]:
    lengths = bounds[parts + 1] - bounds[parts]
    taken = offsets(lengths)
    return items.take(np.arange(taken[-1]) + np.repeat(bounds[parts] - taken[:-1], lengths)), taken
