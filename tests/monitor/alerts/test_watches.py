import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest
from servers import item, rss
from streams import made_up

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor import Monitor
from firststory.monitor.alerts import outbox
from firststory.monitor.queries import subjects
from firststory.store.fulltext import queries

PORTUGUESE = [
    ("Refinery blast rocks Setúbal", "An explosion at a fuel depot in Setúbal injured nine workers."),
    ("Lisbon museum buys rare tapestry", "The museum in Lisbon paid two million euros at an auction."),
    ("Porto students occupy university", "Students in Porto began a sit-in against higher fees."),
]


def story(title, text="", source="a.example"):
    return {"title": title, "text": text, "source": source, "lang": "en"}


def titles(alerts):
    return sorted(alert.title for alert in alerts)


def test_three_matching_events_in_one_poll_are_all_reported(monitor, server):
    monitor.watches.add(place="Portugal", notify=server.notify)
    monitor.feeds.add(server.serve("/feed", rss()))
    monitor.poll()
    ohio = item("Flood in Lisbon, Ohio", "Homes were evacuated in Lisbon, Ohio.")
    server.serve("/feed", rss(ohio, *(item(*news) for news in PORTUGUESE)))
    assert titles(monitor.poll().ingested.alerts) == sorted(title for title, _ in PORTUGUESE)
    messages = {message["title"]: message["message"] for message in server.messages}
    assert len(messages) == 3
    assert "in Setúbal, Portugal; first report" in messages[PORTUGUESE[0][0]]


def test_a_backlog_is_silent_and_a_restart_sends_nothing_again(monitor, server):
    monitor.watches.add(source="news.example", notify=server.notify)
    backlog = [item(s.title, s.text, link=f"https://news.example/{s.id}") for s in made_up(100)]
    monitor.feeds.add(server.serve("/feed", rss(*backlog)))
    assert (monitor.poll().ingested.stored, server.messages) == (100, [])
    resurfaced = item("Old tomb found near Luxor", date="Mon, 09 Mar 2020 08:00:00 GMT")
    server.serve("/feed", rss(item(*PORTUGUESE[0]), *backlog, resurfaced))
    for _ in range(2):
        Monitor(monitor.path).poll()
    assert [message["title"] for message in server.messages] == [PORTUGUESE[0][0]]


def test_old_files_alert_only_when_asked(tmp_path, sample):
    for alerts in (None, True):
        monitor = Monitor(tmp_path / f"{alerts}.db", clock=lambda: sample[-1].time.timestamp() + 10 * 86400)
        monitor.watches.add(place="Kenya")
        assert bool(monitor.ingest(sample, alerts=alerts).alerts) == bool(alerts)


def test_a_watch_waits_for_independent_sources(monitor, sample):
    monitor.watches.add(name="Veldra Foods", sources=2)
    first, copy, second = (sample[number - 1] for number in (17, 20, 32))
    assert monitor.ingest([first, copy], alerts=True).alerts == ()
    [alert] = monitor.ingest([second], alerts=True).alerts
    assert alert.reason == "names Veldra Foods; 2 independent sources"


def test_what_was_under_way_before_the_watch_is_not_new(monitor, sample):
    monitor.ingest([sample[1]])
    monitor.watches.add(place="Kenya")
    result = monitor.ingest([sample[5]])
    assert (result.stored, result.first_stories, result.alerts) == (1, 0, ())


def test_subjects_and_names_match_what_a_reader_would(monitor):
    metal, shell = monitor.watches.add(subject="the metal industry"), monitor.watches.add(name="shell")
    news = ["Steelmaker closes blast furnace", "Film industry cuts jobs", "Boy finds rare shell", "Shell sells a unit"]
    passing = [story("Storm hits", "Families shelter near the port."), story("Crew hurt", "A tanker left port.")]
    passing += [story("Shelling resumes", "Families shelter under zinc roofs.")]
    ships = monitor.watches.add(subject="shipping")
    monitor.ingest([*map(story, news), *passing, story("Glencore cuts output", "It will make less copper and zinc.")])
    assert (titles(monitor.alerts(watch=metal.id)), titles(monitor.alerts(watch=shell.id))) == (
        ["Glencore cuts output", news[0]],
        [news[3]],
    )
    assert [(one.title, one.reason) for one in monitor.alerts(watch=ships.id)] == [
        ("Crew hurt", "mentions tanker, port; first report")
    ]
    assert (
        subjects.explained('Car contests, or "sport" or war')
        == 'the industry cars (or the word "car") with contests; or sport; or the subject conflict'
    )
    assert all(queries.phrase(word, ()) for one in subjects._thesaurus()["subjects"].values() for word in one.words)


