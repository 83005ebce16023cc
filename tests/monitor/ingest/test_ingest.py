import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from streams import made_up

import firststory
from firststory import Story
from firststory.core.errors import InputError, OptionError
from firststory.monitor import Monitor
from firststory.monitor.ingest import detectors, writer
from firststory.monitor.ingest.detectors import StoreDetector

FIRE = {
    "id": "mill-fire",
    "source": "post.example",
    "title": "Two hurt in Leeds mill fire",
    "text": "Fire tore through a mill in Leeds on Monday.",
    "time": "2026-03-09T08:00Z",
}


def decisions(stories):
    return [
        (story.id, story.event, story.storyline, story.new, round(story.novelty, 6), story.why) for story in stories
    ]


def stream(size, seed=0, years_ago=1):
    back = timedelta(days=365 * years_ago)
    return [replace(story, id=f"{seed}-{story.id}", time=story.time - back) for story in made_up(size, seed)]


def test_the_store_holds_the_decisions_of_detect(filled, sample):
    assert decisions(filled.all_stories()) == decisions(firststory.detect(sample))
    assert filled.check() == []


def test_ingesting_again_changes_nothing(filled, sample):
    before = list(filled.all_stories())
    again = filled.ingest(sample)
    assert (again.stored, again.revised, again.repeated) == (0, 0, len(sample))
    assert list(filled.all_stories()) == before


@pytest.mark.parametrize("snapshot", ["none", "sound", "damaged", "foreign"])
def test_restarts_change_no_decision(tmp_path, monkeypatch, snapshot):
    monkeypatch.setattr(writer.Writer.save, "__defaults__", (10**9 if snapshot == "none" else 1,))
    stories, path = stream(300), tmp_path / "news.db"
    Monitor(path).ingest(stories[:150])
    saved = tmp_path / "news.db-detector"
    assert saved.exists() == (snapshot != "none")
    if snapshot == "damaged":
        saved.write_bytes(saved.read_bytes()[:-2000])
    if snapshot == "foreign":
        Monitor(tmp_path / "other.db").ingest(stream(150, seed=1))
        (tmp_path / "other.db-detector").replace(saved)
    if snapshot == "sound":
        monkeypatch.setattr(detectors.StoreDetector, "_start", None)
    Monitor(path).ingest(stories)
    assert decisions(Monitor(path).all_stories()) == decisions(firststory.detect(stories))


def test_two_monitors_on_one_store_act_as_one(tmp_path):
    stories, monitors = stream(120), [Monitor(tmp_path / "news.db") for _ in range(2)]
    for turn in range(12):
        monitors[turn % 2].ingest(stories[10 * turn : 10 * turn + 10])
    assert decisions(monitors[0].all_stories()) == decisions(firststory.detect(stories))


