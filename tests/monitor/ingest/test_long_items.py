from servers import item, rss

from firststory.monitor.ingest.writer import Writer
from firststory.store import inbox


def test_long_items_are_analysed_a_few_at_a_time(monitor, server, monkeypatch):
    sizes, prepare = [], Writer.prepare
    monkeypatch.setattr(inbox, "MOST_CHARACTERS", 15_000)
    monkeypatch.setattr(Writer, "prepare", lambda self, batch: sizes.append(len(batch)) or prepare(self, batch))
    monitor.feeds.add(server.serve("/feed", rss(*(item(f"Report {n}", "word " * 2000) for n in range(5)))))
    assert monitor.poll().ingested.stored == 5
    assert sizes == [2, 2, 1]