@pytest.mark.parametrize("sources", [1, 3])
def test_a_dry_run_shows_the_alerts_that_would_have_come(monitor, filled, sample, clock, sources):
    clock.now += 30 * 86400
    monitor.watches.add(place="Europe", sources=sources)
    raised = {alert.event for alert in monitor.ingest(sample, alerts=True).alerts}
    assert {hit.event.id for hit in filled.watches.preview(place="Europe", sources=sources, days=30)} == raised
    assert 0 < len(filled.watches.preview(place="Europe", sources=sources, days=4)) < len(raised)
    assert filled.watches.all() == []


def test_an_alert_is_retried_until_each_address_has_it_once(monitor, server, other_server, clock):
    monitor.watches.add(place="Portugal", notify=[server.notify, other_server.notify])
    server.accepting = False
    monitor.ingest(story(*news) for news in PORTUGUESE)
    assert [(alert.pending, bool(alert.error)) for alert in monitor.alerts()] == [(1, True)] * 3
    server.accepting = True
    assert monitor.deliver() == 0
    clock.now += outbox.FIRST_RETRY
    assert [Monitor(monitor.path, clock=clock).deliver() for _ in range(2)] == [3, 0]
    assert (len(server.messages), len(other_server.messages), monitor.status().pending_alerts) == (3, 3, 0)


def test_polling_by_hand_retries_an_alert_at_once(monitor, server):
    monitor.watches.add(place="Portugal", notify=server.notify)
    server.accepting = False
    monitor.ingest([story(*PORTUGUESE[0])])
    server.accepting = True
    for due, sent in ((True, 0), (False, 1)):
        monitor.poll(due=due)
        assert len(server.messages) == sent


def test_a_sender_that_is_killed_leaves_the_alert_to_the_next_at_once(monitor, server):
    monitor.watches.add(place="Portugal", notify=server.notify)
    monitor.post(story(*PORTUGUESE[0]))
    script = (
        "import os, sys; from firststory.monitor import Monitor; from firststory.monitor.alerts import sender\n"
        "sender.message = lambda alert: os._exit(9); Monitor(sys.argv[1]).deliver()"
    )
    assert subprocess.run([sys.executable, "-c", script, monitor.path], check=False).returncode == 9
    assert monitor.deliver() == 1


def test_senders_at_work_together_send_each_alert_once(monitor, server):
    monitor.watches.add(place="Portugal", notify=server.notify)
    monitor.post([story(*news) for news in PORTUGUESE])
    with ThreadPoolExecutor(4) as senders:
        assert sum(senders.map(Monitor.deliver, [monitor] * 4)) == len(server.messages) == 3


def test_undelivered_alerts_go_to_a_corrected_address(monitor, server, other_server):
    server.accepting = False
    watch = monitor.watches.add(place="Portugal", notify=f"json://ann:hunter2@{server.host}/hunter2")
    monitor.ingest([story("Mayor of Lisbon calls @everyone <!channel>\r\nBcc: x \x1b[2J")])
    assert "hunter2" not in str([watch, monitor.alerts()])
    monitor.watches.change(watch.id, notify=other_server.notify)
    assert monitor.deliver() == 1
    assert not any(mark in other_server.messages[0]["title"] for mark in ("@everyone", "<!", "\n", "\x1b"))


def test_a_refused_address_is_not_logged(monitor, caplog):
    with pytest.raises(OptionError) as refusal:
        monitor.watches.add(name="A", notify="nonesuch://hunter2")
    assert "hunter2" not in caplog.text + str(refusal.value)


def test_bad_watches_are_refused(monitor):
    for options in ({}, {"subject": "the"}, {"text": "-x"}, {"name": "A", "sources": 0}, {"name": "A", "notify": "x"}):
        with pytest.raises(OptionError):
            monitor.watches.add(**options)
    for place in ("Zorvania", "AA"):
        with pytest.raises(NotFoundError, match=place):
            monitor.watches.add(place=place)
    with pytest.raises(NotFoundError, match="no watch 1"):
        monitor.alerts(watch=1)
    assert monitor.watches.all() == []


