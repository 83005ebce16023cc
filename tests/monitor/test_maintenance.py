import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from servers import item, rss

from firststory.core.errors import NotFoundError, OptionError
from firststory.detection.detector import Detector
from firststory.files.output import atomic_write
from firststory.monitor import Monitor
from firststory.monitor.reader import back_up


def files_of(monitor):
    return b"".join(path.read_bytes() for path in monitor.path.parent.iterdir() if "-shm" not in path.name).lower()


def test_forget_leaves_no_trace_in_text_index_or_detector(monitor, sample):
    secret = replace(sample[4], id="secret", title="Zqxwvutsrk parakeet found", text="Ann Zqxwvutsrk saw it in Fiji.")
    monitor.watches.add(place="Fiji")
    monitor.ingest([*sample[:4], secret])
    monitor.ingest([replace(secret, text=secret.text + " Twice.")])
    monitor._writer.save(1)
    number, event = monitor.story("secret").number, monitor.story("secret").event
    assert Monitor(monitor.path).forget("secret") == 1
    with monitor.path.with_name("news.db-detector").open("rb") as snapshot:
        assert Detector.load(snapshot).remembered() == set(range(1, number))
    with pytest.raises(NotFoundError, match="forgotten"):
        monitor.event(event)
    assert (monitor.search(text="parakeet"), monitor.alerts(), monitor.check()) == ([], [], [])
    assert b"xwvutsrk" not in files_of(monitor)
    assert monitor.post(secret)[0].outcome == "forgotten"
    [again] = monitor.post(replace(secret, id="other", source="b.example", url=""))
    assert again.new
    assert again.event > event


def test_a_forgotten_story_does_not_come_back_with_the_next_poll(monitor, server):
    monitor.feeds.add(server.serve("/feed", rss(item("Mill fire", "Two were hurt."))))
    monitor.poll()
    monitor.forget(source="WWW.News.example")
    monitor.poll()
    server.serve("/feed", rss(item("Mill fire", "Three were hurt.")))
    monitor.poll()
    assert monitor.status().stories == 0


def test_forgetting_a_source_keeps_the_others(filled, sample):
    theirs = [story for story in sample if story.source == "harbourwire.example"]
    assert filled.forget(source="harbourwire.example") == len(theirs)
    assert (filled.status().stories, filled.check()) == (len(sample) - len(theirs), [])
    assert filled.story(filled.event(1).first_story).id == sample[2].id


def test_prune_drops_only_old_text(filled, sample):
    events, old = list(filled.all_events()), sum(story.time.day < 12 for story in sample)
    assert [filled.prune("2026-03-12"), filled.prune("2026-03-12")] == [old, 0]
    assert [bool(story.text) for story in filled.all_stories()] == [story.time.day >= 12 for story in sample]
    assert (list(filled.all_events()), filled.check()) == (events, [])
    assert (filled.search(text="breakwater"), filled.search(text="shuts", place="Portugal")[-1].id) == ([], "s001")
    assert filled.ingest(sample).repeated == len(sample)


def test_a_backup_made_during_a_write_is_a_whole_store(filled, tmp_path, sample):
    with closing(sqlite3.connect(filled.path)) as writer:
        writer.execute("DELETE FROM stories")
        filled.backup(tmp_path / "copy.db")
    copy = Monitor(tmp_path / "copy.db")
    assert (list(copy.all_stories()), copy.check()) == (list(filled.all_stories()), [])
    assert not copy.post(replace(sample[-1], id="late", source="late.example", url=""))[0].new
    with pytest.raises(OptionError, match="already exists"):
        filled.backup(filled.path)


@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        ("UPDATE stories SET event = 9999 WHERE number = 3", "does not exist"),
        ("UPDATE events SET sources = 77 WHERE id = 1", "disagree"),
        ("DELETE FROM stories WHERE number = 3", "have no story"),
        ("INSERT INTO search (search) VALUES ('delete-all')", "missing from the search index"),
        ("DELETE FROM keys WHERE story = 3", "known again"),
        ("INSERT INTO outbox (alert, target) VALUES (5, '')", "lost their alert"),
    ],
)
def test_check_finds_damage(filled, damage, finding):
    with closing(sqlite3.connect(filled.path)) as connection, connection:
        connection.execute(damage)
    assert finding in " ".join(filled.check())


KILLED = """
import os, signal, sys
from firststory.monitor import Monitor
from firststory.store import erasure, maintenance

erasure.scrub = maintenance._scrub_copy = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
eval("Monitor(sys.argv[1])." + sys.argv[2])
"""
SECRET = {"title": "Zqxwvutsrk parakeet found", "text": "A zqxwvutsrk was seen in Fiji.", "source": "leak.example"}


