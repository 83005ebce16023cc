"""The arrays that make up a detector's memory, as kernels see them.

A story's *position* counts the stories before it. Its *row* in `stories` is its position less `state.base`.
"""

from typing import NamedTuple

import numpy as np

from firststory.analysis.evidence import Evidence
from firststory.kernels.compiler import Array

NONE = -1
EVENT, STORYLINE = 0, 1
"""The two levels at which stories are grouped."""

STATE = np.dtype(
    [
        ("position", "i8"),  # of the next story
        ("base", "i8"),
        ("window", "i8"),  # how many stories are remembered
        ("counted", "i8"),  # the N of IDF
        ("features", "i8"),  # this and the next two: the rows in use
        ("postings", "i8"),
        ("groups", "i8"),
        ("next_event", "i8"),
        ("index_is_stale", "?"),
    ],
    align=True,
)

TERM_ROW = np.dtype(
    [
        ("count", "i4"),  # of stories; for a story's mark, the position of the last one to bear it, plus one
        ("expires", "i4"),  # the position from which the count is void
        ("begin", "i4"),  # its postings, oldest first
        ("end", "i4"),
        ("limit", "i4"),
        ("low", "i4"),  # those of its entry: a place's row, or a time's first and last day
        ("high", "i4"),
    ]
)
POSTING = np.dtype([("row", "i4"), ("weight", "f4")])

FEATURE = np.dtype([("term", "i4"), ("weight", "f4"), ("kind", "u1"), ("flags", "u1")])
"""An entry of the evidence, as a method weighed and kept it. Most of a detector's memory is these."""
IN_LEAD, INDEXED = 64, 128
"""Flags, beside those of the entry. Only INDEXED features get postings."""

FACTS = 16
STORY = np.dtype(
    [
        ("time", "f8"),  # effective, in days
        ("source", "u8"),
        ("first", "i8"),  # its features
        ("stop", "i8"),
        ("group", "i4", 2),  # by level; NONE once forgotten
        ("previous", "i4", 2),  # by level: the position of the member before it
        ("day", "i4"),  # of publication, as claimed: a date's ordinal, or 0
        ("original", "i4"),  # the position of the story that it repeats
        ("facts", "f4", FACTS),  # the method's own
        ("member", "?"),  # false for a repeat that neither adds to its event nor is found by a search
    ],
    align=True,
)

GROUP = np.dtype(
    [("id", "i8"), ("since", "f8"), ("size", "i4"), ("first", "i4"), ("newest", "i4"), ("storyline", "i4")], align=True
)
"""An event or a storyline. `first` and `newest` are positions, and `storyline` is an event's row of `groups`."""

FRESH, COPY, REVISION = range(3)
REASONS = 12
VERDICT = np.dtype(
    [
        ("novelty", "f8"),
        ("event", "i4"),  # a row of `groups`, or NONE to open one
        ("storyline", "i4"),  # likewise; read only when an event is opened
        ("given", "i4"),  # in a replay, the event that was decided before; it overrules the method
        ("nearest", "i4"),  # the position of the story that explains the verdict
        ("reasons", "i4", REASONS),  # entries shared with that story, strongest first
        ("repeat", "u1"),
        ("new", "?"),
        ("paused", "?"),  # the method has stopped half way, for work that no kernel can do
    ],
    align=True,
)


class Memory(NamedTuple):
    state: Array
    terms: Array
    postings: Array
    features: Array
    stories: Array
    digests: Array
    groups: Array


class Scratch(NamedTuple):
    """Working space, clean between stories."""

    scores: Array  # by story row
    touched: Array  # the rows that have a score
    touched_scores: Array  # by place in `touched`
    strong: Array  # the places in `touched` of the higher scores
    slots: Array  # by term: which of the current story's features it is, plus one
    origins: Array  # by feature of the current story: its entry
    strengths: Array  # by entry of the current story


class Batch(NamedTuple):
    evidence: Evidence
    terms: Array  # each entry's row of `Memory.terms`
    marks: Array  # each story's rows for its identity, link and wording
    verdicts: Array
