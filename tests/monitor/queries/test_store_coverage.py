from contextlib import closing
from dataclasses import replace

import pytest
from servers import Server, item, rss

import firststory
from firststory.monitor import Monitor
from firststory.monitor.temporary import TemporaryStore
from firststory.results.events import Events
from firststory.store.events import choice_cache


@pytest.fixture(scope="module")
def stored(tmp_path_factory, sample):
    with Monitor(tmp_path_factory.mktemp("coverage") / "news.db") as monitor:
        monitor.ingest(sample)
        yield monitor


def grouped_as(monitor, stories):
    """The library's result, but with the store's events, which mending has changed since the stories arrived."""
    pairs = zip(firststory.detect(stories), monitor.all_stories(), strict=True)
    records = [replace(decision, event=kept.event, storyline=kept.storyline) for decision, kept in pairs]
    return Events(records, firststory.read(stories), lambda *given: TemporaryStore(*given).matching)


def test_the_store_gives_what_the_same_stories_give_in_a_file(stored, sample):
    result = grouped_as(stored, sample)
    assert stored.coverage() == result.coverage()
    assert stored.coverage().follows() == result.coverage().follows()
    assert [replace(one, story=f"s{one.story:03}") for one in stored.spread(storyline=1)] == result.spread(storyline=1)
    asked = {
        "storylines": 1,
        "names": "Mwakesi",
        "places": ["Kenya", "Mombasa", "EU"],
        "sources": "WWW.ledgerline.example",
    }
    counts = [[(one.period, one.key, one.stories, one.total) for one in x.attention(**asked)] for x in (stored, result)]
    assert counts[0] == counts[1]
    assert len({key for _, key, stories, _ in counts[0] if stories}) == 6


def test_a_name_and_its_host_are_one_source_in_the_store_and_in_a_file(monitor, sample):
    names = {0: "BBC News - World", 2: "post.example", 3: "bbc.co.uk"}
    rows = [sample[at].to_dict() | {"source": name} for at, name in names.items()]
    monitor.ingest(rows)
    for news in (monitor, firststory.detect(rows)):
        assert {one.source: one.stories for one in news.coverage()} == {"bbc.co.uk": 2, "post.example": 1}
        assert sum(one.stories for one in news.attention(sources="BBC")) == 2


def test_a_filter_makes_no_late_story_first_and_no_event_exclusive(stored):
    [alone] = stored.coverage(source="meridianpost.example")
    assert alone in stored.coverage()
    late = stored.coverage(since="2026-03-09T08:00Z", until="2026-03-09T08:30Z")
    assert [(one.source, one.shared, one.firsts, one.lag) for one in late] == [("meridianpost.example", 1, 0, 95)]


def test_the_store_and_a_file_agree_on_who_was_first_and_who_ignored_an_event(monitor, shared_rows):
    rows = shared_rows("daily/world-a-train")[:700]
    monitor.ingest(rows)
    result, largest = grouped_as(monitor, rows), monitor.events(order="sources", limit=15)
    ignored = [monitor.spread(event.id).ignored_by for event in largest]
    assert any(ignored)
    assert ignored == [result.spread(event.id).ignored_by for event in largest]
    spreads = {event: monitor.spread(event.id) for event in monitor.events(order="sources", limit=40)}
    assert any(one.rank is None for spread in spreads.values() for one in spread)
    for event, spread in spreads.items():
        assert event.first_story in [one.story for one in spread if one.rank == 1]
        assert [(one.source, one.rank) for one in spread] == [(one.source, one.rank) for one in result.spread(event.id)]


@pytest.mark.parametrize("time", ["2026-03-09", None])
def test_a_day_or_no_date_wins_nothing_in_any_zone(monitor, sample, time):
    monitor.set_time_zone("Europe/Helsinki")
    monitor.ingest([sample[0], sample[2].to_dict() | {"time": time}])
    assert [(one.first, one.lag) for one in monitor.spread(1)] == [(None, None)] * 2


def test_a_feed_whose_stories_another_also_carries_adds_nothing(monitor, sample):
    storm, strike, gale = (item(one.title, one.text, link=one.url, minute=at) for at, one in enumerate(sample[:3]))
    with closing(Server()) as server:
        for path, items in {"/all": (storm, strike), "/top": (storm,), "/late": (gale,)}.items():
            monitor.feeds.add(server.serve(path, rss(*items)))
        monitor.poll()
    assert {one.source: (one.events, one.adds_nothing) for one in monitor.coverage(by="feed")} == {
        "News (feed 1)": (2, False),
        "News (feed 2)": (1, True),
        "News (feed 3)": (1, True),
    }


def test_the_next_program_chooses_first_reports_only_for_events_that_changed(monitor, sample, monkeypatch):
    def in_a_new_program():
        monkeypatch.setattr(choice_cache, "_in_memory", {})
        made.clear()
        return monitor.coverage(), len(made)

    made, choose, file = [], choice_cache._choose, monitor.path.with_name(f"{monitor.path.name}-choices")
    monkeypatch.setattr(choice_cache, "_choose", lambda leads: made.append(leads) or choose(leads))
    monkeypatch.setattr(choice_cache, "MANY", 2)
    monitor.ingest(sample)
    coverage, count = in_a_new_program()
    assert count > 5
    assert in_a_new_program() == (coverage, 0)
    file.write_bytes(file.read_bytes()[:-9])
    assert in_a_new_program() == (coverage, count)
    monitor.forget(monitor.events(limit=1)[0].first_story)
    changed, again = in_a_new_program()
    file.unlink()
    file.mkdir()  # it can be neither read nor written
    assert (again, in_a_new_program()) == (1, (changed, count))