def kill_during(monitor, call):
    assert subprocess.run([sys.executable, "-c", KILLED, monitor.path, call]).returncode == -signal.SIGKILL


@pytest.mark.parametrize(
    ("method", "options"), [("forget", {"source": "leak.example"}), ("prune", {"before": "2027-01-01"})]
)
def test_a_killed_erasure_is_finished_by_the_next_program_and_reaches_no_backup(
    monitor, tmp_path_factory, method, options
):
    monitor.ingest([SECRET | {"title": "Parakeet found"}, "Ferry sinks off Lombok"])
    kill_during(monitor, f"{method}(**{options})")
    assert b"xwvutsrk" in files_of(monitor)
    monitor.backup(copy := tmp_path_factory.mktemp("backups") / "copy.db")
    assert b"xwvutsrk" not in copy.read_bytes()
    assert Monitor(copy).check() == []
    with Monitor(monitor.path) as second:
        assert b"xwvutsrk" not in files_of(monitor)
        assert getattr(second, method)(**options) == 0


def test_check_does_not_pass_while_forgotten_text_is_left(monitor):
    monitor.ingest([SECRET])
    with Monitor(monitor.path, wait=0.05) as impatient, closing(sqlite3.connect(monitor.path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM stories").fetchall()
        impatient.forget(1)
        assert "not yet been overwritten" in impatient.check()[0]
    assert (monitor.check(), b"xwvutsrk" in files_of(monitor)) == ([], False)


def test_opening_a_store_does_not_wait_out_a_reader_that_holds_forgotten_text(monitor):
    monitor.ingest([SECRET])
    with Monitor(monitor.path, wait=0.05) as impatient, closing(sqlite3.connect(monitor.path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM stories").fetchall()
        impatient.forget(1)
        program = "import sys, firststory; firststory.Monitor(sys.argv[1], wait=3600).mark_read()"
        subprocess.run([sys.executable, "-c", program, monitor.path], check=True, timeout=20)


def test_a_backup_of_a_first_version_store_has_no_words_of_a_killed_forget(monitor, tmp_path_factory):
    monitor.ingest([SECRET, "Ferry sinks off Lombok"])
    kill_during(monitor, "forget(1)")
    with closing(sqlite3.connect(monitor.path)) as connection:
        connection.executescript("DELETE FROM settings WHERE name LIKE 'job %'; PRAGMA user_version = 1")
    back_up(monitor.path, copy := tmp_path_factory.mktemp("backups") / "copy.db")
    assert b"xwvutsrk" not in copy.read_bytes()


def test_a_follow_loses_a_forgotten_title_that_was_stored_uncut(monitor):
    title = "Zqxwvutsrk" + " parakeet" * 100
    monitor.ingest([{"title": title}])
    monitor.watches.follow(examples=1, label=title)
    monitor.forget(1)
    assert b"xwvutsrk" not in files_of(monitor)


def test_a_follow_loses_a_forgotten_title_but_not_a_given_label(monitor):
    monitor.ingest([SECRET, {"title": "Rare parakeet flies off again in Fiji"}])
    for options in ({"examples": 1}, {"examples": [1, 2]}, {"examples": 1, "label": "Birds"}):
        monitor.watches.follow(**options)
    monitor.forget(1)
    assert [one.label for one in monitor.watches.all()] == [
        "Follow 1",
        "Rare parakeet flies off again in Fiji",
        "Birds",
    ]
    assert b"xwvutsrk" not in files_of(monitor)


def test_a_backup_removes_what_a_killed_one_left_but_not_a_file_in_the_making(filled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backups")
    kill_during(filled, f"backup({str(folder / 'monday.db')!r})")
    assert len(list(folder.iterdir())) == 1
    with atomic_write(folder / "report.md") as file:
        file.write(b"Half")
        file.flush()
        filled.backup(folder / "tuesday.db")
    assert sorted(path.name for path in folder.iterdir()) == ["report.md", "tuesday.db"]


def test_forgetting_a_source_also_removes_its_items_that_were_set_aside(monitor):
    item = json.dumps({"story": SECRET})
    monitor._db.run("INSERT INTO inbox (time, item, error) VALUES (0, ?, 'there was not enough memory')", item)
    monitor.forget(source="Leak.example")
    assert (monitor.status().set_aside, b"xwvutsrk" in files_of(monitor)) == (0, False)
