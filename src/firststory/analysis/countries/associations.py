"""What words, names and places say of a story's countries: "Sejm" says Poland, and "Kyiv" also says Russia."""

from typing import NamedTuple

import numpy as np

from firststory.analysis import evidence as e
from firststory.kernels.compiler import Array

WORD, NAME, PLACE = range(3)
"""Kinds of cue."""
SCORES = ("no country", "several", "the local one", "the commonest one", "all that it names", "none that it names")
"""What a story's cues, taken together, may say that it is about."""
GROUPS = ("state", "business", "sport", "territories")
"""Of the listed names."""
CUE = np.dtype([("story", "i4"), ("key", "u8"), ("kind", "u1"), ("in_title", "?")], align=True)
KEPT_SENTENCES = 8
"""Of a story's title and text together. Later ones add more noise than knowledge."""
_DROPPED_BITS = np.uint64(24)


class Associations(NamedTuple):
    """Three tables, each sorted by the cue's key."""

    keys: Array
    countries: Array
    """Indexes of the model's codes. A key has a row for each of its countries."""
    shares: Array
    """The share of the stories with this cue that are about that country."""
    scored_keys: Array
    scores: Array
    """Each one's weight in each of the SCORES."""
    commonest: Array
    """The countries that most of the learned stories were about. The tables know them best."""
    listed: Array
    """Names that are known, not learned: rows of a key, a country and an index of GROUPS."""

    @classmethod
    def unlearned(cls, listed: Array) -> "Associations":
        keys = np.zeros(0, np.uint64)
        return cls(keys, np.zeros(0, np.uint8), np.zeros(0), keys, np.zeros((0, len(SCORES))), np.zeros(0, int), listed)


def short_keys(keys: Array) -> Array:
    return keys >> _DROPPED_BITS


def overlaps(entries: Array, owners: Array, others: Array) -> Array:
    """Whether each entry first occurs within the first occurrence of one of the `others`, which is a mask."""
    field = (2 * owners + (entries["flags"] & e.IN_TITLE == 0)).astype(np.int64) << 32
    starts, ends = field + entries["start"], field + entries["end"]
    order = starts[others].argsort()
    reach = np.append(-1, np.maximum.accumulate(ends[others][order]))
    return np.asarray(reach[starts[others][order].searchsorted(starts, "right")] > starts)


def cues_of(entries: Array, owners: Array, place_keys: Array, languages: Array) -> Array:
    """The CUE records of these entries, whose places have `place_keys`.

    A word's key depends on its story's language, but a name's does not. A place's own words are left out,
    or Lisbon in Ohio would speak for Portugal.
    """
    is_place, keys = entries["kind"] == e.PLACE, entries["key"].copy()
    keys[is_place] = place_keys
    kept = (is_place | ~overlaps(entries, owners, is_place)) & (entries["first_sentence"] < KEPT_SENTENCES)
    is_name = (entries["kind"] == e.NAME) | (entries["flags"] & e.IN_NAME != 0)
    keys ^= languages[owners] * ~(is_place | is_name)
    cues = np.zeros(len(entries), CUE)
    cues["story"], cues["key"], cues["in_title"] = owners, short_keys(keys), entries["flags"] & e.IN_TITLE
    cues["kind"] = np.where(is_place, PLACE, np.where(is_name, NAME, WORD))
    return cues.compress(kept)
