import threading
from contextlib import closing
from datetime import datetime

import pytest
from apprise.plugins.custom_json import NotifyJSON
from selectolax.lexbor import LexborHTMLParser
from servers import MailServer, item, rss, until

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor import Monitor

HOUR, DAY = 3600, 86400
COMET, FIRE = "Astronomers spot a bright comet", "Fire guts a textile mill in Leeds"


def set_clock(clock, time):
    clock.now = datetime.fromisoformat(time).timestamp()


def news(monitor, title):
    monitor.post({"title": title, "url": f"https://news.example/{len(title)}"})


def test_it_is_sent_once_a_day_at_the_local_time(monitor, server, clock):
    monitor.set_time_zone("Europe/Helsinki")
    timetable = monitor.schedule.set(at="7:30", notify=server.url("/hook"))
    assert timetable.next.isoformat() == "2026-03-10T07:30:00+02:00"
    news(monitor, COMET)
    sent = []
    for time in ("10T05:29", "10T05:30", "10T05:31", "11T05:29"):
        set_clock(clock, f"2026-03-{time}Z")
        sent.append(monitor.deliver())
    assert sent == [0, 1, 0, 0]
    news(monitor, FIRE)
    clock.now += 60
    monitor.deliver()
    assert [message["title"] for message in server.messages] == [f"News briefing: {title}" for title in (COMET, FIRE)]
    assert COMET not in server.messages[1]["message"]
    assert f"https://news.example/{len(FIRE)}" in server.messages[1]["message"]
    assert monitor.digest(after=0).stories == 2


