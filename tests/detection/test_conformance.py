"""What every detection method must do."""

import io
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from streams import made_up

from firststory import Detector, InputError, NotFoundError, OptionError, Story, detect
from firststory.detection import memory, weights
from firststory.detection.method import METHODS

pytestmark = pytest.mark.parametrize("method", METHODS)

FERRY = Story(
    id="ferry",
    title="Ferry sinks off Lombok with 53 aboard",
    text="The ferry Tunu Pratama sank off Lombok, Indonesia, on Wednesday with 53 passengers, said Made Wirawan.",
    time=datetime(2026, 3, 5, 8, tzinfo=UTC),
    source="one.example",
    lang="en",
)
RESCUE = replace(
    FERRY,
    id="rescue",
    title="Lombok ferry sinks: 53 aboard, search under way",
    text="Rescuers off Lombok, Indonesia, sought 53 passengers after the ferry Tunu Pratama sank on Wednesday, "
    "Made Wirawan said.",
    source="two.example",
)
BUDGET = replace(
    FERRY, id="budget", title="Peru passes budget", text="Congress in Lima approved higher school spending."
)


def restarted(detector):
    saved = io.BytesIO()
    detector.save(saved)
    return Detector.load(io.BytesIO(saved.getvalue()))


def test_a_first_story_is_new_and_its_follow_up_is_not(method):
    ferry, budget, rescue = detect([FERRY, BUDGET, RESCUE], method)
    assert (ferry.new, budget.new, rescue.new) == (True, True, False)
    assert rescue.event == ferry.event != budget.event
    assert rescue.novelty < min(ferry.novelty, budget.novelty)
    assert "Pratama" in rescue.why


def test_later_stories_never_change_a_decision(method, sample):
    assert detect(sample[:60], method) == detect(sample, method)[:60]


def test_gold_labels_are_not_read(method, sample):
    assert detect([replace(story, event=None, path=()) for story in sample], method) == detect(sample, method)


@pytest.mark.parametrize("size", [1, 7])
def test_batch_size_changes_nothing(method, sample, size):
    stories = [*sample, Story(title="Turun satama suljettiin", lang="fi"), Story(), *made_up(150)]
    detector = Detector(method, window=40)
    parts = (detector.add_many(stories[start : start + size]) for start in range(0, len(stories), size))
    assert [decision for part in parts for decision in part] == detect(stories, method, window=40)


def test_a_restart_changes_nothing(method, sample):
    stories = sample + made_up(300)
    detector, decisions = Detector(method, window=90), []
    for start in range(0, len(stories), 50):
        detector = restarted(detector)
        decisions += detector.add_many(stories[start : start + 50])
    assert decisions == detect(stories, method, window=90)


def test_when_expired_things_are_dropped_changes_nothing(method, monkeypatch):
    stories = made_up(900)
    expected = detect(stories, method, window=60)
    for name in ("_LEAST_TERMS", "_LEAST_SURPLUS", "_LEAST_POSTINGS"):
        monkeypatch.setattr(memory, name, 1)
    detector = Detector(method, window=60)
    assert [detector.add(story) for story in stories] == expected


def test_memory_follows_the_window_and_not_the_stream(method):
    detector, sizes = Detector(method, window=50), []
    for era in range(3):
        detector.add_many(made_up(100, seed=era))
        filler = (Story(id=n, lang="en") for n in range(weights.COUNT_LIFETIME))
        detector.add_many(filler)
        detector.save(saved := io.BytesIO())
        sizes.append(len(saved.getvalue()))
    # Only a cache of fixed size may still be filling. The hundred stories' words alone would add 40 kB an era.
    assert sizes[2] - sizes[0] < 30_000


def test_a_story_outside_the_window_is_not_matched(method):
    between = [Story(title=f"Filler {word}", lang="en") for word in ("alpha", "beta", "gamma")]
    assert detect([FERRY, *between, RESCUE], method, window=3)[-1].new
    assert not detect([FERRY, *between, RESCUE], method, window=30)[-1].new


def test_a_replay_leaves_the_detector_as_the_stories_did(method, sample):
    decisions, detector = detect(sample, method), Detector(method)
    detector.replay(sample[:70], decisions[:70])
    assert detector.add_many(sample[70:]) == decisions[70:]


def test_a_replay_keeps_decisions_that_the_method_would_not_make(method):
    detector = Detector(method)
    detector.replay([FERRY], [replace(detect([FERRY], method)[0], event=70, storyline=12)])
    rescue, budget = detector.add_many([RESCUE, BUDGET])
    assert (rescue.event, rescue.storyline, budget.event) == (70, 12, 71)


def test_later_stories_follow_a_reassigned_one(method):
    detector = Detector(method)
    ferry, _ = detector.add_many([FERRY, BUDGET])
    moved_to = detector.reassign("ferry")
    assert moved_to != ferry.event
    assert restarted(detector).add(RESCUE).event == detector.add(RESCUE).event == moved_to


