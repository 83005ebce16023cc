"""What the taggers find: runs of tokens `first` up to, not including, `stop`, in order and never overlapping."""

from typing import NamedTuple

import numpy as np

from firststory.kernels import Array

_TOKENS = [("first", "i4"), ("stop", "i4")]

TIME_SPAN = np.dtype([*_TOKENS, ("first_day", "i4"), ("last_day", "i4")], align=True)
"""Days are `date.toordinal()` numbers, both included."""
UNDATED = 0
"""The publication day of a story that has none."""

PLACE_SPAN = np.dtype([*_TOKENS, ("place", "i4"), ("demonym", "?"), ("main", "?")], align=True)
"""`place` is a row of the gazetteer. `main` marks each mention of the one place that the story is mainly about."""

NAME_SPAN = np.dtype([*_TOKENS, ("key", "u8"), ("head", "u8"), ("full", "i4"), ("kind", "u1")], align=True)
"""`full` is the index of the span with the story's fullest form of this name, and `key` is that form's key.

`head` is the key of its shortest telling part, such as a surname, so that "Merkel" in one story meets
"Angela Merkel" in another.
"""
PERSON, ORGANISATION, OTHER_NAME = range(3)


class Spans(NamedTuple):
    times: Array
    places: Array
    names: Array
