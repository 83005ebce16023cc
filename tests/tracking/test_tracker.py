"""What the shipped weights must find, and must not."""

from dataclasses import replace

import numpy as np
import pytest
from streams import made_up

from firststory import InputError, Model, OptionError, Story, evaluate, track, train
from firststory.evaluation import topics
from firststory.tracking import Tracker, TrackingModel
from firststory.tracking.sounds import sounds_of

FERRY = "The ferry Tunu Pratama sank off Lombok on Wednesday with 53 passengers aboard."


def found(matches):
    return {match.id for match in matches if match.on_topic}


def scores(matches):
    return {match.id: match.score for match in matches}


def test_one_example_finds_the_whole_story_and_little_else(sample):
    matches = track(sample, "s017")
    veldra = {story.id for story in sample[17:] if story.event.startswith("veldra")}
    assert veldra <= found(matches)
    assert len(found(matches) - veldra) <= 3
    assert "Veldra" in next(match.why for match in matches if match.id == "s090")
    assert all(bool(match.why) == match.on_topic for match in matches)


def test_pasted_words_will_do_as_an_example(sample):
    best = sorted(track(sample, text="Dock strike in Mombasa"), key=lambda match: -match.score)[:6]
    assert all(match.on_topic for match in best)
    assert all(story.event.startswith("mombasa") for story in sample if story.id in scores(best))


def test_a_negative_example_turns_its_lookalikes_away(sample):
    examples = {"text": "Three hurt in warehouse fire", "examples": "s010"}
    fresno, leeds = {"s018", "s022", "s030"}, {"s012", "s013", "s087"}
    assert found(track(sample, **examples)) >= leeds | {"s018", "s022"}
    corrected = found(track(sample, **examples, negatives="s018"))
    assert corrected >= leeds
    assert not corrected & fresno


def test_a_later_negative_example_undoes_what_was_wrongly_learned():
    wrong = "The ferry Dharma Kartika sank off Sulawesi on Wednesday with 53 passengers aboard."
    probe = ["Divers reach the wreck of the Dharma Kartika off Sulawesi", "Divers reach the Tunu Pratama off Lombok"]
    tracker = Tracker(FERRY)
    tracker.add_many([f"{FERRY} {wrong}", wrong, wrong])
    assert [match.on_topic for match in tracker.look_back(probe)] == [True, True]
    tracker.follow(negatives=wrong)
    assert [match.on_topic for match in tracker.look_back(probe)] == [False, True]


def test_a_topic_learns_a_name_that_its_example_lacked(sample):
    link = "Captain Made Wirawan of the ferry Tunu Pratama, which sank off Lombok with 53 passengers, was arrested."
    verdict = Story(id="verdict", text="Made Wirawan is jailed for six years.")
    assert "verdict" not in found(track([*sample, verdict], text=FERRY))
    assert "verdict" in found(track([*sample, link, verdict], text=FERRY))


def test_a_chain_of_neighbours_does_not_lead_a_topic_away():
    stories = made_up(3000)
    late = [match for match in track(stories, "s0") if int(match.id[1:]) > 1000]
    assert np.mean([match.on_topic for match in late]) < 0.1
    assert max(match.score for match in late) < 0.9


def test_a_topic_is_found_in_other_languages_and_scripts(sample):
    stories = [
        Story(id="ru", lang="ru", title="Паром «Туну Пратама» затонул у острова Ломбок в Индонезии"),
        Story(id="other ru", lang="ru", title="Парламент Перу утвердил бюджет на следующий год"),
        Story(id="pl", lang="pl", title="Prom Tunu Pratama zatonął u wybrzeży Lomboku"),
        Story(id="other pl", lang="pl", title="Sejm przyjął ustawę o emeryturach"),
    ]
    assert found(track([*sample, *stories], text=FERRY)) & {story.id for story in stories} == {"ru", "pl"}


@pytest.mark.parametrize("spellings", ["Macron Макрон Macrona", "Zelensky Zełenski Зеленського", "Athina Αθήνα"])
def test_spellings_of_a_name_share_a_sound(spellings):
    assert set.intersection(*({*sounds_of(word)} - {""} for word in spellings.split()))
    assert not {*sounds_of(spellings.split()[0])} & {*sounds_of("Lombok")}


def test_an_encoder_adds_what_words_miss_at_any_scale(sample):
    texts = [story.headline for story in sample[:60]] + ["Vessel lost with dozens on board"]
    vectors = np.random.default_rng(0).normal(size=(len(texts) + 1, 200))
    vectors[-2] = vectors[-1] + 0.3 * vectors[-2]
    known = dict(zip([*texts, FERRY], vectors, strict=True))
    for offset in (0, 2):  # cosines around 0, and around 0.8
        matches = track(
            texts, text=FERRY, encoder=lambda batch, offset=offset: [known[text] + offset for text in batch]
        )
        assert max(matches, key=lambda match: match.score) == matches[-1]
        assert matches[-1].why == "similar in meaning"
    assert not track(texts, text=FERRY)[-1].on_topic


def test_a_topic_or_model_refuses_another_encoder():
    encoded = Tracker(encoder=lambda texts: np.ones((len(texts), 4)))
    encoded.topics = Tracker(FERRY).topics
    with pytest.raises(OptionError, match="another encoder"):
        encoded.add(FERRY)
    with pytest.raises(OptionError, match="trained with an encoder"):
        Tracker(model=TrackingModel.shipped(reads_vectors=True))
    with pytest.raises(OptionError, match="tracking=True"):
        Tracker(model=Model.shipped(reads_vectors=False))


def test_fitted_weights_track_another_stream(tmp_path, monkeypatch):
    monkeypatch.setattr("firststory.training.tracker.ROUNDS", (300, 600))
    train(made_up(300), tracking=True, from_scratch=True).save(tmp_path / "weights.npz")
    stories = made_up(200, seed=1)
    wanted = {story.id for story in stories[1:] if story.event == stories[0].event}
    matches = found(track(stories, "s0", model=tmp_path / "weights.npz"))
    assert wanted <= matches
    assert len(matches - wanted) < 5


def test_refined_weights_learn_what_their_user_calls_a_topic():
    def by_hours(stories):
        """Labels of a user who wants nothing after an event's first hours."""
        return [replace(story, event=f"{story.event} {story.time:%d %H}"[:-1]) for story in stories]

    model, unseen = train(by_hours(made_up(600)), tracking=True), by_hours(made_up(400, seed=1))
    examples = [topic.examples[0] for topic in topics(unseen)]
    ours, shipped = (evaluate(unseen, track(unseen, examples, each=True, model=one)).cost for one in (model, None))
    assert ours < shipped


def test_fitting_needs_a_topic():
    with pytest.raises(InputError, match="no event has 3 stories"):
        train([Story(title="Ferry sinks", event=number // 2) for number in range(60)], tracking=True)
