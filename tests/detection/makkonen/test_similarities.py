import math
import re
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from firststory import NotFoundError, OptionError
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.own import with_own_places
from firststory.detection import makkonen as m
from firststory.detection.makkonen.models import fitted_threshold

FRANCE, GERMANY, CHINA = ("Europe", "France"), ("Europe", "Germany"), ("Asia", "China")
PARIS = (*FRANCE, "Paris")
WEEKEND = (date(2001, 6, 16), date(2001, 6, 17))

intervals = st.tuples(st.integers(0, 30), st.integers(0, 9)).map(lambda drawn: (drawn[0], sum(drawn)))
dated = st.dictionaries(intervals, st.floats(0.1, 3), min_size=1, max_size=5)


def test_the_rank_scores_of_the_paper():
    assert [round(m.rank_score(rank), 3) for rank in (1, 8, 9)] == [1, 0.237, 0.218]
    assert m.rank_score(1, 8, 9) == approx(1.455, abs=1e-3)


def test_the_simplified_tree_of_the_paper():
    assert m.path_similarity(FRANCE, GERMANY) == 1 / 4
    assert m.path_similarity(PARIS, FRANCE) == m.path_similarity(FRANCE, PARIS) == 2 / 5
    assert m.path_similarity(CHINA, PARIS) == 0
    assert m.path_similarity(PARIS, PARIS) == 1


def test_namesakes_on_different_branches_share_nothing():
    assert m.path_similarity(PARIS, ("America", "Texas", "Paris")) == 0


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("France", "Germany", 2 / 6),
        ("Paris", "France", 3 / 8),
        ("Lensk", "Yakutsk", 4 / 10),
        ("China", "Paris", 0),
        ("Rhine", "Germany", 3 / 7),
        ("Rhine", "Switzerland", 3 / 7),
        ("Rhine", "Rhine", 1),
        ("North Sea", "Atlantic Ocean", 1 / 3),
    ],
)
def test_paths_of_the_gazetteer(one, other, expected):
    assert m.path_similarity(one, other) == m.path_similarity(other, one) == approx(expected)


def test_a_place_of_your_own_has_a_path():
    gazetteer = with_own_places(Gazetteer.load(), [{"name": "Vrbnitz Mill", "parent": "Finland"}])
    mill = gazetteer[gazetteer.search("Vrbnitz Mill")[0]]
    assert m.path_similarity(mill, "Finland", gazetteer) == approx(3 / 7)
    with pytest.raises(NotFoundError, match="Vrbnitz"):
        m.path_similarity("Vrbnitz Mill", "Finland")


def test_every_occurrence_of_a_shared_term_is_in_the_intersection():
    ours, theirs = {"airport": m.rank_score(1, 1), "fog": 1}, {"airport": 1, "strike": 1}
    assert m.ranking_weighted_similarity(ours, theirs) == 3 / 5
    assert m.ranking_weighted_similarity(ours, theirs, {"airport": 2, "fog": 5, "strike": 1}) == 6 / 12


def test_the_same_terms_give_one_whatever_their_idf_and_no_shared_term_gives_zero():
    assert m.ranking_weighted_similarity({"a": 1, "b": 0.3}, {"a": 1, "b": 0.3}, {"a": 7, "b": 2}) == 1
    assert m.ranking_weighted_similarity({"a": 1}, {"b": 1}) == m.ranking_weighted_similarity({}, {}) == 0


def test_a_weekend_covers_a_day_better_than_a_year_does():
    assert m.interval_overlap(WEEKEND[0], WEEKEND) == 2 / 3
    assert m.interval_overlap(WEEKEND[0], (date(2001, 1, 1), date(2001, 12, 31))) == 2 / 366


@given(intervals, intervals)
def test_overlap_counts_days(one, other):
    ours, theirs = (set(range(first, last + 1)) for first, last in (one, other))
    assert m.interval_overlap(one, other) == 2 * len(ours & theirs) / (len(ours) + len(theirs))


def test_coverage_is_the_mean_of_the_maxima_of_rows_and_columns():
    matrix = m.cover_matrix([(1, 1), (5, 8)], [(1, 2), (5, 8), (20, 20)], m.interval_overlap)
    assert matrix == approx(np.array([[2 / 3, 0, 0], [0, 1, 0]]))
    assert m.coverage(matrix) == approx((2 / 3 + 1 + 2 / 3 + 1 + 0) / 5)
    assert m.coverage(m.cover_matrix([], [(1, 1)], m.interval_overlap)) == 0


def test_an_expression_enters_the_intersection_by_its_cover():
    assert m.spatial_similarity({"Lensk": 1}, {"Yakutsk": 1}) == approx(0.4 * 0.4)
    assert m.spatial_similarity({PARIS: 1, CHINA: 1}, {PARIS: 1}, {PARIS: 4, CHINA: 2}) == approx(2 / 3 * 8 / 10)
    assert m.temporal_similarity({WEEKEND[0]: 1, date(1999, 1, 1): 2}, {WEEKEND: 1}) == approx(4 / 9 * 1 / 3)


@given(dated, dated)
def test_temporal_similarity_is_symmetric_and_one_for_equals(ours, theirs):
    assert m.temporal_similarity(ours, theirs) == approx(m.temporal_similarity(theirs, ours))
    assert 0 <= m.temporal_similarity(ours, theirs) <= m.temporal_similarity(ours, ours) == approx(1)


def test_skew_divergence_is_finite_where_kullback_leibler_is_not():
    assert m.skew_divergence([0, 1], [1, 0]) == approx(math.log(100))
    assert m.skew_divergence([0.9, 0.1], [0.5, 0.5], 0.5) == approx(0.5 * math.log(5 / 7) + 0.5 * math.log(5 / 3))
    assert m.skew_divergence([0.2, 0.8], [0.2, 0.8]) == approx(0)


def test_similarities_become_a_distribution():
    assert m.distribution([1, 0.4, 0.2, 0]) == approx((0.25, 0.1, 0.05, 0, 0.6))


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (m.rank_score, [0], "a rank is 0"),
        (m.interval_overlap, [WEEKEND[::-1], WEEKEND], "not an interval"),
        (m.interval_overlap, ["Monday", WEEKEND], "not an interval"),
        (m.path_similarity, ["Paris", FRANCE], "two places, or two paths"),
        (m.ranking_weighted_similarity, [{"a": 1}, {"b": 1}, {"a": 1}], "no value for 'b'"),
        (m.ranking_weighted_similarity, [{"a": -1}, {}], "weight of 'a'"),
        (m.coverage, [[1, 0]], "rows and columns"),
        (m.distribution, [[2, 0, 0, 0]], "from 0 to 1"),
        (m.skew_divergence, [[0.2, 0.2], [0.5, 0.5]], "not a distribution"),
        (m.skew_divergence, [[0, 1], [1, 0], 1], "alpha is 1"),
    ],
)
def test_bad_arguments_are_named(function, arguments, message):
    with pytest.raises(OptionError, match=message):
        function(*arguments)


def test_the_manual_has_the_shipped_thresholds():
    manual = Path(__file__).parents[3] / "docs" / "methods.md"
    for method in ("makkonen", "skew", "cosine", "cosine-classes"):
        assert re.search(rf"^\| `{method}` .* \| {fitted_threshold(method):g} \|$", manual.read_text("utf-8"), re.M)
