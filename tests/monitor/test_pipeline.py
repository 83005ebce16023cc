"""Fetching, deciding and sending do not wait for one another, nor for a wrong clock or a bad item."""

import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from servers import item, rss, until

from firststory.core.errors import StoreError
from firststory.monitor import Monitor
from firststory.monitor.feeds import connections, rounds
from firststory.monitor.ingest import inbox
from firststory.monitor.ingest.writer import Writer
from firststory.store import schema

DAY = 86400
COMET = item("Astronomers spot a bright comet", "It may be visible from Chile in October.")
FIRE = item("Fire at a textile mill", "Firefighters fought the blaze in Leeds for six hours.", minute=1)
POISON = item("Poison in the well", "Nobody can decide this.", minute=2)
BUDGET = item("Peru passes budget", "Congress in Lima approved higher school spending.", minute=3)


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(connections, "SLOW", 0.02)
    monkeypatch.setattr(rounds, "QUIET", 0.1)


@contextmanager
def beside(work, **options):
    stop = threading.Event()
    (thread := threading.Thread(target=work, kwargs={"stop": stop, "deadline": 600, **options})).start()
    try:
        yield thread
    finally:
        stop.set()
        thread.join()


def hang(server):
    return lambda handler: server.closing.wait() and None


def watched_feed(monitor, server, *notify):
    monitor.watches.add(source="news.example", notify=notify)
    feed = monitor.feeds.add(server.serve("/feed", rss()))
    monitor.poll(feed.id)


def titles(monitor):
    return [story.title.split()[0] for story in monitor.all_stories()]


def test_an_alert_goes_out_while_feeds_of_the_same_host_hang(monitor, server):
    for at in range(connections.AT_ONCE + 6):
        monitor.feeds.add(server.serve(f"/{at}", hang(server)))
    watched_feed(monitor, server, server.notify)
    server.serve("/feed", rss(COMET))
    with beside(monitor.poll) as polling:
        until(lambda: server.messages)
        assert polling.is_alive()


def test_polling_and_other_addresses_go_on_beside_a_hanging_feed_and_a_slow_webhook(tmp_path, server, other_server):
    monitor, answer = Monitor(tmp_path / "news.db"), threading.Event()
    other_server.status_for = lambda message: answer.wait(60) and 200
    watched_feed(monitor, server, other_server.notify, server.notify)
    monitor.feeds.add(server.serve("/hang", hang(server)))
    monitor.poll(1, every=0.05)
    with beside(monitor.run, every=0.05):
        for count, news in enumerate([COMET, FIRE, BUDGET], 1):
            server.serve("/feed", rss(news))
            until(lambda count=count: len(server.messages) == count)
        assert other_server.messages == []
        answer.set()
        until(lambda: len(other_server.messages) == 3)
    assert [path for path, _ in server.requests].count("/hang") == 1


def test_a_slow_webhook_does_not_hold_up_an_ingest(monitor, server, sample):
    finished = threading.Event()
    server.status_for = lambda message: 200 if finished.wait(3) else 500
    monitor.watches.add(source=sample[0].source, notify=server.notify)
    batches = [sample[:1], sample[1:2], sample[2:3]]
    monitor.ingest_batches(batches, alerts=True, progress=lambda _: monitor.cursor() == 3 and finished.set())
    assert len(server.messages) == len(server.posted) > 0


def test_a_backlog_waits_for_the_slowest_first_poll(monitor, server):
    def late(handler):
        until(lambda: monitor.feeds.get(1).succeeded)
        server.closing.wait(5 * rounds.QUIET)
        return rss(COMET)

    monitor.warm_up()
    monitor.feeds.add(server.serve("/quick", rss(FIRE)))
    monitor.feeds.add(server.serve("/late", late))
    assert monitor.poll().ingested.stored == 2
    assert titles(monitor) == ["Astronomers", "Fire"]


def test_news_waits_while_other_feeds_keep_answering_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(rounds, "QUIET", 2)
    waiting = rounds.Rounds()
    waiting.start([SimpleNamespace(id=feed, succeeded=1.0) for feed in range(20)], 0)
    released = []
    for second in range(11):
        waiting.answered(second, 1, second)
        released.append(waiting.release(second))
    assert released == [False] * 10 + [True]


