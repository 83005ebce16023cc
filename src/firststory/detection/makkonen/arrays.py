"""What the loop hands to the stages of all four methods: their settings, and their working space."""

from typing import NamedTuple

import numpy as np

from firststory.detection.makkonen.formulas import CLASSES
from firststory.kernels.compiler import Array

HEURISTIC, SKEW, COSINE, COSINE_CLASSES = range(4)

MOST_EXPRESSIONS = 200
"""A story keeps this many distinct places, and as many times. A cover matrix costs the square of this."""
CATEGORY = 255
"""The kind of a feature that stands for one of the story's categories."""

CATEGORIES = CLASSES
"""A story's features lie in runs: one for each class, and then this one."""
ENDS, TOTALS, PRODUCTS, PARTNER = 0, 5, 9, 13
"""Where a story's facts start.

ENDS: where each run stops, counted from the story's first feature.
TOTALS: the sum of each class's weights, or for cosines of their squares.
PRODUCTS: for cosines, each class's dot product with the story that lies PARTNER rows earlier.
"""

STORY_SUM = np.dtype([("last", "i4"), ("part", "f4"), ("counted", "i4"), ("sum", "f4")], align=True)
"""A story that the search has found. `part` is its weight in its event, whose sum is kept in the row `last`.

`counted` is the latest feature of the current story that the sum includes. Between searches `part` is zero.
"""
CANDIDATE = np.dtype([("first", "i4"), ("last", "i4"), ("similarities", "f8", CLASSES)])
"""An event, as the rows of the two stories that stand for it."""
TERM_CACHE = np.dtype([("stamp", "i4"), ("row", "i4"), ("slot", "i4"), ("weight", "f4")])
"""Where a term's cover row is cached: at `row` of `Covers.rows`, if `stamp` is the story's position plus one.

`slot` is where `Covers.terms` last had it, and `weight` is room for a dot product.
"""
COUNTS = np.dtype([("candidates", "i8"), ("middles", "i8")])


class Covers(NamedTuple):
    """One cover matrix, as a list of expressions: the story's, and then the event's."""

    terms: Array
    best: Array
    weights: Array
    rows: Array  # a cache: many events name one place or day, and its row of the matrix is the same in each
    paths: Array  # this and the next: see `formulas.best_path`
    bounds: Array


class SearchArrays(NamedTuple):
    counts: Array
    sums: Array  # by story row
    middles: Array  # the rows found that are neither first nor last in their event
    candidates: Array
    estimates: Array  # by candidate: zero to drop it
    term_cache: Array  # by term


class Categories(NamedTuple):
    """The categories of a batch's stories, laid out like their evidence."""

    entries: Array
    terms: Array
    bounds: Array


class Scoring(NamedTuple):
    """All that sets one method apart from the others."""

    kind: int
    class_weights: Array = np.ones(CLASSES)
    reward: float = 1.0
    penalty: float = 1.0
    highest: float = 1.0  # the score of a perfect match
    fill_classes: bool = False
    shortlist: int = 0
    models: Array = np.zeros((3, CLASSES + 1))  # distributions: yes, no, and room for the observed one


class MakkonenContext(NamedTuple):
    scoring: Scoring
    threshold: float
    categories: Categories
    space: SearchArrays
    covers: Covers
    copies_count: bool = True
