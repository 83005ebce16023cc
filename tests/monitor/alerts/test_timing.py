"""Bundles, quiet hours and breaking events. The clock starts at noon UTC."""

from datetime import timedelta

import pytest
from servers import MORNING

from firststory.monitor.alerts import outbox, timing
from firststory.monitor.alerts.watch_rules import Rule
from firststory.store.records import moment

HOUR = 3600


def post(monitor, *words):
    monitor.post(
        [{"title": f"{word}gate", "source": "a.example", "url": f"https://a.example/{word}"} for word in words]
    )


def titles(server):
    return [message["title"] for message in server.messages]


def test_a_busy_hour_is_one_message(monitor, server, clock):
    monitor.watches.add(source="a.example", notify=server.notify, bundle="hourly", label="Busy")
    monitor.watches.add(text="bbgate", notify=server.notify)
    clock.now += 600
    words = [first + second for first in "bcdfg" for second in "bcdfghjk"]
    post(monitor, *words)
    assert (monitor.deliver(), titles(server)) == (1, ["bbgate"])
    assert monitor.alerts()[0].delivery == "Waiting to be sent"
    clock.now += HOUR
    post(monitor, "later")
    assert (monitor.deliver(), monitor.deliver(), titles(server)[1:]) == (1, 0, ["Busy: 40 alerts"])
    assert all(f"{word}gate\nhttps://a.example/{word}\n" in server.messages[1]["message"] for word in words)
    clock.now += HOUR
    assert (monitor.deliver(), titles(server)[2:]) == (1, ["latergate"])


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({"bundle": "daily"}, "10 07:00"),
        ({"bundle": "daily", "at": "18", "quiet": "22-7"}, "09 18:00"),
        ({"bundle": "daily", "at": "23:00", "quiet": "22-7"}, "10 07:00"),
        ({"bundle": "hourly"}, "09 18:00"),
        ({"bundle": "hourly", "quiet": "18:00 to 6.30"}, "10 06:30"),
        ({"quiet": "17:00–24:00"}, "10 00:00"),
        ({"quiet": "22:00-07:00", "bundle": "daily", "at": "17:30"}, "10 17:30"),
    ],
)
def test_alerts_wait_for_their_time_in_the_stores_zone(monitor, server, clock, settings, sent):
    monitor.set_time_zone("Asia/Kolkata")  # where it is 17:30
    monitor.watches.add(source="a.example", notify=server.notify, **settings)
    clock.now += 60
    post(monitor, "bb", "cc")
    clock.now -= 60
    for _ in range(60):
        clock.now += HOUR / 2
        if monitor.deliver():
            break
    assert f"{moment(clock.now) + timedelta(hours=5.5):%d %H:%M}" == sent
    assert titles(server) == ["News from a.example: 2 alerts"]


def test_after_quiet_hours_alerts_come_at_once_again(monitor, server, clock):
    monitor.watches.add(source="a.example", notify=server.notify, quiet="22:00-07:00")
    post(monitor, "bb", "cc")
    assert (monitor.deliver(), titles(server)) == (2, ["bbgate", "ccgate"])


def test_a_clock_that_is_put_back_holds_no_alert_for_long():
    [(since, until)] = timing.held({1: Rule(label="", bundle="hourly")}, 10.5 * HOUR, MORNING.tzinfo).values()
    assert 10 * HOUR == since < 10.5 * HOUR < until < 11 * HOUR


@pytest.mark.parametrize(("status", "tries", "rejected"), [(503, 5, 0), (400, 3, 12)])
def test_a_bundle_that_fails_is_tried_again_as_one(monitor, server, clock, status, tries, rejected):
    server.status_for = lambda message: status
    monitor.watches.add(source="a.example", notify=server.notify, bundle="hourly")
    post(monitor, *(letter * 3 for letter in "bcdfghjklmnp"))
    for _ in range(5):
        clock.now += outbox.LONGEST_RETRY
        monitor.deliver()
    assert (len(server.posted), monitor.status().rejected_alerts) == (tries, rejected)
    server.status_for = lambda message: 200
    monitor.retry()
    clock.now += outbox.LONGEST_RETRY
    assert (monitor.deliver(), {alert.delivery for alert in monitor.alerts()}) == (1, {"Delivered"})


def test_ending_a_bundle_sends_what_it_held_as_one_message(monitor, server, clock):
    watch = monitor.watches.add(source="a.example", notify=server.notify, bundle="daily").id
    post(monitor, "bb", "cc")
    monitor.watches.change(watch, bundle="none")
    assert (monitor.deliver(), titles(server)) == (1, ["News from a.example: 2 alerts"])


QUAKE = [
    "Strong earthquake shakes Wellington, New Zealand",
    "Wellington earthquake: buildings damaged in New Zealand capital",
    "New Zealand earthquake damages buildings in Wellington",
    "Earthquake in Wellington cuts power across New Zealand capital",
]


@pytest.mark.parametrize(("minutes", "alerts"), [(20, 1), (90, 0)])
def test_a_breaking_watch_wants_sources_that_come_fast(monitor, minutes, alerts):
    monitor.watches.add(breaking=True)
    for at, title in enumerate(QUAKE):
        time = MORNING - timedelta(hours=4) + timedelta(minutes=at * minutes)
        monitor.ingest([{"title": title, "source": f"{at}.example", "time": time}])
    assert [event.sources for event in monitor.events()] == [4]
    reasons = [alert.reason for alert in monitor.alerts()]
    assert reasons == [hit.reason for hit in monitor.watches.preview(breaking=True)]
    assert reasons == ["breaking: 3 independent sources in 2 hours"] * alerts


def test_what_is_usual_in_a_store_is_not_breaking(monitor):
    yesterday = MORNING - timedelta(days=1)
    words = [f"{first}a{second}ogate" for first in "bcdfghjklm" for second in "bcdfghjk"]
    monitor.ingest({"title": word, "source": f"{word}.example", "time": yesterday} for word in words)
    for event in (1, 4, 7):
        monitor.corrections.merge([event + 1, event + 2], into=event)
    monitor.watches.add(breaking=True)
    counts = []
    for at, title in enumerate(QUAKE):
        monitor.ingest([{"title": title, "source": f"{at}.example", "time": MORNING + timedelta(minutes=at)}])
        counts.append(len(monitor.alerts()))
    assert counts == [0, 0, 0, 1]
