from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from streams import made_up

import firststory
from firststory.monitor import Monitor
from firststory.monitor.mending import mender, regrouping
from firststory.monitor.queries.event_view import Mended

STORIES = made_up(150)


@pytest.fixture
def restless(monkeypatch):
    """Short rounds that merge and split far more than is right."""
    monkeypatch.setattr(mender, "ROUND", 32)
    monkeypatch.setattr(mender, "KEPT", 48)
    monkeypatch.setattr(regrouping, "SURE", 2)
    monkeypatch.setattr(regrouping, "IN_DOUBT", (-10, -10))
    eager = regrouping.networks().copy()
    eager["output"][:, -1] += 3
    monkeypatch.setattr(regrouping, "networks", lambda: eager)
    monkeypatch.setattr(regrouping, "STAY_BIAS", (-10, -8))


@pytest.fixture
def wanted(monkeypatch):
    """By story number, the event that rounds give it in place of the networks'. 0 opens one."""
    wishes = {}

    def regrouped(window, unused_id, granularity):
        events = window.groups[:, 0]
        moved = [wishes.get(n, event) or unused_id or event for n, event in zip(window.numbers, events, strict=True)]
        return regrouping.with_events(window, np.array(moved)).groups

    monkeypatch.setattr(mender, "regrouped", regrouped)
    return wishes


def grouping(monitor):
    assert monitor.check() == []
    stories = list(monitor.all_stories())
    ids = range(1, max(story.event for story in stories) + 1)
    return [(one.id, one.event, one.storyline) for one in stories], [monitor.event(event).id for event in ids]


def test_batches_restarts_and_posts_change_no_event_id_or_redirect(monitor, tmp_path, restless):
    monitor.ingest(STORIES)
    kinds = {one.kind for event in monitor.all_events() for one in monitor.show(event.id).mended}
    assert kinds == {"merged", "moved in", "moved out"}
    for start in range(0, len(STORIES), 41):
        with Monitor(tmp_path / "parts.db") as other:
            other.ingest(STORIES[start : start + 35])
            for story in STORIES[start + 35 : start + 41]:
                other.post(story)
    assert grouping(Monitor(tmp_path / "parts.db")) == grouping(monitor)


def test_the_decisions_made_on_arrival_stay_on_record(monitor, restless):
    monitor.ingest(STORIES)
    stored, detected = list(monitor.all_stories()), firststory.detect(STORIES)
    assert [(one.new, one.novelty, one.why) for one in stored] == [(one.new, one.novelty, one.why) for one in detected]
    assert any(one.moved for one in stored)


def test_a_run_that_is_killed_before_its_last_round_is_mended_by_the_next(monitor, tmp_path, restless, monkeypatch):
    monitor.ingest(STORIES[:60])
    with monkeypatch.context() as killed:
        killed.setattr(mender.mending, "unmended_lanes", lambda db: [])
        Monitor(tmp_path / "killed.db").ingest(STORIES[:60])
    resumed = Monitor(tmp_path / "killed.db")
    assert grouping(resumed) != grouping(monitor)
    resumed.ingest(STORIES[:60])
    assert grouping(resumed) == grouping(monitor)


def test_corrections_and_given_titles_outlast_later_rounds(monitor, restless):
    monitor.ingest(STORIES[:40])
    largest, second, third, fourth = (one.id for one in monitor.events(order="sources", limit=4))
    fresh = [one for one in monitor.show(largest).timeline if not one.copy_of][-1]
    parted = monitor.corrections.split(fresh.number).event
    monitor.corrections.merge(third, into=second)
    monitor.corrections.rename(fourth, "Mine")
    held = {one.number: one.event for one in monitor.all_stories() if one.event in (largest, parted, second, fourth)}
    monitor.ingest(STORIES)
    assert {number: monitor.story(number).event for number in held} == held
    assert (monitor.event(fourth).title, monitor.check()) == ("Mine", [])


