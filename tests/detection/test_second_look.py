import io
import struct
from dataclasses import replace

import pytest
from streams import made_up

import firststory
from firststory import Detector, Story, detect, evaluate
from firststory.detection import encoders
from firststory.detection.cross_encoder import BASE, cross_encoder, passage_of
from firststory.detection.linker import second_look

# Bare headlines, so that the linker is often in doubt. Each ends in its event, for a reader who knows the answers.
STORIES = [
    replace(story, title=" ".join(story.title.split()[1:4]), text="." * (story.event + 1), vector=[1.0])
    for story in made_up(240)
]
OPTIONS = {"encoder": "vectors", "second_look": True}


class Reader:
    def __init__(self):
        self.pairs, self.sureness = [], 8

    def log_odds(self, passage, other):
        self.pairs.append((passage, other))
        return self.sureness if passage.count(".") == other.count(".") else -self.sureness


@pytest.fixture
def reader(monkeypatch):
    monkeypatch.setattr(second_look, "cross_encoder", lambda reader=Reader(): reader)  # noqa: B008
    return second_look.cross_encoder()


def saved(detector):
    detector.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("job", [detect, firststory.cluster])
def test_it_settles_doubts(reader, job):
    rightly = evaluate(STORIES, job(STORIES, **OPTIONS)).b3_f1
    reader.sureness *= -1
    assert rightly > evaluate(STORIES, job(STORIES, **OPTIONS)).b3_f1 + 0.03


def test_it_reads_no_sure_story_and_none_in_another_language(reader):
    title, text = "Tram crash in Lisbon injures 14", "A tram derailed and hit a wall in Lisbon on Monday, Carris said."
    first = Story(title=title, text=text, lang="en", vector=[1.0, 0.0])
    again = replace(first, title=f"{title} passengers", text=f"{text} The brakes failed.")
    detect([first, again, Story(title="Bakery wins prize", lang="en", vector=[0.0, 1.0])], **OPTIONS)
    detect([replace(story, lang="fi") for story in STORIES], **OPTIONS)
    assert reader.pairs == []


def test_batches_and_restarts_change_nothing(reader, monkeypatch):
    monkeypatch.setattr(second_look, "RING", 10)
    detector, decisions = Detector(**OPTIONS), []
    for start in range(0, len(STORIES), 40):
        detector = Detector.load(io.BytesIO(saved(detector)))
        decisions += map(detector.add, STORIES[start : start + 40])
    assert decisions == detect(STORIES, **OPTIONS)
    assert passage_of(STORIES[-1]).encode() in saved(detector)
    assert passage_of(STORIES[0]).encode() not in saved(detector)


def test_a_replay_reads_nothing_and_ends_as_the_first_run_did(reader):
    decisions, detector = detect(STORIES, **OPTIONS), Detector(**OPTIONS)
    reader.pairs.clear()
    detector.replay(STORIES[:150], decisions)
    assert reader.pairs == []
    assert detector.add_many(STORIES[150:]) == decisions[150:]


def test_a_forgotten_story_leaves_no_text(reader):
    detector = Detector(**OPTIONS)
    detector.add(Story(id="a", title="Mill fire in Turku", lang="en", vector=[1.0]))
    assert b"Mill fire" in saved(detector)
    detector.forget("a")
    assert b"Mill fire" not in saved(detector)


def test_nothing_of_a_story_outlasts_the_window(reader):
    detector = Detector(window=2, **OPTIONS)
    detector.add(Story(title="Mill fire in Turku", lang="en", vector=[0.6, 0.8]))
    for title, is_kept in ("Bakery wins prize", True), ("Tram crash in Lisbon", False):
        detector.add(Story(title=title, lang="en", vector=[1.0, 0.0]))
        assert [trace in saved(detector) for trace in (b"Mill fire", struct.pack("f", 0.6))] == [is_kept] * 2


def test_an_interrupt_leaves_the_detector_usable(reader):
    def interrupt(*_):
        raise KeyboardInterrupt

    reader.log_odds = interrupt
    detector = Detector(**OPTIONS)
    with pytest.raises(KeyboardInterrupt):
        detector.decide(detector.analyze(STORIES))
    assert detector.position == len(STORIES)
    assert detector.add(Story(id="last", title="Mill fire in Turku", vector=[1.0])).id == "last"


@pytest.mark.parametrize(("encoder", "reads"), [("minilm", True), ("vectors", False)])
def test_it_comes_with_a_published_encoder(reader, monkeypatch, encoder, reads):
    monkeypatch.setattr(encoders, "_loaded", lambda _: lambda _: [1.0])
    detect(STORIES, encoder=encoder)
    assert bool(reader.pairs) == reads


@pytest.mark.parametrize(
    ("story", "same", "other"),
    [
        (
            "Strong earthquake shakes western Japan",
            "Magnitude 6.2 quake hits western Japan, no tsunami warning",
            "Strong earthquake shakes southern Peru",
        ),
        (
            "Norvik Motors recalls 40,000 cars over faulty brakes",
            "Brake fault forces Norvik Motors to call back thousands of vehicles",
            "Norvik Motors agrees to a takeover by Halden Group",
        ),
    ],
)
def test_the_cross_encoder_tells_one_happening_from_a_shared_name(skip_without, story, same, other):
    skip_without(BASE)
    model = cross_encoder()
    assert model.log_odds(story, same) == model.log_odds(same, story) > 0 > model.log_odds(story, other)
