import csv
import subprocess
import sys

import pytest

import firststory
from firststory.store import events

STRAY = "Council votes on a new ring road"
TITLES = [f"Volcano {verb} Catania airport, stranding thousands" for verb in ("shuts", "closes", "halts")]


def merged(monitor, titles):
    """One event of these stories, a day apart."""
    stories = [{"title": title, "source": str(at), "time": f"2026-03-0{at + 1}"} for at, title in enumerate(titles)]
    monitor.ingest(stories)
    ids = {story.event for story in monitor.all_stories()}
    return monitor.corrections.merge(ids, into=max(ids)).event


def titles_of(monitor, event, tmp_path):
    monitor.export("events", tmp_path / "events.csv")
    with (tmp_path / "events.csv").open(encoding="utf-8") as file:
        [row] = csv.DictReader(file)
    view, [card] = monitor.show(event), monitor.views.cards(monitor.events())
    whole, later = (monitor.digest(since=since) for since in ("2026-03-01", "2026-03-04"))
    assert row["title"] in later.to_text()
    shown = [row["title"], view.event.title, view.summary.headline, view.storyline.title, card.event.title]
    return [*shown, whole.top[0].headline, later.grown[0].event.title]


def test_an_event_has_one_title_everywhere_and_a_given_one_stands(monitor, tmp_path):
    event = merged(monitor, [STRAY, *TITLES])
    [title] = set(shown := titles_of(monitor, event, tmp_path))
    assert (title in TITLES, len(shown)) == (True, 7)
    monitor.corrections.rename(event, STRAY)
    assert set(titles_of(monitor, event, tmp_path)) == {STRAY}
    monitor.corrections.rename(event, "")
    assert monitor.event(event).title == title


def test_after_a_merge_the_one_first_report_is_the_earlier_of_the_two(monitor):
    event = merged(monitor, [STRAY, *TITLES])
    assert (monitor.event(event).first_story, monitor.event(event).source) == (1, "0")
    assert sum(story.new for story in monitor.all_stories()) > 1
    assert monitor.views.first_reports(monitor.search()) == {1}
    assert [story.number for story in monitor.views.front_page().first_stories] == [1]


def test_the_monitor_and_cluster_describe_the_same_stories_alike(filled, sample):
    live = {
        tuple(story.id for story in view.timeline): view
        for view in map(filled.show, (e.id for e in filled.all_events()))
    }
    both = [(live[key], one.summary) for one in firststory.cluster(sample).events if (key := tuple(one.ids)) in live]
    assert sum(view.event.stories > 2 for view, _ in both) >= 5
    for view, summary in both:
        assert (view.event.title, filled.story(view.event.first_story).id) == (summary.headline, summary.first_story)
        assert [quote.text for quote in view.summary.sentences] == [quote.text for quote in summary.sentences]


def test_a_card_has_the_start_of_the_events_summary(filled):
    for card in filled.views.cards(filled.events()):
        assert card.summary == filled.show(card.event.id).summary.sentences[:2]
        assert card.outlets[0].number == card.event.first_story


def test_a_pruned_event_is_described_anew_once_it_loses_a_story(filled):
    filled.prune("2026-04-01")
    before = filled.event(1)
    filled.forget(before.title_story)
    assert filled.event(1).title_story in [story.number for story in filled.show(1).timeline]


def test_a_storyline_lists_its_events_in_the_order_asked_for(filled):
    longest = max(filled.storylines(), key=lambda storyline: storyline.events)
    oldest, newest, main = (filled.storyline(longest.id, order=order)[1] for order in ("oldest", "newest", "sources"))
    assert (oldest, main[0].title) == (newest[::-1], longest.title)
    with pytest.raises(firststory.OptionError, match="oldest, newest"):
        filled.storyline(longest.id, order="matches")


def test_opening_a_store_does_not_load_what_describes_events(filled):
    script = "import sys, firststory; firststory.Monitor(sys.argv[1]).status(); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, filled.path], check=True)


def test_a_preview_describes_only_the_events_that_it_shows(filled, monkeypatch):
    described, get = [], events.get
    monkeypatch.setattr(events, "get", lambda db, ids: described.extend(ids) or get(db, ids))
    [hit] = filled.watches.preview(place="Europe", days=30, limit=1)
    assert described == [hit.event.id]
