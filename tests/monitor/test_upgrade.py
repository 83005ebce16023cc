import sqlite3
import threading
from contextlib import closing

import pytest

import firststory
from firststory.core.errors import InputError, StoreError
from firststory.detection import detector
from firststory.monitor import Monitor, upgrade
from firststory.monitor.ingest import detectors
from firststory.monitor.ingest.analyzer import BatchAnalyzer
from firststory.monitor.ingest.reanalysis import Reanalysis
from firststory.store import jobs, migrations, search
from firststory.store.fulltext import index_text
from firststory.store.jobs import Job
from firststory.store.migrations import Migration
from firststory.store.options import Options

WORKS = [{"name": "Quillon Works", "parent": "Portugal"}]


def add_migration(monkeypatch, migration):
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, migration])


def test_a_migration_that_is_stopped_at_every_batch_ends_as_an_unbroken_one(filled, monkeypatch, caplog):
    filled.prune("2026-03-10")
    before, found = list(filled.all_stories()), filled.search(place="Portugal", text="storm")
    wipe = "UPDATE stories SET place = NULL, mentions = '[[],[],[]]' WHERE NOT pruned"
    add_migration(monkeypatch, Migration(wipe, search.clear, (Job.REANALYZE, Job.REINDEX)))
    monkeypatch.setattr(upgrade, "BATCH", 30)
    add_stored, calls = search.add_stored, []

    def stop_every_other_time(db, numbers):
        add_stored(db, numbers)
        calls.append(numbers)
        if len(calls) % 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(search, "add_stored", stop_every_other_time)
    for _ in range(8):
        with pytest.raises(KeyboardInterrupt):
            Monitor(filled.path)
    with Monitor(filled.path) as monitor:
        assert (list(monitor.all_stories()), monitor.check()) == (before, [])
        assert monitor.search(place="Portugal", text="storm") == found != []
    assert "Rebuilding the search index: 60 of 98 stories." in caplog.messages


def test_a_store_is_used_while_its_stories_are_analysed_again(filled, monkeypatch, caplog):
    before = list(filled.all_stories())
    filled.watches.add(place="Indonesia")
    add_migration(monkeypatch, Migration("UPDATE stories SET mentions = '[[],[],[]]'", jobs=(Job.REANALYZE,)))
    started, used, use_places = threading.Event(), threading.Event(), Reanalysis._use_stored_places
    monkeypatch.setattr(Reanalysis, "_use_stored_places", lambda self: (started.set(), used.wait(60), use_places(self)))
    with Monitor(filled.path, upgrade_in_background=True) as upgrading:
        assert started.wait(60)
        with Monitor(filled.path) as other:
            assert other.search(place="Portugal", text="storm")
            assert len(other.ingest(["Ferry sinks off Lombok"], alerts=True).alerts) == 1
            assert jobs.progress(other._db, Job.REANALYZE) == {}
        used.set()
        upgrading._upgrader.join()
        assert (list(upgrading.all_stories())[:-1], upgrading.check()) == (before, [])
    assert "Another program is analysing" in caplog.text


def test_the_index_is_rebuilt_when_a_library_stems_otherwise(filled, monkeypatch):
    monkeypatch.setattr(index_text, "libraries", lambda: "a later stemmer")
    monkeypatch.setattr(index_text, "is_stemmed", lambda code: False)
    with Monitor(filled.path) as monitor:
        assert (monitor.search(text="parakeeted"), monitor.check()) == ([], [])
        assert monitor.search(text="parakeet OR parakeets")


def test_a_program_that_was_running_does_not_write_to_a_newer_store(filled, monkeypatch):
    add_migration(monkeypatch, Migration("ALTER TABLE feeds ADD colour"))
    Monitor(filled.path).close()
    with pytest.raises(StoreError, match="newer"):
        filled.mark_read()


def test_a_snapshot_of_another_analysis_is_not_loaded(monitor, sample, analyzer, monkeypatch):
    monitor.ingest(sample[:9])
    monitor._writer.save(1)
    assert detectors.StoreDetector(monitor._db, 0, analyzer)._position.story == 9
    monkeypatch.setattr(detector, "analysis_fingerprint", lambda: "upgraded")
    assert detectors.StoreDetector(monitor._db, 0, BatchAnalyzer(Options({}, {}), {}))._position.story == 0


def test_the_store_keeps_its_model_when_the_file_moves(monitor, sample, tmp_path):
    model = firststory.Model.shipped(reads_vectors=False)
    model.networks["output"][:, -1] = -99  # every story is new
    model.save(file := tmp_path / "own.npz")
    assert monitor.configure(model=file) == {"model": str(file)}
    file.unlink()
    monitor.configure(granularity=0.1)
    monitor.backup(tmp_path / "copy.db")
    originals = [story for story in sample[:20] if story.id in ("s001", "s003", "s005")]
    assert Monitor(tmp_path / "copy.db").ingest(originals).first_stories == 3
    monitor.configure(model=None)
    assert monitor.ingest(originals).first_stories < 3
    with closing(sqlite3.connect(monitor.path)) as connection:
        assert connection.execute("SELECT * FROM option_files").fetchall() == []


def test_own_places_serve_old_and_new_stories_watches_and_follows(monitor, tmp_path):
    monitor.ingest([{"title": "Strike at Quillon Works halts output"}])
    (file := tmp_path / "places.csv").write_text("name,parent\nQuillon Works,Portugal\n")
    monitor.configure(places=file)
    file.unlink()
    monitor.watches.add(place="Quillon Works")
    monitor.watches.follow(examples=1)
    monitor.post({"title": "Boiler explodes, injuring nine, at Quillon Works"})
    assert [len(monitor.search(place=place)) for place in ("Quillon Works", "Portugal")] == [2, 2]
    assert len(monitor.search(watch=1)) == 2
    assert monitor.watches.preview(place="Portugal")[0].reason.startswith("in Quillon Works, Portugal")
    monitor.configure(places=None)
    monitor.post({"title": "Quillon Works reopens"})
    assert (monitor.search(place="Portugal"), monitor.check()) == ([], [])


def test_broken_places_change_nothing(monitor):
    monitor.configure(places=WORKS)
    with pytest.raises(InputError, match="Atlantis Minor"):
        monitor.configure(places=[{"name": "Pier", "parent": "Atlantis Minor"}])
    assert monitor.post({"title": "Fire at Quillon Works"})
    assert len(monitor.search(place="Portugal")) == 1


def test_two_programs_that_configure_at_once_both_keep_their_option(monitor, monkeypatch):
    def meanwhile(**options):
        monkeypatch.undo()
        Monitor(monitor.path).configure(places=WORKS)

    monkeypatch.setattr(detector, "Detector", meanwhile)
    monitor.configure(granularity=0.1)
    assert monitor.configure().keys() == {"granularity", "places"}
