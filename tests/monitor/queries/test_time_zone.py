import json
from datetime import date, datetime, timedelta

import pytest

from firststory.core.errors import OptionError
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
