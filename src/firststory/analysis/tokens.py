"""A batch of stories as arrays of tokens, and the spans of tokens that the taggers find."""

from typing import NamedTuple

import numpy as np

from firststory.kernels.compiler import Array, prefetch, step, unsigned

TOKEN = np.dtype([("word", "i4"), ("start", "i4"), ("end", "i4"), ("rank", "i4"), ("flags", "u1")], align=True)
"""A run of letters and digits, or one punctuation mark: "U.S." is four tokens and "O'Brien" three.

`word` is a row of the word table, `start` and `end` index the field's string, and `rank` counts sentences from 1.
"""
GLUED, OPENS_LINE, OPENS_SENTENCE = 1, 2, 4  # GLUED: no space before it

WORD = np.dtype(
    [
        ("key", "u8"),  # of the spelling without case and accents
        ("term", "u8"),  # of the stem
        ("background", "f4"),  # the share of ordinary stories that hold the stem
        ("value", "i4"),  # of a NUMBER of up to nine digits, else -1
        ("length", "u1"),
        ("shape", "u1"),
        ("flags", "u1"),
        ("stop", "?"),  # a function word, punctuation or the boundary
    ],
    align=True,
)
"""What depends only on a word's exact spelling."""
EDGE, PUNCTUATION, NUMBER, LOWER, CAPITAL, UPPER, MIXED, CASELESS = range(8)
"""Shapes: the boundary, ",", "42", "port" or "3rd", "Porto" or "McCain", "NATO" or "A", "iPhone", "東京"."""
FULL_STOP, TERMINAL, WIDE_TERMINAL, CLOSES, DIVIDES, ABBREVIATION = 1, 2, 4, 8, 16, 32

BOUNDARY = 0
"""The word of the empty token that stands before and after every field, so that a kernel can look around freely."""
_TOKENS_AHEAD, _LISTED_AHEAD = 96, 12


class Tokens(NamedTuple):
    """Story `s` has its title in field `2 * s` and its text in field `2 * s + 1`.

    Field `f` is `records[bounds[f] : bounds[f + 1]]`, and the last of those is a boundary.
    """

    records: Array
    bounds: Array

    def fields_of(self, indexes: Array) -> Array:
        return np.searchsorted(self.bounds, indexes, side="right") - 1


@step
def prefetch_word(table: Array, records: Array, at: int) -> None:
    """In a pass over all tokens, prefetch a later word's row. Otherwise most of the time goes on cache misses."""
    prefetch(table, records[unsigned(min(at + _TOKENS_AHEAD, len(records) - 1))]["word"])


@step
def prefetch_listed(table: Array, records: Array, listed: Array, index: int) -> None:
    """In a pass over the `listed` tokens, prefetch later tokens, their neighbours and their words' rows."""
    sooner = listed[unsigned(min(index + _LISTED_AHEAD, len(listed) - 1))]
    later = listed[unsigned(min(index + 2 * _LISTED_AHEAD, len(listed) - 1))]
    prefetch(records, later - 1)
    prefetch(records, later + 2)
    for at in range(sooner - 1, sooner + 2):
        prefetch(table, records[unsigned(at)]["word"])


_TOKENS = [("first", "i4"), ("stop", "i4")]

TIME_SPAN = np.dtype([*_TOKENS, ("first_day", "i4"), ("last_day", "i4")], align=True)
"""Days are `date.toordinal()` numbers, both included."""
UNDATED = 0
"""The publication day of a story that has none."""

PLACE_SPAN = np.dtype([*_TOKENS, ("place", "i4"), ("demonym", "?"), ("main", "?")], align=True)
"""`place` is a row of the gazetteer. `main` marks each mention of the one place that the story is mainly about."""

NAME_SPAN = np.dtype([*_TOKENS, ("key", "u8"), ("head", "u8"), ("full", "i4"), ("kind", "u1")], align=True)
"""`full` is the index of the span with the story's fullest form of this name, and `key` is that form's key.

`head` is the key of its shortest distinctive part, such as a surname, so that "Merkel" in one story matches
"Angela Merkel" in another.
"""
PERSON, ORGANISATION, OTHER_NAME = range(3)


class Spans(NamedTuple):
    times: Array
    places: Array
    names: Array
