import json
import tarfile
from collections import Counter
from datetime import UTC, datetime
from itertools import groupby
from pathlib import PurePath
from urllib.parse import urlsplit

from firststory.files import parse_feed


def test_a_week_of_real_feeds_gives_no_duplicate_and_no_repeated_alert(shared, monitor, server, clock):
    with tarfile.open(shared / "data" / "replay.tar.xz") as archive:
        files = {PurePath(member.name): archive.extractfile(member).read() for member in archive if member.isfile()}
    # Every second poll will do, and a day or two of the feeds that have most of the stories but few of the revisions.
    moments = sorted({path.stem for path in files})[::2]
    files = {path: document for path, document in files.items() if path.stem in moments}
    for busiest in ("dailymail", "smh"):
        for path in sorted(path for path in files if path.parent.name == busiest)[4:]:
            del files[path]
    monitor.watches.add(place="New Zealand", notify=server.notify)
    monitor.watches.add(name="Trump", sources=2)
    monitor.watches.add(text="coronavirus")
    for moment, paths in groupby(sorted(files, key=lambda path: path.name), lambda path: path.stem):
        clock.now = datetime.strptime(moment, "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC).timestamp()
        changed = [monitor.feeds.add(server.serve(f"/{path.parent.name}", files[path])).id for path in paths]
        assert not any(result.error for result in monitor.poll(changed).feeds)
    stories, alerts = list(monitor.all_stories()), monitor.alerts(limit=10_000)
    for key in (
        lambda story: story.id,
        lambda story: story.url,
        # Two live reports with their own links may be revised to the same words.
        lambda s: s.number if s.revisions else (urlsplit(s.url).netloc, s.title, s.text, s.time.date()),
    ):
        assert [value for value, count in Counter(map(key, stories)).items() if count > 1] == []
    # Events that each had their alert may be merged afterwards.
    told = Counter((alert.watch, alert.event) for alert in alerts)
    for (_, event), count in told.items():
        assert count == 1 or count <= 1 + sum(one.kind != "moved out" for one in monitor.show(event).mended)
    assert len(told) > 0.99 * len(alerts) > 100
    assert len({message["message"] for message in server.messages}) == sum(alert.watch == 1 for alert in alerts) > 10
    assert len(server.messages) == sum(alert.watch == 1 for alert in alerts)
    kept = {story.title for story in stories}
    kept.update(old.title for story in stories if story.revisions for old in monitor.revisions(story.number))
    lasts = {path.parent.name: files[path] for path in sorted(files)}
    assert {story.title for document in lasts.values() for story in parse_feed(document).stories} - {""} <= kept
    assert monitor.check() == []


def test_every_real_feed_and_list_is_read(shared, monitor, server, clock):
    folder, clock.now = shared / "data" / "feeds", datetime(2026, 12, 1, tzinfo=UTC).timestamp()
    expected = json.loads((folder / "expected.json").read_text())
    documents = [name for name in expected if not name.endswith(".opml")]
    for name in documents:
        monitor.feeds.add(server.serve(f"/{name}", (folder / name).read_bytes()))
    for name, result in zip(documents, monitor.poll().feeds, strict=True):
        assert (name, result.error, result.items) == (name, "", expected[name].get("count", result.items))
    titles = {story.title for story in monitor.all_stories()}
    firsts = {" ".join(one["first_title"].split()) for one in expected.values() if one.get("first_title")}
    assert {title for title in firsts if "</" not in title} <= titles  # markup is read as the text that it shows
    assert monitor.poll().ingested.stored == 0
    for name in expected.keys() - documents:  # last, because these feeds must not be polled
        report = monitor.feeds.import_opml(folder / name)
        assert len(report) == (folder / name).read_text().count("xmlUrl=")
        assert all(entry.feed for entry in report)
