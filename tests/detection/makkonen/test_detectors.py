import io
import json
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from streams import made_up

from firststory import Detector, InputError, OptionError, Story, detect
from firststory.detection.makkonen import SkewModels, fit_skew_models
from firststory.sample import PATH

METHODS = ("makkonen", "skew", "cosine", "cosine-classes")


def flood(place="Lensk", day=14, **fields):
    text = f"Floods forced thousands from their homes in {place} on Monday, Irina Sokolova said."
    return Story(text=text, time=datetime(2001, 5, day, tzinfo=UTC), lang="en", **fields)


def novelty_after(first, second, method="makkonen", **options):
    return detect([first, second], method, **options)[1].novelty


def test_a_near_place_counts_for_more_than_a_far_one_only_with_the_ontology():
    near, far = (flood(), flood("Yakutsk")), (flood(), flood("Nairobi"))
    assert novelty_after(*near) < novelty_after(*far)
    assert novelty_after(*near, "cosine-classes") == novelty_after(*far, "cosine-classes")


def test_the_same_word_for_another_day_is_no_evidence():
    assert novelty_after(flood(), flood("Yakutsk", day=15)) < novelty_after(flood(), flood("Yakutsk", day=22))


def test_a_class_that_the_story_lacks_scores_nothing_as_in_the_paper_when_asked():
    twice = [Story(title="Bakers demand cheaper flour", lang="en")] * 2
    assert novelty_after(*twice) == 0
    assert novelty_after(*twice, fill_classes=False) == pytest.approx(1 - 0.8 / (5.8 * 1.5**2), abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_only_a_shared_category_or_none_at_all_lets_a_story_join(method):
    detector = Detector(method)
    assert all(decision.new for decision in detector.add_many(flood(categories=(f"c{n}",)) for n in range(200)))
    detector.save(saved := io.BytesIO())
    detector = Detector.load(io.BytesIO(saved.getvalue()))
    assert detector.add(flood(categories=("other", " C70"))).event == 71
    assert detector.add(flood(categories=("other",))).new
    assert not detector.add(flood(tags=("sport",))).new


def test_subjects_serve_as_categories_where_a_story_has_none():
    stories = [flood(categories=("sport",)), flood(categories=("Disaster",)), flood()]
    assert [decision.event for decision in detect(stories, "makkonen", subjects=True)] == [1, 2, 2]
    assert [decision.new for decision in detect(stories[::2], "makkonen", subjects=True)] == [True, True]
    assert [decision.new for decision in detect(stories[::2], "makkonen")] == [True, False]


def test_an_event_is_its_first_and_last_story():
    texts = ("Bakers demand cheaper flour", "Pilots refuse night shifts", "Miners occupy flooded shaft")
    detector = Detector("makkonen")
    detector.add_many(Story(id=text, title=text, lang="en") for text in texts)
    detector.reassign(texts[1:], 1)
    detector.save(saved := io.BytesIO())
    again = [Detector.load(io.BytesIO(saved.getvalue())).add(Story(text=text, lang="en")) for text in texts]
    assert [decision.new for decision in again] == [False, True, False]


def test_a_story_with_very_many_times_is_decided():
    days = " ".join(f"It rained on {day} May {year}." for day in range(1, 29) for year in range(1980, 2000))
    stories = [replace(flood(), text=f"{days} {ending}") for ending in ("One.", "Two.", "Three.")]
    assert [decision.event for decision in detect(stories, "makkonen")] == [1, 1, 1]


def test_your_own_places_and_tagger_are_used():
    stories = flood("Vrbnitz"), flood("Yakutsk")
    assert novelty_after(*stories, places=[{"name": "Vrbnitz", "parent": "Russia"}]) < novelty_after(*stories)
    assert "Sokolova" in detect([flood(), flood()], "makkonen")[1].why.partition("words")[0]
    assert "names" not in detect([flood(), flood()], "makkonen", tagger=lambda text, lang: [])[1].why


def test_models_are_given_as_a_pair_its_file_or_labelled_stories(sample, tmp_path):
    models = fit_skew_models(sample)
    models.save(tmp_path / "pair.toml")
    expected = detect(sample, "skew", skew_models=models)
    assert expected != detect(sample, "skew")
    for given in (tmp_path / "pair.toml", PATH, [str(PATH)], sample):
        assert detect(sample, "skew", skew_models=given) == expected


def test_a_saved_detector_holds_its_models(sample, tmp_path):
    SkewModels((0.5, 0.5, 0.5, 0.5), (0, 0, 0.1, 0)).save(path := tmp_path / "pair.toml")
    detector = Detector("skew", skew_models=path)
    detector.save(tmp_path / "detector")
    path.unlink()
    assert Detector.load(tmp_path / "detector").add_many(sample) == detector.add_many(sample)


def test_each_stream_counts_alike_and_keeps_its_own_labels():
    streams = made_up(30), made_up(90, seed=1)
    assert fit_skew_models(*streams).yes == pytest.approx(
        np.mean([fit_skew_models(s).yes for s in streams], 0), abs=1e-5
    )


@pytest.mark.parametrize(("labels", "missing"), [((None, None), "one event"), ((1, 1), "different events")])
def test_fitting_says_which_labels_it_lacks(labels, missing):
    with pytest.raises(InputError, match=missing):
        fit_skew_models([flood(event=label) for label in labels])


@pytest.mark.parametrize("content", ["yes = [1, 2]", "not toml at all", "yes = [0, 0, 0, 0]\nno = [0, 0, 0, 0]"])
def test_a_broken_pair_is_refused_by_name(tmp_path, content):
    (tmp_path / "pair.toml").write_text(content)
    with pytest.raises(InputError, match=r"pair\.toml is not a saved pair"):
        Detector("skew", skew_models=tmp_path / "pair.toml")


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("makkonen", {"threshold": -1}, "threshold is -1"),
        ("makkonen", {"class_weights": (1, 2)}, "four numbers"),
        ("makkonen", {"class_weights": (1, 1, float("nan"), 1)}, "is nan"),
        ("makkonen", {"class_weights": (0, 0, 0, 0)}, "all 0"),
        ("makkonen", {"reward": 0.5}, "reward is 0.5"),
        ("makkonen", {"penalty": 2}, "penalty is 2"),
        ("makkonen", {"shortlist": 0}, "shortlist is 0"),
        ("skew", {"skew_models": []}, "nothing to fit"),
        ("skew", {"skew_models": ["pair.toml", "news.csv"]}, "one .toml file"),
        ("cosine", {"reward": 2}, 'no option "reward"'),
    ],
)
def test_a_bad_option_is_named(method, options, message):
    with pytest.raises(OptionError, match=message):
        Detector(method, **options)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (
            "makkonen --threshold 2 --class-weights 1 1 3 0 --reward 2 --penalty 0 --no-fill-classes --shortlist 2",
            {
                "threshold": 2,
                "class_weights": (1, 1, 3, 0),
                "reward": 2,
                "penalty": 0,
                "fill_classes": False,
                "shortlist": 2,
            },
        ),
        ("skew --skew-models sample", {"skew_models": PATH}),
    ],
)
def test_the_command_passes_the_options_on(run, sample, arguments, options):
    words = [PATH if word == "sample" else word for word in arguments.split()]
    records = map(json.loads, run("detect", PATH, "--method", *words).stdout.splitlines())
    assert list(records) == detect(sample, words[0], **options).to_dicts()