def test_a_follow_looks_back_in_silence_and_then_reports_new_events(monitor, sample, clock):
    clock.now += 30 * 86400
    monitor.ingest(sample[:50])
    follow = monitor.watches.follow(event=monitor.story("s017").event)
    assert {"s017", "s032"} <= {found.id for found in monitor.search(watch=follow.id)}
    assert monitor.alerts() == []
    Monitor(monitor.path, clock=clock).ingest(sample, alerts=True)
    found = {found.id: found for found in monitor.search(watch=follow.id)}
    assert {"s052", "s090"} <= found.keys()
    assert all("Veldra" in one.text or "listeria" in one.text for one in found.values())
    assert found["s090"].event in [alert.event for alert in monitor.alerts()]
    assert monitor.digest(after=50).followed[0].watch == follow.id


def test_not_this_drops_a_story_from_a_follow_of_pasted_text(filled):
    follow = filled.watches.follow(
        texts="Dock workers in Mombasa, Kenya are on strike over driverless cranes at the port."
    )
    before = {found.id for found in filled.search(watch=follow.id)}
    filled.watches.teach(follow.id, examples="s002", rejected="s006")
    after = {found.id for found in filled.search(watch=follow.id)}
    assert {"s002", "s006"} <= before
    assert "s002" in after
    assert "s006" not in after


def test_a_follow_outlives_its_forgotten_example(monitor, sample):
    monitor.ingest(sample[:2])
    follow = monitor.watches.follow(examples="s002")
    monitor.forget("s002")
    monitor.ingest(sample[2:10])
    assert monitor.search(watch=follow.id) == []
    monitor.watches.remove(follow.id)
    assert monitor.check() == []


def test_a_subject_may_be_typed_in_the_singular():
    assert subjects.expand("the airline industry") == subjects.expand("airlines") == subjects.expand("aviation")


def test_a_subject_has_no_word_that_stems_to_a_common_one(monitor):
    monitor.ingest(["Jobs or health?", "Electric guitars sell well", "Fertility falls again"])
    assert monitor.search(subject="mining, energy, farming") == []


def test_an_alert_says_what_happened_and_why_it_was_sent(monitor, server):
    monitor.watches.add(subject="oil", notify=server.notify)
    monitor.ingest([story(*PORTUGUESE[0]) | {"url": "https://a.example/blast"}])
    assert server.messages[0]["message"].splitlines() == [
        "News about oil: mentions refinery; first report",
        "https://a.example/blast",
        PORTUGUESE[0][1],
        "a.example · event 1 · watch 1",
    ]


def test_a_web_address_is_a_webhook_and_can_be_tried(monitor, server):
    watch = monitor.watches.add(place="Portugal", notify=server.url("/hook?token=a,b&format=x")).id
    assert monitor.watches.test(watch) == []
    assert [unquote(path) for path in server.posted] == ["/hook?token=a,b&format=x"]
    server.accepting = False
    assert monitor.watches.test(watch) == [f"json://{server.host}/… answered HTTP 500"]


def test_an_alert_that_was_only_redirected_is_not_delivered(monitor, server):
    server.redirect = server.serve("/elsewhere", b"Welcome")
    monitor.watches.add(place="Portugal", notify=server.notify)
    monitor.post(story(*PORTUGUESE[0]))
    assert monitor.poll().undelivered == (f"json://{server.host}/… answered HTTP 301",)
    assert monitor.status().pending_alerts == 1


def test_a_watched_feed_alerts_on_a_story_that_another_had_first(monitor, server):
    monitor.watches.add(tag="top")
    monitor.feeds.add(server.serve("/all", rss()))
    monitor.feeds.add(server.serve("/top", rss()), tags="top")
    raised = [len(monitor.poll().ingested.alerts)]
    for path in ("/all", "/top"):
        server.serve(path, rss(item(*PORTUGUESE[0])))
        raised.append(len(monitor.poll().ingested.alerts))
    assert raised == [0, 0, 1]


def test_a_roundup_is_no_news_of_a_place(monitor):
    place, anything = monitor.watches.add(place="Ukraine"), monitor.watches.add(place="Ukraine", kind="any")
    monitor.post(
        story("Russia-Ukraine war: List of key events, day 1,408", "These are the key developments on Friday.")
    )
    assert (monitor.story(1).kind, monitor.search(watch=place.id)) == ("roundup", [])
    assert [alert.watch for alert in monitor.alerts()] == [anything.id]


def test_a_dry_run_counts_the_alerts_of_events_that_were_merged_later(monitor):
    monitor.watches.add(place="Portugal")
    monitor.post([story(*news) for news in PORTUGUESE])
    monitor.corrections.merge([2], into=1)
    assert sorted(hit.headline for hit in monitor.watches.preview(place="Portugal")) == titles(monitor.alerts())
    assert len(monitor.alerts()) == 3
