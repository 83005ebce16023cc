import pytest
from pytest import approx

from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story
from firststory.evaluation import evaluate, topics

STREAM = [Story(id=place, event=None if label == "." else label) for place, label in enumerate("ab.ababababc")]


def said(example, scores):
    return [{"example": example, "id": id, "score": score, "on_topic": score > 0.5} for id, score in scores.items()]


# a: 3 of its 4 later stories, and 1 of the 6 others. b: 2 of 4, with a third just under the threshold.
A = said(0, {1: 0.6, 2: 0.99, 3: 0.9, 5: 0.8, 7: 0.7})
B = said(1, {4: 0.9, 6: 0.8, 8: 0.4})


def test_topics_are_the_events_of_five_stories():
    assert topics(STREAM, 2).to_dicts() == [{"event": "a", "examples": [0, 3]}, {"event": "b", "examples": [1, 4]}]


def test_costs_weight_the_topics_equally():
    result = evaluate(STREAM, A + B)
    assert (result.topics, result.notes) == (2, [])
    assert result.cost == approx((1 / 4 + 4.9 / 6 + 2 / 4) / 2)
    assert result.min_cost == approx((1 / 4 + 2 / 4) / 2)
    assert (result.micro_precision, result.macro_precision) == approx((5 / 6, 7 / 8))


def test_a_topic_that_was_not_tracked_is_missed_and_noted():
    result = evaluate(STREAM, B + said(11, {11: 1}))
    assert (result.cost, result.min_cost) == approx((3 / 4, 5 / 8))
    assert ["start no topic" in result.notes[0], "1 of the 2 topics" in result.notes[1]] == [True, True]


@pytest.mark.parametrize("example", [0, 3, [0, 3]])
def test_only_stories_after_the_last_example_count(example):
    assert evaluate(STREAM, [row | {"example": example} for row in A], examples=2).cost == approx((1 / 3 + 1) / 2)


def test_one_topic_is_named_by_its_examples():
    run = [{key: row[key] for key in ("id", "score", "on_topic")} for row in B]
    assert evaluate(STREAM, run, examples=["1", "4"]).cost == approx(2 / 3)
    with pytest.raises(InputError, match=r"examples=\[.ID.\]"):
        evaluate(STREAM, run)


def test_a_revision_of_the_example_takes_the_only_record_with_its_id():
    stream = [Story(id=id, event="a") for id in (0, 1, 0, 2, 3)]
    assert evaluate(stream, said(0, {0: 0.9})).micro_recall == 1 / 4


@pytest.mark.parametrize(
    ("run", "options", "error", "message"),
    [
        (said(3, {5: 1}), {}, InputError, "evaluation.topics"),
        (said(0, {99: 1}), {}, InputError, "no story with the id 99"),
        (A + A, {}, InputError, "record 6: the id 1 comes more often"),
        ([{"example": 0, "id": 3, "on_topic": True}], {}, InputError, 'needs both "score" and "on_topic"'),
        (A, {"examples": 5}, InputError, "its largest has 5"),
        (A, {"examples": 0}, OptionError, "at least one"),
        (A, {"examples": [0, 1]}, OptionError, "not labelled as one event"),
        (A, {"examples": [9]}, OptionError, "Choose an earlier one"),
        (A, {"exhaustive": True}, OptionError, "Leave it out"),
    ],
)
def test_bad_tracking_runs_are_refused(run, options, error, message):
    with pytest.raises(error, match=message):
        evaluate(STREAM, run, **options)