def test_threads_post_and_read_at_once(monitor):
    stories, receipts, seen = stream(120), [], []

    def work(share):
        for story in share:
            receipts.extend(monitor.post(story))
            seen.append(len(monitor.events()))

    threads = [threading.Thread(target=work, args=[stories[start::4]]) for start in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert {(r.id, r.event) for r in receipts} == {(s.id, s.event) for s in monitor.all_stories()}
    assert len(receipts) == 120
    assert min(seen) >= 1
    assert monitor.check() == []


def test_a_failed_commit_leaves_no_trace_in_the_detector(monitor, monkeypatch):
    stories = stream(60)
    monitor.ingest(stories[:20])
    with monkeypatch.context() as patched, pytest.raises(TypeError):
        patched.setattr(writer.ingest, "add_keys", None)
        monitor.ingest(stories)
    monitor.ingest(stories)
    assert decisions(monitor.all_stories()) == decisions(firststory.detect(stories))


def test_a_backfill_is_silent_and_leaves_live_events_alone(monitor):
    live = stream(200)
    archive = [replace(s, id=f"old-{s.id}", time=s.time.replace(year=2015)) for s in live]
    monitor.ingest(live[:100])
    monitor.watches.add(place="Lisbon")
    result = monitor.ingest(archive, alerts=True)
    assert (result.backfilled, result.alerts) == (200, ())
    monitor.ingest(live)

    def grouping(stories):
        firsts = {}
        return [(firsts.setdefault(story.event, at), story.new, story.why) for at, story in enumerate(stories)]

    old, new = ([s for s in monitor.all_stories() if s.backfill == backfill] for backfill in (True, False))
    assert grouping(new) == grouping(firststory.detect(live))
    assert grouping(old) == grouping(firststory.detect(archive))
    assert not {story.event for story in old} & {story.event for story in new}
    assert monitor.search(place="Lisbon")[0].time.year == 2025


@pytest.mark.parametrize("year", [2099, 1970])
def test_an_absurd_date_is_kept_but_not_trusted(monitor, year):
    claimed = datetime(year, 1, 1, tzinfo=UTC)
    follow_up = FIRE | {"source": "herald.example", "title": "Leeds mill fire injures two"}
    monitor.ingest([FIRE, follow_up | {"time": claimed}, follow_up | {"source": "sun.example"}])
    first, odd, last = monitor.all_stories()
    assert (odd.claimed, odd.time) == (claimed, first.time)
    assert first.event == odd.event == last.event


def test_a_revision_keeps_its_decision_and_its_earlier_wording(monitor):
    [first] = monitor.post(FIRE)
    [second] = monitor.post(FIRE | {"title": "Owner arrested in Bradford"})
    assert replace(second, outcome="stored") == first
    assert [revision.title for revision in monitor.revisions(first.number)] == [FIRE["title"]]
    assert (len(monitor.search(text="arrested", place="Bradford")), len(monitor.search(text="hurt"))) == (1, 0)
    assert monitor.post(FIRE)[0].outcome == "repeated"
    assert monitor.check() == []


def test_files_that_each_count_from_one_lose_nothing(monitor):
    monitor.ingest([FIRE | {"id": 1}])
    monitor.ingest([FIRE | {"id": 1, "title": "Comet seen", "text": "It is bright.", "time": "2026-03-10"}])
    assert [story.id for story in monitor.all_stories()] == [1, 1]


def test_stories_without_ids_are_known_by_link_or_content(monitor):
    linked = {"title": "Comet seen over Chile", "url": "https://sky.example/comet"}
    monitor.ingest([linked, "Ferry sinks off Lombok", "Ferry sinks off Lombok"])
    result = monitor.ingest([linked | {"url": linked["url"] + "?utm_source=x"}, "Ferry sinks off Lombok"])
    assert (result.repeated, [story.id for story in monitor.all_stories()]) == (2, [1, 2])


def test_odd_stories_are_kept_as_they_are(monitor):
    odd = [
        Story(id=2**70, text="🔥"),
        Story(id=1.5, title="a\0b", text="\ud83d"),
        Story(id="7", title="x", url="javascript:x"),
    ]
    monitor.ingest(
        [*odd, Story(id=7, title="Last", time=datetime.max), Story(id=8, title="First", time=datetime(2, 1, 1))]
    )
    stored = list(monitor.all_stories())
    assert [story.id for story in stored] == [2**70, 1.5, "7", 7, 8]
    assert stored[2].url == ""
    assert monitor.check() == []


def test_one_broken_story_refuses_a_whole_post(monitor):
    with pytest.raises(InputError):
        monitor.post([FIRE, FIRE | {"id": "other", "time": "soon"}])
    assert monitor.cursor() == 0


def test_new_options_rebuild_the_detector_and_past_decisions_stand(monitor):
    stories = stream(100)
    monitor.ingest(stories[:50])
    before = decisions(monitor.all_stories())
    monitor._writer.save(1)

    def stories_in_snapshot():
        return StoreDetector(monitor._db, 0, monitor._writer._current_analyzer())._position.story

    assert stories_in_snapshot() == 50
    Monitor(monitor.path).configure(granularity=10)
    assert stories_in_snapshot() == 0
    finer = monitor.ingest(stories).first_stories
    assert decisions(monitor.all_stories())[:50] == before
    assert finer > sum(decision.new for decision in firststory.detect(stories)[50:])
    with pytest.raises(OptionError):
        monitor.configure(colour="red")
    assert monitor.configure() == {"granularity": 10}
