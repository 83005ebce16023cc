import numpy as np
import pytest
from pytest import approx
from scipy import stats

from firststory.core.errors import OptionError
from firststory.core.story import Story
from firststory.evaluation import FIRST_STORIES, Bootstrap, Gold, Outcome, evaluate
from firststory.evaluation.runs import Run

RANDOM = np.random.default_rng(1)
TRUTH = RANDOM.integers(80, size=400)
GOLD = Gold.of([Story(event=event) for event in TRUTH.tolist()])
GOOD = np.where(RANDOM.random(400) < 0.3, RANDOM.integers(200, size=400), TRUTH)
WORSE = np.where(RANDOM.random(400) < 0.04, 1000 + np.arange(400), GOOD)


def by_event(run):
    return np.array([match.f1 for match in evaluate(GOLD, run).matches])


def test_intervals_match_scipys():
    result = evaluate(GOLD, GOOD, against=WORSE, measures="best_match_macro_f1", intervals=Bootstrap(4000, 0.9))
    figure = result.figures["best_match_macro_f1"]
    for ours, values in ((figure.interval, by_event(GOOD)), (figure.difference, by_event(GOOD) - by_event(WORSE))):
        theirs = stats.bootstrap([values], np.mean, confidence_level=0.9, method="percentile", rng=0)
        assert ours == approx(tuple(theirs.confidence_interval), abs=theirs.standard_error / 8)


def test_pairing_finds_a_difference_that_separate_intervals_hide():
    good, worse = (evaluate(GOLD, a, against=b, measures="b3_recall") for a, b in ((GOOD, WORSE), (WORSE, GOOD)))
    assert good.figures["b3_recall"].interval.low < worse.figures["b3_recall"].interval.high
    assert (good.figures["b3_recall"].verdict, worse.figures["b3_recall"].verdict) == ("better", "worse")


def test_fewer_misses_are_better():
    result = evaluate(GOLD, TRUTH, against=GOOD, measures="best_match_micro_miss")
    assert result.figures["best_match_micro_miss"].verdict == "better"


def test_a_run_does_not_differ_from_itself_and_lies_within_its_intervals():
    result = evaluate(GOLD, GOOD, against=GOOD, intervals=Bootstrap(100))
    for figure in result.figures.values():
        assert (figure.difference, figure.verdict) == ((0, 0), "")
        assert figure.interval.low < figure.value < figure.interval.high
    assert result.to_dict() == evaluate(GOLD, GOOD, against=GOOD, intervals=Bootstrap(100)).to_dict()


def test_a_weight_counts_as_that_many_copies_of_the_event():
    first = np.isin(np.arange(400), [places[0] for places in GOLD.members])
    novelty = RANDOM.random(400) + 0.6 * first
    weights = RANDOM.integers(3, size=len(GOLD.labels))
    copies = [(place, copy) for place, event in enumerate(GOLD.events) for copy in range(weights[event])]
    stream = [Story(event=f"{TRUTH[place]}/{copy}") for place, copy in copies]
    run = [
        {"id": id, "event": None, "new": novelty[place] > 0.8, "novelty": novelty[place]}
        for id, (place, _) in enumerate(copies, 1)
    ]
    outcome, copied = Outcome(GOLD, Run(GOOD, (novelty > 0.8).astype(int), novelty)), evaluate(stream, run)
    for measure in FIRST_STORIES:
        assert measure.score(outcome, weights.astype(float)) == approx(copied[measure.name])


def test_too_few_events_are_noted():
    assert "too narrow" in evaluate([Story(event="a")], [0], intervals=Bootstrap(100)).notes[0]


@pytest.mark.parametrize("options", [{"samples": 5}, {"samples": 10**9}, {"confidence": 95}, {"seed": -1}])
def test_options_out_of_range_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        Bootstrap(**options)
