"""Each measure against a worked example or an independent library."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from firststory.core.errors import OptionError
from firststory.evaluation import CLUSTERING, Measure, evaluate
from firststory.evaluation.contingency import Tables

PAIRS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 7)), min_size=1, max_size=40)


def stream(labels):
    return [{"id": place, "event": None if label == "." else label} for place, label in enumerate(labels)]


def run(clusters, **columns):
    return [
        {"id": place, "event": cluster} | {name: values[place] for name, values in columns.items()}
        for place, cluster in enumerate(clusters)
    ]


def test_b_cubed_punishes_joining_large_events_more():
    result = evaluate(stream("aaaaabbccccc"), run("111112222222"))
    assert (result.b3_precision, result.b3_recall, result.b3_f1) == approx((16 / 21, 1, 32 / 37))
    assert (result.events, result.clusters) == (3, 2)
    assert evaluate(stream("aaaaabbccccc"), run("111112211111")).b3_precision == approx(7 / 12)


@given(PAIRS)
def test_b_cubed_is_the_mean_over_stories(pairs):
    truth, found = np.array(pairs).T
    same_event, same_cluster = truth[:, None] == truth, found[:, None] == found
    both = (same_event & same_cluster).sum(1)
    result = evaluate(stream(truth.tolist()), found)
    assert result.b3_precision == approx((both / same_cluster.sum(1)).mean())
    assert result.b3_recall == approx((both / same_event.sum(1)).mean())


@given(PAIRS)
def test_ami_and_ari_match_scikit_learn(pairs):
    truth, found = zip(*pairs, strict=True)
    result = evaluate(stream(truth), found)
    assert result.ari == approx(metrics.adjusted_rand_score(truth, found), abs=1e-9)
    if len(set(truth)) + len(set(found)) < 2 * len(pairs):  # all singletons is 0/0, and rounding decides it there
        assert result.ami == approx(metrics.adjusted_mutual_info_score(truth, found), abs=1e-9)


@pytest.mark.parametrize("labels", ["a", "aaaa", "abcd", "aabbc"])
def test_the_truth_scores_one(labels):
    result = evaluate(stream(labels), run(labels))
    assert [result[name] for name in ("b3_f1", "ami", "ari", "best_match_micro_f1", "first_story_f1")] == approx(
        [1] * 5
    )


def test_yangs_micro_and_macro_averages():
    # a's best cluster is 1, with the table 3, 1, 1, 1. b's is 3, with 1, 0, 1, 4.
    result = evaluate(stream("aaaabb"), run("111213"))
    rates = "recall", "precision", "miss", "false_alarm", "f1"
    assert [result[f"best_match_micro_{rate}"] for rate in rates] == approx([4 / 6, 4 / 5, 2 / 6, 1 / 6, 8 / 11])
    assert [result[f"best_match_macro_{rate}"] for rate in rates] == approx([5 / 8, 7 / 8, 3 / 8, 1 / 4, 17 / 24])
    assert [(match.event, match.cluster_places.tolist()) for match in result.matches] == [
        ("a", [0, 1, 2, 4]),
        ("b", [5]),
    ]


def test_an_undefined_rate_is_left_out_of_the_macro_average():
    tables = Tables(np.array([[1.0, 1, 0, 0], [0, 0, 2, 2]]))
    assert tables.macro("precision") == 0.5
    assert tables.macro("recall") == 0.5


def test_unlabelled_stories_count_only_where_labels_are_exhaustive():
    assert evaluate(stream("aa..."), run("11112")).best_match_micro_precision == 1
    result = evaluate(stream("aa..."), run("11112"), exhaustive=True)
    assert (result.best_match_micro_precision, result.best_match_micro_false_alarm) == approx((1 / 2, 2 / 3))


def test_nists_costs():
    new, novelty = [True, True, False, False, False, False, True], [0.9, 0.8, 0.1, 0.1, 0.7, 0.2, 0.95]
    result = evaluate(stream("aaaabbc"), run("1222223", new=new, novelty=novelty))
    assert (result.first_story_precision, result.first_story_recall) == approx((2 / 3, 2 / 3))
    # One of three first stories is missed. The false alarm is one of four old ones: a third of a's, and none of b's.
    assert result.first_story_cost == approx(1 / 3 + 4.9 / 4)
    assert result.topic_weighted_cost == approx(1 / 3 + 4.9 / 6)
    assert result.first_story_min_cost == result.topic_weighted_min_cost == approx(1 / 3)


def test_topic_weighting_moves_the_best_threshold():
    # The one high old story is one of 11 by story, but all of its topic.
    result = evaluate(stream("a" * 11 + "bb"), run([None] * 13, novelty=[0.5] + [0] * 10 + [0.9, 0.8]))
    assert (result.first_story_min_cost, result.topic_weighted_min_cost) == approx((4.9 / 11, 0.5))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=6, max_size=40))
def test_the_curve_and_its_minimum_match_scikit_learn(pairs):
    truth, novelty = zip(*pairs, strict=True)
    first = [label not in truth[:place] for place, label in enumerate(truth)]
    result = evaluate(stream(truth), run(truth, novelty=novelty))
    false_alarm, recall, thresholds = metrics.roc_curve(first, novelty, drop_intermediate=False)
    assert result.curve.thresholds == approx(thresholds[1:])
    assert result.curve.false_alarm == approx(false_alarm[1:])
    assert result.curve.recall == approx(recall[1:])
    assert result.curve.precision == approx(metrics.precision_recall_curve(first, novelty)[0][-2::-1])
    assert result.first_story_min_cost == approx((1 - recall + 4.9 * false_alarm).min())


def test_precision_is_undefined_when_nothing_is_flagged():
    result = evaluate(stream("ab"), run("11", new=[False, False]))
    assert math.isnan(result.first_story_precision)
    assert result.to_dict()["first_story_precision"] is None
    assert (result.first_story_f1, result.first_story_cost) == (0, 1)


def test_makkonens_detection_and_tracking():
    # Opens: a, b and a's last. Joins: a rightly, b wrongly, b rightly, and c's first story wrongly.
    result = evaluate(stream("aabbbca"), run("1121223"))
    assert (result.makkonen_detection_precision, result.makkonen_detection_recall) == approx((2 / 3, 2 / 3))
    assert (result.makkonen_tracking_precision, result.makkonen_tracking_recall) == approx((2 / 4, 2 / 4))
    assert result.makkonen_mean_f1 == approx((2 / 3 + 1 / 2) / 2)


@pytest.mark.parametrize(
    ("labels", "clusters", "detection_f1", "tracking_precision"),
    [
        ("aa..", "1123", 1, 1),  # unlabelled stories are no first stories
        ("aa..", "1122", 1, 1),  # nor does it matter that they are found alike
        ("aa.", "111", 1, 1 / 2),  # one that is assigned to an event interferes
        (".aa", "111", 0, 1 / 2),  # and so does one that a labelled story is found similar to
        ("..aa", "1111", 0, 1 / 2),
    ],
)
def test_makkonens_rule_for_unlabelled_stories(labels, clusters, detection_f1, tracking_precision):
    result = evaluate(stream(labels), run(clusters))
    assert (result.makkonen_detection_f1, result.makkonen_tracking_precision) == (detection_f1, tracking_precision)
    assert result.makkonen_tracking_recall == 1


def test_measures_are_chosen_by_name_or_by_value():
    size = Measure("mean_size", lambda on, weights: weights @ on.gold.sizes / weights.sum())
    result = evaluate(stream("aaab"), run("1111"), measures=["ari", CLUSTERING[1], size])
    assert {name: figure.value for name, figure in result.figures.items()} == {"ari": 0, "b3_recall": 1, "mean_size": 2}


@pytest.mark.parametrize(("name", "remedy"), [("b3_f", "Try b3_f1"), ("first_story_min_cost", "novelty")])
def test_a_measure_that_cannot_be_given_is_refused(name, remedy):
    with pytest.raises(OptionError, match=remedy):
        evaluate(stream("ab"), run("12"), measures=name)