def test_a_forgotten_story_leaves_mending_whole(monitor, restless, caplog):
    monitor.ingest(STORIES[:40])
    monitor.forget(range(25, 41, 2))
    monitor.ingest(STORIES[40:])
    assert (monitor.check(), caplog.text) == ([], "")


def members(store):
    events, storylines = {}, {}
    for story in store.all_stories():
        events.setdefault(story.event, []).append(story.id)
        storylines.setdefault(story.storyline, []).append(story.id)
    return sorted(events.values()), sorted(storylines.values())


@pytest.mark.parametrize("ends", [[62], [70], [150], [50, 70, 100]])
def test_imports_that_are_undone_leave_no_trace(monitor, tmp_path, restless, caplog, ends):
    with Monitor(tmp_path / "clean.db") as clean:
        clean.ingest(STORIES[:42])
        monitor.ingest(STORIES[:42])
        before = grouping(monitor)[0]
        for done in [monitor.ingest(STORIES[start:end]) for start, end in pairwise([42, *ends])]:
            monitor.imports.undo(done.import_id)
        assert grouping(monitor)[0] == before
        for stories in (STORIES[:42], STORIES[:100]):
            clean.ingest(stories)
            monitor.ingest(stories)
            assert (members(monitor), monitor.check(), caplog.text) == (members(clean), [], "")


def test_an_undo_takes_back_the_mending_of_older_stories_at_once_but_no_correction(monitor, restless):
    monitor.ingest(STORIES[:42])
    before = grouping(monitor)[0]
    later = monitor.ingest(STORIES[42:100]).import_id
    moved = {new[1] for old, new in zip(before, grouping(monitor)[0], strict=False) if old[1] != new[1]}
    monitor.corrections.rename(kept := min(moved), "Mine")
    held = {story.id for story in monitor.all_stories() if story.event == kept and story.number <= 42}
    monitor.imports.undo(later)
    after = grouping(monitor)[0]
    assert len(moved) > 1
    assert {id for id, event, _ in after if event == kept} == held
    assert all(old == new for old, new in zip(before, after, strict=True) if kept not in (old[1], new[1]))


def test_a_merge_redirects_and_raises_only_the_alert_that_is_newly_due(monitor, sample, wanted):
    every, confirmed = (monitor.watches.add(source="a.example", sources=count).id for count in (1, 2))
    first, second = (
        replace(story, source=source) for story, source in zip(sample[:2], ("a.example", "b.example"), strict=True)
    )
    assert [alert.watch for alert in monitor.ingest([first], alerts=True).alerts] == [every]
    wanted[2] = wanted[3] = 1
    assert [alert.watch for alert in monitor.ingest([second], alerts=True).alerts] == [confirmed]
    assert (monitor.show(2).event.id, monitor.show(1).mended) == (1, (Mended("merged", 2, 1),))
    assert monitor.story(2).new
    assert monitor.ingest([replace(second, id="late", source="a.example", url="")], alerts=True).alerts == ()
    assert monitor.story("late").event == 1


@pytest.mark.parametrize("alerts", [True, False])
@pytest.mark.parametrize("moved", [(1, 4), (3,)])
def test_an_event_that_turns_out_to_be_its_own_gets_one_alert(monitor, sample, wanted, monkeypatch, moved, alerts):
    monkeypatch.setattr(mender, "ROUND", 5)
    monitor.watches.add(place="Portugal")
    monitor.ingest(sample[:4], alerts=alerts)
    wanted.update(dict.fromkeys(moved, 0))
    assert [alert.story for alert in monitor.ingest(sample[4:5], alerts=alerts).alerts] == [3] * alerts
    parted = monitor.story(moved[0]).event
    assert monitor.show(1).mended == (Mended("moved out", parted, len(moved)),)
    assert monitor.show(parted).mended == (Mended("moved in", 1, len(moved)),)
    wanted.clear()
    reprints = [replace(sample[at], id=f"late{at}", source="late.example", url="") for at in (0, 2)]
    assert monitor.ingest(reprints, alerts=alerts).alerts == ()