def test_stories_can_be_moved_into_an_existing_event(method):
    detector = Detector(method)
    ferry, budget = detector.add_many([FERRY, BUDGET])
    detector.reassign(["budget"], ferry.event)
    assert detector.add(replace(BUDGET, id="again", source="two.example")).event != budget.event


def test_a_forgotten_story_is_not_matched_and_not_saved(method):
    detector = Detector(method)
    ferry, _ = detector.add_many([FERRY, BUDGET])
    detector.forget("ferry")
    detector.save(saved := io.BytesIO())
    assert b"ferry" not in saved.getvalue()
    assert "ferry" not in detector
    rescue = detector.add(RESCUE)
    assert rescue.new
    assert rescue.event != ferry.event
    with pytest.raises(NotFoundError, match="'ferry'"):
        detector.forget("ferry")


def test_a_copy_stands_in_for_its_forgotten_original(method):
    detector = Detector(method)
    ferry, _ = detector.add_many([FERRY, replace(FERRY, id="copy", source="three.example")])
    detector.forget("ferry")
    assert detector.add(RESCUE).event == ferry.event


def test_two_hundred_identical_stories_are_one_event_with_one_flag(method):
    decisions = detect([replace(FERRY, id=n, source=f"{n}.example") for n in range(200)], method)
    assert {decision.event for decision in decisions} == {1}
    assert [decision.new for decision in decisions] == [True] + [False] * 199
    assert all(decision.copy_of is not None for decision in decisions[1:])


@pytest.mark.parametrize(
    "change",
    [
        {"text": RESCUE.text},
        {"id": "new-guid", "title": "Ferry sinks off Lombok with 54 aboard"},
        {"id": "other", "source": "feed.example", "url": "http://www.one.example/ferry/?utm_source=x"},
    ],
)
def test_a_revision_keeps_its_event(method, change):
    ferry = replace(FERRY, url="https://one.example/ferry")
    first, _, revision = detect([ferry, BUDGET, replace(ferry, **change)], method)
    assert (revision.revision_of, revision.event, revision.new) == ("ferry", first.event, False)


@pytest.mark.parametrize("shared_field", [{"id": 1}, {"url": "https://one.example/"}])
def test_unrelated_stories_that_share_an_id_or_link_are_not_revisions(method, shared_field):
    _, budget = detect([replace(FERRY, **shared_field), replace(BUDGET, **shared_field)], method)
    assert budget.new
    assert budget.revision_of is None


@pytest.mark.parametrize("year", [1970, 2099])
@pytest.mark.parametrize("misdated_at", [0, 3])
def test_one_misdated_story_expires_nothing(method, year, misdated_at):
    stories = [*made_up(2), FERRY, *made_up(2, seed=1), RESCUE]
    stories = [replace(story, time=FERRY.time, id=n) for n, story in enumerate(stories)]
    stories.insert(misdated_at, replace(BUDGET, time=datetime(year, 1, 1, tzinfo=UTC)))
    assert not detect(stories, method)[-1].new


def test_ids_come_back_as_given_and_absent_ones_count_from_one(method):
    stories = [Story(id="007"), Story(id=2**70), Story(id=0), Story()]
    assert [decision.id for decision in detect(stories, method)] == ["007", 2**70, 0, 4]


def test_no_stories_give_no_decisions(method):
    assert detect([], method) == []


@pytest.mark.parametrize(
    ("first", "second", "other"),
    [
        ("東京で強い地震が発生、新幹線が停止", "東京の強い地震で新幹線が停止した", "大阪の市長選挙が始まる"),
        ("В порту Мурманска загорелся траулер", "Траулер загорелся в порту Мурманска", "Курс рубля вырос"),
        ("Pa\xadper mill in Jämsä catches fire", "PAPER MILL IN JA\u0308MSA\u0308 CATCHES FIRE", "Peru passes budget"),
    ],
)
def test_any_script_and_any_unicode_form_is_read(method, first, second, other):
    assert [decision.new for decision in detect([first, other, second], method)] == [True, True, False]


@given(st.lists(st.builds(Story, title=st.text(st.characters(), max_size=20), text=st.text(max_size=60)), max_size=5))
def test_any_text_gets_a_decision(method, stories):
    decisions = detect(stories, method, window=10)
    assert len(decisions) == len(stories)
    assert all(0 <= decision.novelty <= 1 for decision in decisions)


def test_a_bad_option_is_named(method):
    with pytest.raises(OptionError, match='no option "widow"'):
        Detector(method, widow=5)
    with pytest.raises(OptionError, match="window is 0"):
        Detector(method, window=0)


def test_a_damaged_save_is_refused(method, tmp_path):
    detector, path = Detector(method), tmp_path / "detector"
    detector.add(FERRY)
    detector.save(path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        Detector.load(path)