@pytest.mark.parametrize(("start", "hours"), [("2026-03-28T12:00Z", [1, 0]), ("2026-10-24T12:00Z", [0, 1])])
def test_a_time_that_summer_time_skips_or_repeats_comes_once(monitor, server, clock, start, hours):
    set_clock(clock, start)
    monitor.set_time_zone("Europe/Helsinki")
    monitor.schedule.set(at="03:00", notify=server.notify)
    sent = []
    for _ in range(48):
        clock.now += HOUR
        sent += [clock.now % DAY // HOUR] * monitor.deliver()
    assert sent == hours


def test_an_address_that_was_down_misses_nothing_and_delays_no_other(monitor, server, other_server, clock):
    monitor.schedule.set(notify=[server.notify, other_server.notify])
    clock.now += DAY
    assert monitor.deliver() == 2
    server.accepting = False
    for title in (COMET, FIRE):
        news(monitor, title)
        clock.now += DAY
        assert monitor.poll().briefing_errors == (f"json://{server.host}/… answered HTTP 500",)
    assert "HTTP 500" in monitor.schedule.get().recipients[0].error
    server.accepting = True
    assert monitor.deliver() == 0  # it backs off
    clock.now += HOUR
    assert (monitor.deliver(), len(other_server.messages), monitor.schedule.get().recipients[0].error) == (1, 3, "")
    assert all(title in server.messages[-1]["message"] for title in (COMET, FIRE))


def test_a_corrected_address_gets_what_it_missed_and_the_others_nothing_twice(monitor, server, other_server, clock):
    other_server.accepting = False
    monitor.schedule.add_address(f"{server.url('/one')}, {other_server.notify}")
    news(monitor, COMET)
    clock.now += DAY
    assert monitor.deliver() == 1
    timetable = monitor.schedule.add_address(server.url("/two"), name="Desk", replacing=2)
    assert [(one.id, one.name, one.error) for one in timetable.recipients] == [(1, "", ""), (3, "Desk", "")]
    assert (monitor.deliver(), monitor.deliver(), server.posted) == (1, 0, ["/one", "/two"])
    assert COMET in server.messages[1]["message"]
    with pytest.raises(NotFoundError, match=r"no address 2\. It has: 1, 3"):
        monitor.schedule.remove_address(2)


def test_a_change_of_zone_tells_no_news_twice_and_drops_none(monitor, server, clock):
    monitor.schedule.set(notify=server.notify)
    monitor.watches.add(text="comet OR fire", notify=server.url("/watch"), bundle="daily", quiet="22-6")
    for title, zone in ((COMET, "Pacific/Auckland"), (FIRE, "America/Los_Angeles")):
        news(monitor, title)
        for hours in range(1, 9):
            monitor.set_time_zone(zone if hours % 2 else "UTC")
            clock.now += hours * HOUR
            monitor.deliver()
    told = [(path, message["title"]) for path, message in zip(server.posted, server.messages, strict=True)]
    assert [sum(title.endswith(one) for _, title in told) for one in (COMET, FIRE)] == [2, 2]
    assert [title for path, title in told if path == "/watch"] == [COMET, FIRE]


def test_a_first_briefing_that_is_days_late_covers_them_all(monitor, server, clock):
    monitor.schedule.set(notify=server.notify)
    for title in (COMET, FIRE):
        news(monitor, title)
        clock.now += 2 * DAY
    assert monitor.deliver() == 1
    assert all(title in server.messages[0]["message"] for title in (COMET, FIRE))


@pytest.mark.parametrize("last", ["forgotten", "archived"])
def test_a_period_starts_at_the_last_live_story_that_was_told(monitor, clock, last):
    news(monitor, COMET)
    began = monitor.story(1).time
    monitor.ingest([{"title": FIRE, "time": "2010-01-05T10:00Z"}], backfill=True)
    cursor = monitor.cursor()
    if last == "forgotten":
        monitor.forget([2])
    clock.now += DAY
    assert monitor.digest(after=cursor).since == began


def test_a_rejected_briefing_waits_for_the_next_morning(monitor, server, clock):
    monitor.schedule.set(notify=server.notify)
    server.status_for = lambda message: 400
    clock.now += 19 * HOUR
    for _ in range(6):
        monitor.deliver()
        clock.now += HOUR
    assert len(server.posted) == 3


def test_a_clock_that_was_put_back_stops_no_briefing(monitor, server, clock):
    clock.now += 365 * DAY
    monitor.schedule.set(notify=server.notify)
    clock.now -= 365 * DAY
    assert [monitor.deliver(), monitor.deliver()] == [1, 0]


def test_two_programs_send_one_briefing(monitor, server, clock):
    monitor.schedule.set(notify=server.notify)
    clock.now += DAY
    with Monitor(monitor.path, clock=clock) as other:
        server.status_for = lambda message: 200 if len(server.posted) > 1 or not other.deliver() else 500
        assert (monitor.deliver(), other.deliver(), len(server.posted)) == (1, 0, 1)


@pytest.mark.parametrize("keeps_running", [False, True])
def test_the_feeds_are_polled_before_a_late_briefing(monitor, server, clock, keeps_running):
    monitor.feeds.add(server.serve("/feed", rss(item(COMET))))
    monitor.schedule.set(notify=server.notify)
    clock.now += DAY
    stop = threading.Event()
    worker = threading.Thread(target=lambda: monitor.run(stop) if keeps_running else monitor.poll())
    worker.start()
    try:
        until(lambda: server.messages)
    finally:
        stop.set()
        worker.join()
    assert [message["title"] for message in server.messages] == [f"News briefing: {COMET}"]


def test_mail_is_html_with_a_text_part_and_publishers_text_stays_text(monitor):
    news(monitor, hostile := "Comet <img src=x onerror=alert(1)> seen\r\nBcc: thief@desk.example")
    with closing(MailServer()) as mail:
        monitor.schedule.set(notify=mail.notify)
        assert monitor.schedule.test() == []
    [message] = mail.messages
    page = LexborHTMLParser(message.get_body("html").get_content())
    assert (page.css_first("h3 a").text(), page.css("img"), message["Bcc"]) == (" ".join(hostile.split()), [], None)
    assert message["Subject"].startswith("News briefing: Comet")
    assert "Top stories" in message.get_body("plain").get_content()
    assert monitor.schedule.get().recipients[0].sent is None


@pytest.mark.parametrize("limit", [160, 1500])
def test_a_service_with_a_limit_gets_parts_or_only_headlines(filled, server, monkeypatch, limit):
    monkeypatch.setattr(NotifyJSON, "body_maxlen", limit)
    filled.corrections.rename(filled.digest().top[0].lead.event.id, "@everyone the dam has burst")
    filled.schedule.set(notify=server.notify)
    assert filled.schedule.test() == []
    bodies = [message["message"] for message in server.messages]
    assert max(map(len, bodies)) <= limit
    assert (len(bodies) > 1, filled.digest().top[-1].url in "".join(bodies)) == (limit > 160,) * 2
    assert "@\u200beveryone the dam" in bodies[0]


def test_a_change_keeps_the_other_setting_and_sends_nothing_at_once(monitor, server, clock):
    monitor.schedule.set(notify=f"json://user:hunter2@{server.host}/secret")
    clock.now += DAY
    monitor.deliver()
    timetable = monitor.schedule.set(at="11")
    assert (timetable.at, len(timetable.recipients), monitor.deliver()) == ("11:00", 1, 0)
    assert not any(secret in str(timetable) for secret in ("hunter2", "secret"))
    assert monitor.schedule.set(notify=[]).next is None
    with pytest.raises(OptionError, match="no address"):
        monitor.schedule.test()


@pytest.mark.parametrize("settings", [{"at": "25:00"}, {"at": "7pm"}, {"at": ""}, {"at": "08:00", "notify": "nowhere"}])
def test_a_bad_setting_changes_nothing(monitor, settings):
    with pytest.raises(OptionError):
        monitor.schedule.set(**settings)
    assert monitor.schedule.get().at == "07:00"
