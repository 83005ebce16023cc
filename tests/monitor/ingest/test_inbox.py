from servers import item, rss

from firststory.monitor.ingest.writer import Writer
from firststory.monitor.mending.mender import Mender
from firststory.store import inbox


def test_long_items_are_analysed_a_few_at_a_time(monitor, server, monkeypatch):
    sizes, prepare = [], Writer.prepare
    monkeypatch.setattr(inbox, "MOST_CHARACTERS", 15_000)
    monkeypatch.setattr(Writer, "prepare", lambda self, batch: sizes.append(len(batch)) or prepare(self, batch))
    monitor.feeds.add(server.serve("/feed", rss(*(item(f"Report {n}", "word " * 2000) for n in range(5)))))
    assert monitor.poll().ingested.stored == 5
    assert sizes == [2, 2, 1]


def test_a_failing_item_is_found_without_deciding_all_the_others_singly(monitor, server, monkeypatch):
    sizes, prepare = [], Writer.prepare

    def failing(self, batch):
        sizes.extend([len(batch)] * (batch[0].feed is not None))
        if any(one.story.title == "Report 5" for one in batch):
            raise MemoryError
        return prepare(self, batch)

    monkeypatch.setattr("firststory.monitor.ingest.inbox.BATCHES", (100, 4, 1, 1))
    monkeypatch.setattr(Writer, "prepare", failing)
    monitor.feeds.add(server.serve("/feed", rss(*(item(f"Report {n}", minute=n) for n in range(12)))))
    report = monitor.poll()
    assert (report.ingested.stored, [one.title for one in report.set_aside]) == (11, ["Report 5"])
    assert sizes == [12, 4, 4, 1, 1, 1, 1, 4]


def test_a_backlog_is_mended_once(monitor, server, monkeypatch):
    rounds, mend = [], Mender._round
    monkeypatch.setattr("firststory.monitor.ingest.inbox.BATCHES", (2, 1, 1, 1))
    monkeypatch.setattr(
        Mender, "_round", lambda self, fresh, is_full: rounds.append(fresh) or mend(self, fresh, is_full)
    )
    monitor.feeds.add(server.serve("/feed", rss(*(item(f"Report {n}") for n in range(5)))))
    monitor.poll()
    assert rounds == [5]
