import sqlite3
import threading
import time
from contextlib import closing

import pytest

from firststory.core.errors import BusyError, NotFoundError, StoreError
from firststory.store import database, migrations, schema
from firststory.store.migrations import Migration, open_store


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def foreign(path):
    change(path, "PRAGMA journal_mode = WAL; CREATE TABLE recipes (name); INSERT INTO recipes VALUES ('soup')")


def newer(path):
    change(path, f"PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("make", "cause"),
    [(foreign, "another program"), (newer, "newer"), (lambda path: path.write_text("id,title\n" * 99), "not a first")],
)
def test_a_file_that_is_not_ours_is_refused_untouched(tmp_path, make, cause):
    make(path := tmp_path / "file.db")
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        open_store(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_new_store_is_private_and_made_only_when_asked(tmp_path):
    with pytest.raises(NotFoundError, match="no store"):
        open_store(tmp_path / "odd name?#%" / "news.db", create=False)
    assert open_store(tmp_path / "odd name?#%" / "news.db").path.stat().st_mode & 0o077 == 0


def test_a_migration_is_applied_whole_or_not_at_all(tmp_path, monkeypatch):
    open_store(path := tmp_path / "news.db").set("kept", 1)
    first, adding = migrations.MIGRATIONS, "ALTER TABLE feeds ADD colour"
    monkeypatch.setattr(migrations, "MIGRATIONS", [*first, Migration(f"{adding};\nnot SQL")])
    with pytest.raises(sqlite3.OperationalError):
        open_store(path)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*first, Migration(adding)])
    db = open_store(path)
    assert (db.rows("SELECT colour FROM feeds"), db.setting("kept")) == ([], 1)
    assert db.value("PRAGMA user_version") == len(first) + 1


def test_a_second_writer_is_told_why_not_while_readers_go_on(tmp_path):
    first = open_store(tmp_path / "news.db")
    with first.writing():
        first.set("draft", 1)
        second = open_store(first.path, wait=0.05)
        assert second.setting("draft") is None
        with pytest.raises(BusyError, match="another writer"), second.writing():
            pass
    assert second.setting("draft") == 1


def test_a_writer_that_never_pauses_lets_another_in(tmp_path):
    busy, brief = open_store(tmp_path / "news.db"), open_store(tmp_path / "news.db", wait=5)
    started, done = threading.Event(), threading.Event()

    def write_for_ever():
        while not done.is_set():
            with busy.writing():
                started.set()
                time.sleep(0.02)

    (thread := threading.Thread(target=write_for_ever)).start()
    try:
        started.wait()
        for turn in range(5):
            with brief.writing():
                brief.set("turn", turn)
    finally:
        done.set()
        thread.join()
    assert busy.setting("turn") == 4


def test_many_may_create_one_store_at_once(tmp_path):
    opened = []
    threads = [threading.Thread(target=lambda: opened.append(open_store(tmp_path / "news.db"))) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(opened) == 6
    assert len({db.setting("uid") for db in opened}) == 1


def test_a_store_without_a_log_is_opened_once_its_writer_is_done(tmp_path):
    open_store(path := tmp_path / "news.db").close()
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as writer:
        writer.execute("PRAGMA journal_mode = DELETE")
        writer.execute("BEGIN IMMEDIATE")
        (finishing := threading.Timer(0.2, writer.rollback)).start()
        assert open_store(path).value("PRAGMA journal_mode") == "wal"
        finishing.join()


def test_no_write_begins_between_a_commit_and_the_end_of_its_checkpoint(tmp_path, monkeypatch):
    """SQLite runs its checkpoint within `commit`, once its own lock is free."""
    first, second = open_store(tmp_path / "news.db"), open_store(tmp_path / "news.db", wait=0.05)

    def commit_and_let_another_try(connection):
        monkeypatch.undo()
        sqlite3.Connection.commit(connection)
        for attempt in (lambda: second.set("early", 1), second.empty_log):
            with pytest.raises(BusyError):
                attempt()

    monkeypatch.setattr(database._Connection, "commit", commit_and_let_another_try, raising=False)
    first.set("kept", 1)
    assert "commit" not in vars(database._Connection)
    assert (second.setting("kept"), second.setting("early")) == (1, None)