def test_a_failing_round_loses_no_story_and_leaves_no_half_move(monitor, restless, monkeypatch, caplog):
    def regroup(*arguments, regroup=mender.mending.regroup, **changes):
        regroup(*arguments, **changes)
        raise ZeroDivisionError("a bug")

    monkeypatch.setattr(mender.mending, "regroup", regroup)
    monitor.post(STORIES[:70])
    assert [one.event for one in monitor.all_stories()] == [one.event for one in firststory.detect(STORIES[:70])]
    assert monitor.check() == []
    assert "not mended: ZeroDivisionError: a bug" in caplog.text


def test_stories_that_are_posted_singly_are_mended_on_request_or_on_closing(monitor, sample, wanted):
    wanted[2] = wanted[3] = 1
    monitor.post(sample[:2])
    monitor.mend()
    assert monitor.event(2).id == 1
    with Monitor(monitor.path) as other:
        other.post(sample[4])
    assert monitor.story(3).event == 1


@pytest.mark.parametrize(("moved", "raised"), [(3, [2, 3]), (2, [2, 3]), (4, [2])])
def test_an_event_that_gains_a_story_from_an_alerted_one_gets_its_own_alert(monitor, sample, wanted, moved, raised):
    monitor.watches.add(source="a.example")
    titles = ["Astronomers spot a bright comet", *[sample[0].title] * 3, "Fire guts a textile mill in Leeds"]
    stories = [{"title": title, "source": f"{source}.example"} for title, source in zip(titles, "baabc", strict=True)]
    stories[2]["text"] = sample[0].text
    monitor.ingest(stories[:4], alerts=True)
    assert ([monitor.story(number).event for number in range(1, 5)], len(monitor.alerts())) == ([1, 2, 2, 2], 1)
    wanted[moved] = 1
    monitor.ingest(stories[4:], alerts=True)
    assert (monitor.story(moved).event, [alert.story for alert in monitor.alerts()][::-1]) == (1, raised)


def from_own_sources(sample, *numbers):
    return [replace(sample[number - 1], source=f"{number}.example") for number in numbers]


def test_a_stray_from_an_event_that_had_its_alert_costs_its_new_event_none(monitor, sample, wanted):
    monitor.watches.add(kind="any", sources=3)
    assert [alert.event for alert in monitor.ingest(from_own_sources(sample, 1, 2, 3, 8), alerts=True).alerts] == [1]
    wanted[4] = 2
    assert [alert.event for alert in monitor.ingest(from_own_sources(sample, 6), alerts=True).alerts] == [2]


def test_each_part_of_an_event_that_is_split_in_three_has_one_alert(monitor, sample, wanted, monkeypatch):
    monkeypatch.setattr(mender, "ROUND", 5)
    monitor.watches.add(place="Portugal")
    monitor.ingest(sample[:4], alerts=True)
    wanted.update({1: 50, 3: 51})
    assert [alert.story for alert in monitor.ingest(sample[4:5], alerts=True).alerts] == [3, 4]


def test_an_event_that_is_shared_out_leads_to_most_of_its_stories(monitor, sample, wanted, monkeypatch):
    monkeypatch.setattr(mender, "ROUND", 5)
    wanted.update({1: 50, 3: 2, 4: 2})
    monitor.ingest(sample[:5])
    assert monitor.event(1).id == 2
    assert (monitor.show(2).mended, monitor.show(50).mended) == ((Mended("merged", 1, 2),), (Mended("moved in", 1, 1),))


def test_a_merge_that_is_taken_back_and_made_again_repeats_no_alert(monitor, sample, wanted):
    monitor.watches.add(kind="any")
    assert len(monitor.ingest(sample[:2], alerts=True).alerts) == 2
    for at, event in enumerate((1, 2, 1)):
        wanted[2] = event
        assert monitor.ingest([replace(sample[0], id=at, source=f"{at}.example", url="")], alerts=True).alerts == ()
        assert monitor.event(2).id == event