@pytest.mark.parametrize("ahead", [3600, DAY, 400 * DAY])
def test_polling_recovers_when_the_clock_is_put_back(monitor, server, clock, ahead):
    watched_feed(monitor, server, server.notify)
    monitor.feeds.add(server.serve("/busy", (429, {"Retry-After": "600"}, b"")))
    server.accepting = False
    clock.now += ahead
    server.serve("/feed", rss(*(item(f"Notice {at}", date=formatdate(clock.now)) for at in range(5))))
    monitor.poll(due=True)
    monitor.mark_read()
    clock.now -= ahead
    server.accepting = True
    assert {feed.due.timestamp() for feed in monitor.feeds.all()} == {clock.now}
    server.serve("/feed", rss(COMET))
    report = monitor.poll(due=True)
    assert [result.outcome for result in report.feeds] == ["fetched", "failed"]
    assert len(report.ingested.alerts) == 1
    assert monitor.status().pending_alerts == 0 < len(server.messages)
    assert [gap.cause for gap in monitor.digest().gaps] == ["failing"]
    assert monitor.ingest([{"title": "Mill fire", "time": "2026-03-09T11:00Z"}]).backfilled == 0


def fail_on(monkeypatch, word, error, method="prepare"):
    real = getattr(Writer, method)

    def failing(self, batch, *others):
        if any(word in arrival.story.title for arrival in getattr(batch, "arrivals", batch)):
            raise error
        return real(self, batch, *others)

    monkeypatch.setattr(Writer, method, failing)


@pytest.mark.parametrize(("error", "method"), [(MemoryError(), "prepare"), (KeyError("x"), "write")])
def test_an_item_that_cannot_be_decided_is_set_aside(monitor, server, monkeypatch, error, method):
    monitor.feeds.add(server.serve("/feed", rss(BUDGET, POISON, FIRE)))
    with monkeypatch.context() as patched:
        fail_on(patched, "Poison", error, method)
        assert [(one.feed, one.title) for one in monitor.poll().set_aside] == [(1, "Poison in the well")]
        assert titles(monitor) == ["Fire", "Peru"]
        again = monitor.poll()
    assert (again.set_aside, again.feeds[0].items, again.feeds[0].feed.set_aside) == ((), 0, 1)
    assert [gap.cause for gap in monitor.digest().gaps] == ["set aside"]
    monitor.retry()
    assert (monitor.poll().ingested.stored, monitor.status().set_aside) == (1, 0)


def test_removing_a_feed_drops_its_undecided_items(monitor, server, monkeypatch):
    monitor.feeds.add(server.serve("/feed", rss(POISON)))
    fail_on(monkeypatch, "Poison", MemoryError())
    monitor.poll()
    assert (monitor.feeds.remove(1).set_aside, monitor.status().set_aside) == (1, 0)


@pytest.mark.parametrize(("word", "error"), [("Fire", StoreError("The disk is full.")), ("", MemoryError())])
def test_no_item_is_blamed_for_what_stops_them_all(monitor, server, monkeypatch, word, error):
    monitor.feeds.add(server.serve("/feed", rss(FIRE)))
    with monkeypatch.context() as patched:
        fail_on(patched, word, error)
        for _ in range(inbox.MOST_ATTEMPTS + 1):
            with pytest.raises(type(error)):
                monitor.poll()
    assert monitor.poll().ingested.stored == 1


KILLED = """
import os, sys
from firststory.monitor import Monitor
from firststory.monitor.ingest import analyzer, writer
from firststory.core.story import Story

(ready := analyzer.BatchAnalyzer(analyzer.Options({}, {}), {})).analyze_fully([Story(title="Fire in Leeds", lang="en")])
writer.BatchAnalyzer, prepare = lambda *options: ready, writer.Writer.prepare
writer.Writer.prepare = lambda self, batch: os._exit(9) if "Poison" in str(batch) else prepare(self, batch)
for _ in range(int(sys.argv[2])):
    if not (child := os.fork()):
        Monitor(sys.argv[1]).poll()
        os._exit(0)
    assert os.waitpid(child, 0)[1]
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_an_item_that_keeps_killing_the_program_is_set_aside(monitor, server):
    monitor.feeds.add(server.serve("/feed", rss(BUDGET, POISON, FIRE)))
    subprocess.run([sys.executable, "-c", KILLED, monitor.path, str(inbox.MOST_ATTEMPTS)], check=True)
    assert "killed" in monitor.poll().set_aside[0].error
    assert titles(monitor) == ["Fire", "Peru"]


def test_an_item_in_the_first_versions_inbox_is_decided(tmp_path):
    waiting = '{"story":{"id":"a","title":"Mill fire"},"arrived":1773057600.0,"feed":1,"version":-9007199254740993}'
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(f"{schema.FIRST}; PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = 1")
        old.execute("INSERT INTO feeds (url, added) VALUES ('https://news.example/', 0)")
        old.executemany("INSERT INTO inbox (time, item) VALUES (0, ?)", [[waiting], ["{broken"]])
        old.commit()
    with Monitor(tmp_path / "old.db") as monitor:
        assert len(monitor.poll([]).set_aside) == 1
        assert [(story.title, story.feeds) for story in monitor.all_stories()] == [("Mill fire", (1,))]
