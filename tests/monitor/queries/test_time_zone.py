import json
from datetime import date, datetime, timedelta

import pytest

from firststory.core.errors import OptionError
from firststory.store import journal
from firststory.web import charts


def dated(monitor, *times):
    monitor.ingest([{"id": time, "title": f"Notice {at}", "time": time} for at, time in enumerate(times)])


def test_every_record_gives_its_times_in_the_zone(filled, server, tmp_path):
    filled.feeds.add(server.url("/missing"))
    filled.poll()
    filled.watches.add(text="zeppelin")
    filled.post({"title": "Zeppelin lands in Porto"})
    filled.corrections.rename(1, "Storm")
    before = filled.story(1).time
    filled.set_time_zone("asia/kolkata")
    assert (filled.time_zone, filled.story(1).time) == ("Asia/Kolkata", before)

    filled.export("events", tmp_path / "events.csv")
    lists = filled.events(), filled.search(), filled.storylines(), filled.alerts(), filled.feeds.all()
    lists += filled.watches.all(), filled.corrections.all(), [filled.show(1)], [filled.status()], [filled.digest()]
    for text in [(tmp_path / "events.csv").read_text(), *(json.dumps(one.to_dict()) for one, *_ in lists)]:
        assert "+05:30" in text
        assert 'Z"' not in text
    assert filled.digest().period.endswith(" IST")


@pytest.mark.parametrize("day", ["2025-10-26", date(2025, 10, 26), "yesterday"])
def test_a_day_is_the_zones_own_even_with_25_hours(monitor, clock, day):
    times = "2025-10-25T20:59Z", "2025-10-25T21:00Z", "2025-10-26T21:59Z", "2025-10-26T22:00Z"
    clock.now = datetime.fromisoformat(times[-1]).timestamp() + 60
    dated(monitor, *times)
    monitor.set_time_zone("Europe/Helsinki")
    assert [story.id for story in monitor.all_stories(since=day, until=day)] == list(times[1:3])


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "America/Santiago", "Pacific/Auckland"])
@pytest.mark.parametrize("zone_first", [False, True])
def test_a_story_with_only_a_day_is_on_that_day(monitor, zone, zone_first):
    day = date(2025, 9, 7)  # in Santiago it has no midnight
    monitor.set_time_zone(zone if zone_first else "Asia/Tokyo")
    watch = monitor.watches.add(text="notice")
    dated(monitor, "2025-09-06", "2025-09-07", "2025-09-08")
    monitor.set_time_zone(zone)
    [story] = monitor.search(since=day, until=day)
    assert (story.id, story.time.date(), story.claimed) == ("2025-09-07", day, story.time)
    for filters in ({"text": "notice"}, {"watch": watch.id}):
        assert monitor.search(since=day, until=day, **filters) == [story]
    assert (monitor.digest(since=day, until=day).stories, len(monitor.search(watch=watch.id))) == (1, 3)
    assert (monitor.event(monitor.story(1).event).first.day, monitor.check()) == (6, [])
    monitor.set_time_zone("UTC")
    assert monitor.story(2).time.isoformat() == "2025-09-07T00:00:00+00:00"


def test_the_detector_reads_a_day_alike_in_every_zone(monitor):
    monitor.set_time_zone("Asia/Tokyo")
    monitor.post({"title": "Mill burned down yesterday", "time": "2026-03-08"})
    [replayed] = journal.stories_after(monitor._db, 0, 0, 1).stories
    assert replayed.time.isoformat() == "2026-03-08T00:00:00+00:00"


def test_a_real_time_at_midnight_utc_stays(monitor, clock):
    monitor.set_time_zone("America/New_York")
    dated(monitor, "2026-03-01T19:00-05:00")
    clock.now = datetime.fromisoformat("2026-03-02T00:10Z").timestamp()
    monitor.post({"title": "Zeppelin lands in Porto", "time": "2026-03-02T00:00Z"})
    assert [story.time.isoformat() for story in monitor.search()] == ["2026-03-01T19:00:00-05:00"] * 2


def test_a_typed_time_is_local_unless_it_has_an_offset(monitor):
    dated(monitor, "2026-03-09T05:00Z", "2026-03-09T07:00Z")
    monitor.set_time_zone("Europe/Helsinki")
    typed = "2026-03-09T06:00", "9 March 2026 06:00", datetime(2026, 3, 9, 6), "2026-03-09T06:00Z"
    assert [len(monitor.search(since=since)) for since in typed] == [2, 2, 2, 1]


def test_times_in_the_repeated_hour_keep_their_order(monitor):
    dated(monitor, "2025-10-26T00:50Z", "2025-10-26T01:10Z")
    monitor.set_time_zone("Europe/Helsinki")
    assert monitor.story(2).time - monitor.story(1).time == timedelta(minutes=20)


def test_a_histogram_starts_at_the_zones_midnight_and_labels_its_days(monitor):
    dated(monitor, "2025-10-01T12:00Z", "2025-11-20T12:00Z")
    monitor.set_time_zone("Europe/Helsinki")
    histogram = monitor.views.histogram(since="2025-01-01")
    assert (histogram.start.isoformat(), sum(histogram.counts)) == ("2025-10-01T00:00:00+03:00", 2)
    assert {label[-3:] for _, label in charts.ticks(charts.bars(histogram))} == {"Oct", "Nov"}


@pytest.mark.parametrize(("typed", "advice"), [("New York", "America/New_York"), ("../passwd", "UTC"), ("", "UTC")])
def test_an_unknown_zone_is_refused(monitor, typed, advice):
    with pytest.raises(OptionError, match=advice):
        monitor.set_time_zone(typed)
    assert monitor.time_zone == "UTC"
