import json
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streams import made_up

from firststory import Detector, InputError, Model, OptionError, Story, detect, evaluate, train
from firststory.detection.linker import arrays, network
from firststory.sample import PATH
from firststory.training import linker
from firststory.training.augmentation import variants
from firststory.training.augmentation.vectors import VariedEncoder


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    monkeypatch.setattr(linker, "ROUNDS", (150, 300))


def by_day(stories):
    """Labels of a user for whom each day's coverage is an event of its own."""
    return [replace(story, event=f"{story.event} {story.time:%d %H}"[:-1]) for story in stories]


@pytest.mark.parametrize("from_scratch", [False, True])
def test_a_model_learns_what_its_user_calls_an_event(from_scratch):
    model, unseen = train(by_day(made_up(400)), from_scratch=from_scratch), by_day(made_up(400, seed=1))
    assert evaluate(unseen, detect(unseen, model=model)).b3_f1 > evaluate(unseen, detect(unseen)).b3_f1


def test_the_same_seed_gives_the_same_model_from_any_form_of_the_stream():
    stories = by_day(made_up(400))
    newest_first = pd.DataFrame([story.to_dict() for story in stories[::-1]])
    assert train([stories]).fingerprint == train(newest_first).fingerprint != train(stories, seed=1).fingerprint


def test_labels_that_held_out_stories_do_not_bear_out_keep_the_shipped_weights(caplog):
    stories = made_up(400)
    stories[:200] = [replace(story, event=at % 3) for at, story in enumerate(stories[:200])]
    assert train(stories).fingerprint == Model.shipped(reads_vectors=False).fingerprint
    assert "shipped weights are kept" in caplog.text


def test_vectors_and_a_background_are_learned_from():
    def letters(texts):
        return [[text.count(letter) for letter in "abcdefghiklmnoprstu"] for text in texts]

    stories = by_day(made_up(400))
    model = train(stories, encoder=letters)
    assert model.fingerprint != Model.shipped(reads_vectors=True).fingerprint
    assert model.fingerprint != train(stories, encoder=letters, background=PATH).fingerprint
    assert len(detect(stories, model=model, encoder=letters)) == 400


def test_stories_with_one_text_keep_their_own_vectors():
    batch = Detector().analyze([Story(title="Photo", vector=vector) for vector in ([1, 0], [0, 1])])
    (encoded,) = VariedEncoder("vectors", seed=0).add_vectors([batch], distorted=False)
    assert encoded.extra.tolist() == [[1, 0], [0, 1]]


def test_a_long_stream_is_varied_only_where_it_is_labelled(monkeypatch):
    monkeypatch.setattr(variants, "MOST_VARIED", 100)
    stories = [replace(story, event=story.event if at >= 300 else None) for at, story in enumerate(made_up(400))]
    whole, *others = variants.variants(stories, [], random.Random(0))
    assert len(whole) == 400
    assert all(story.event is not None for other in others for story in other)


def test_the_command_writes_plain_data_that_detect_reads(run, tmp_path, sample):
    path, labels = tmp_path / "own.npz", tmp_path / "labels.jsonl"
    labels.write_text("\n".join(json.dumps(story.to_dict(), default=str) for story in by_day(made_up(400))))
    assert "held-out" in run("train", labels, "--storylines", PATH, "-o", path).stderr
    assert set(np.load(path, allow_pickle=False)) == {"header", "inputs", "networks"}
    records = list(map(json.loads, run("detect", PATH, "--model", path).stdout.splitlines()))
    assert records == detect(sample, model=Model.load(path)).to_dicts() != detect(sample).to_dicts()


def test_too_few_labels_are_refused(sample):
    with pytest.raises(InputError, match="has no labels"):
        train([replace(story, event=None) for story in sample])
    with pytest.raises(InputError, match="item 2 of streams has too few"):
        train([sample, sample[:10]])


def test_an_untrained_model_is_never_passed_off_as_trained():
    with pytest.raises(InputError, match="nothing to learn"):
        train([Story(event=number % 2) for number in range(30)], from_scratch=True)
    with pytest.raises(InputError, match="nothing to learn"):
        train([Story(title="Ferry", event=min(number, 1)) for number in range(30)], from_scratch=True, tracking=True)


def test_a_model_is_used_as_it_was_trained_with_or_without_vectors():
    with pytest.raises(OptionError, match="trained without an encoder"):
        detect([], model=Model.shipped(reads_vectors=False), encoder="vectors")
    with pytest.raises(InputError, match="not a model"):
        detect([], model=PATH)


@pytest.mark.parametrize("reads_vectors", [False, True])
def test_agreement_never_lowers_the_odds_and_conflict_never_raises_them(reads_vectors):
    rng, layers = np.random.default_rng(0), np.zeros((3, network.FIRST), np.float32)
    for weights in Model.shipped(reads_vectors).networks:
        for _ in range(3):
            clues = rng.random(arrays.WIDTH, np.float32)
            better = clues + arrays.DIRECTIONS * rng.random(arrays.WIDTH) * (rng.random(arrays.WIDTH) < 0.1)
            assert network.log_odds(weights, better, layers) >= network.log_odds(weights, clues, layers)


def test_the_kernels_give_the_odds_that_training_computes():
    weights = Model.shipped(reads_vectors=False).networks[0]
    rows = np.random.default_rng(0).random((3, arrays.WIDTH), np.float32)
    expected = network.activations(network.layers_of(weights), rows)[-1].ravel()
    assert network.batch_log_odds(weights, rows) == pytest.approx(expected, abs=1e-3)
