"""What tracking must do, whatever its weights."""

import io
from dataclasses import replace

import pytest
from streams import made_up

from firststory import InputError, NotFoundError, OptionError, Story, track
from firststory.analysis.analyzer import Analyzer
from firststory.core.batches import batched
from firststory.tracking import Topic, Tracker
from firststory.tracking.run import Run

EXAMPLES = ["s002", "s017", "s024"]


def following(sample, **options):
    tracker = Tracker(**options)
    tracker.follow(sample[1], name="strike")
    tracker.follow(sample[9], negatives=sample[17], name="fire")
    return tracker


def saved(tracker):
    file = io.BytesIO()
    tracker.save(file)
    return file.getvalue()


def test_later_stories_never_change_a_score(sample):
    early = track(sample[:60], EXAMPLES, each=True)
    assert early == track(sample, EXAMPLES, each=True)[: len(early)]


def test_gold_labels_are_not_read(sample):
    assert track([replace(story, event=None, path=()) for story in sample], "s002") == track(sample, "s002")


@pytest.mark.parametrize("size", [1, 7])
def test_batch_size_changes_nothing(sample, size):
    run = Run(Tracker(), EXAMPLES, ["s001", "s032"], "Miners trapped in Zambia", each=True)
    matches = [match for _, found in run.batches(batched(sample, size)) for match in found]
    assert matches == track(sample, EXAMPLES, negatives=["s001", "s032"], text="Miners trapped in Zambia", each=True)


def test_a_topic_scores_the_same_alone_and_among_others(sample):
    together = [match._replace(example=None) for match in track(sample, EXAMPLES, each=True) if match.example == "s017"]
    assert together == track(sample, "s017")


def letters(texts):
    return [[text.count(letter) for letter in "abcdefghiklmnoprstu"] for text in texts]


@pytest.mark.parametrize("encoder", [None, letters])
def test_a_restart_changes_nothing(sample, encoder):
    tracker = following(sample, threshold=0.5, encoder=encoder)
    matches = tracker.add_many(sample[:30])
    matches += Tracker.load(io.BytesIO(saved(tracker)), encoder=encoder).add_many(sample[30:])
    assert matches == following(sample, threshold=0.5, encoder=encoder).add_many(sample)


def test_a_topic_is_restored_from_its_bytes(sample):
    tracker = following(sample)
    matches = tracker.add_many(sample[:30])
    tracker.topics = {name: Topic.from_bytes(topic.to_bytes()) for name, topic in tracker.topics.items()}
    assert matches + tracker.add_many(sample[30:]) == following(sample).add_many(sample)


def test_other_bytes_are_refused():
    with pytest.raises(InputError, match="not a topic"):
        Topic.from_bytes(b"PK nothing of the kind")


def test_ready_evidence_gives_the_same_matches(sample):
    assert following(sample).add_many(sample, Analyzer().evidence(sample)) == following(sample).add_many(sample)
    with pytest.raises(InputError, match="evidence of 3"):
        following(sample).add_many(sample, Analyzer().evidence(sample[:3]))


def test_looking_back_finds_earlier_stories_and_changes_nothing(sample):
    tracker = Tracker()
    tracker.add_many(sample[:62])
    tracker.follow(sample[62], name="mine")
    before = saved(tracker)
    assert {match.id for match in tracker.look_back(sample[:62], name="mine") if match.score > 0.5} == {"s029", "s043"}
    assert saved(tracker) == before


def test_state_stops_growing(monkeypatch):
    stories = [replace(story, title=f"Ferry sinks off Lombok. {story.title}") for story in made_up(1500)]
    monkeypatch.setattr("firststory.tracking.topic.SURE", 0.0)  # learn from every story
    tracker = Tracker(stories[0])
    tracker.add_many(stories[:500])
    size = len(saved(tracker))
    tracker.add_many(stories[500:])
    assert len(saved(tracker)) < size + 100
    assert len(tracker.topics[None].to_bytes()) < 50_000


def test_a_common_word_stays_common_past_the_range_of_a_counter():
    tracker = Tracker()
    tracker.add_many([Story(title="Markets close", lang="en")] * (2**16 + 1))
    tracker.follow("Markets fall as ferry sinks off Lombok")
    usual, rare = tracker.add_many(["Markets close", "Ferry sinks off Lombok"])
    assert usual.score < 0.5 < rare.score


def test_records_start_after_the_last_example(sample):
    assert [match.id for match in track(sample, ["s006", "s002"])] == [story.id for story in sample[6:]]
    assert len(track(sample, text="Dockers strike in Mombasa")) == len(sample)


def test_a_typed_id_finds_a_number_or_a_position():
    titles = ["Ferry sinks off Lombok", "Peru passes budget", "Lombok ferry sinks, 12 missing"]
    numbered = track([{"id": 70 + at, "title": title} for at, title in enumerate(titles)], "70", each=True)
    assert [(match.id, match.example, match.on_topic) for match in numbered] == [(71, 70, False), (72, 70, True)]
    assert [match.id for match in track(titles, 1)] == [2, 3]


def test_an_empty_story_is_off_topic():
    assert Tracker("Ferry sinks off Lombok").add(Story(id="empty")).to_dicts() == [
        {"id": "empty", "score": 0, "on_topic": False}
    ]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"examples": "s999"}, NotFoundError, "s999"),
        ({"examples": "s002", "negatives": "s999"}, NotFoundError, "s999"),
        ({}, OptionError, "nothing to track"),
        ({"examples": "s002", "negatives": "s002"}, OptionError, "both"),
        ({"text": "?!"}, InputError, "no words"),
        ({"examples": "s002", "threshold": 2}, OptionError, "threshold"),
    ],
)
def test_mistakes_are_named(sample, options, error, message):
    with pytest.raises(error, match=message):
        track(sample, **options)


def test_an_unknown_topic_is_named():
    with pytest.raises(NotFoundError, match="ferry"):
        Tracker().unfollow("ferry")
    with pytest.raises(OptionError, match="needs an example"):
        Tracker().follow(negatives="Peru passes budget")
