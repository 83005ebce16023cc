import math
from collections import Counter
from dataclasses import replace

import pytest
from streams import made_up

from firststory import OptionError, Story, detect

PLAIN = {"stop_words": False, "stemming": False, "background": False}


def bare(stories):
    return [Story(text=story.text.lower().replace(",", "").replace(".", ""), lang="en") for story in stories]


def novelties_by_the_paper(stories, window, decay=True, terms=None, weighting="ltc", background=(), update_idf=True):
    holding = Counter(word for story in background for word in set(story.text.split()))
    total, vectors, novelties = len(background), [], []
    for story in stories:
        counts = Counter(story.text.split())
        if update_idf:
            total += 1
            holding.update(counts.keys())
        highest, vector = max(counts.values()), {}
        for word, count in counts.items():
            tf = {"l": 1 + math.log2(count), "n": count, "a": 0.5 + 0.5 * count / highest, "b": 1}[weighting[0]]
            vector[word] = tf * (math.log2(total / max(holding[word], 1)) if weighting[1] == "t" else 1)
        vector = dict(sorted(vector.items(), key=lambda item: -item[1])[:terms])
        norm = math.hypot(*vector.values()) or 1
        vector = {word: weight / norm for word, weight in vector.items()}
        similarities = [
            sum(weight * earlier.get(word, 0) for word, weight in vector.items())
            * ((window - age) / window if decay else 1)
            for age, earlier in enumerate(reversed(vectors[-window:]))
        ]
        novelties.append(1 - max(similarities, default=0))
        vectors.append(vector)
    return novelties


@pytest.mark.parametrize(
    "options",
    [
        {"window": 2500},
        {"window": 9},
        {"window": 9, "decay": False},
        {"window": 30, "terms": 6},
        {"window": 30, "weighting": "ntc"},
        {"window": 30, "weighting": "atc"},
        {"window": 30, "weighting": "bnc"},
        {"window": 30, "background": bare(made_up(40))},
        {"window": 30, "background": bare(made_up(40)), "update_idf": False},
    ],
)
def test_novelty_matches_a_plain_reading_of_the_paper(options):
    stories = bare(made_up(160)[40:])
    found = [decision.novelty for decision in detect(stories, "yang", **PLAIN | options)]
    assert found == pytest.approx(novelties_by_the_paper(stories, **options), abs=1e-5)


def test_the_two_thresholds_give_the_papers_three_outcomes():
    stories = ["a b c d", "a b c e", "a b f g", "a h i j"]  # cosines with the nearest: .75, .5, .25
    options = PLAIN | {"weighting": "bnc", "decay": False, "novelty_threshold": 0.3}
    clustered = detect(stories, "yang", clustering_threshold=0.6, **options)
    assert [(one.new, one.event) for one in clustered] == [(True, 1), (False, 1), (False, 2), (True, 3)]
    assert [one.event for one in detect(stories, "yang", **options)] == [1, 1, 1, 2]


def test_stop_words_and_stemming_can_be_turned_off():
    stems = [Story(text=text, lang="en") for text in ("flooded harbours", "floods harbour")]
    stops = [replace(story, text=f"of the and {word}") for story, word in zip(stems, ("x", "y"), strict=True)]
    assert [detect(stems, "yang", weighting="lnc", stemming=on)[1].new for on in (True, False)] == [False, True]
    assert [detect(stops, "yang", weighting="lnc", stop_words=on)[1].new for on in (True, False)] == [True, False]


def test_the_shipped_background_makes_common_words_count_for_little_at_once():
    def novelty(word):
        return detect([Story(text=f"{word} {other}", lang="en") for other in ("ferry", "budget")], "yang")[1].novelty

    assert novelty("people") > novelty("lombok") + 0.3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weighting": "ltx"}, "SMART"),
        ({"novelty_threshold": math.nan}, "novelty_threshold is nan"),
        ({"clustering_threshold": 0.1}, "below the novelty_threshold of 0.16"),
        ({"terms": 2.5}, "whole number"),
        ({"background": False, "update_idf": False}, "nothing to count"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        detect([], "yang", **options)
