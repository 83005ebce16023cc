"""Connections and transactions. Any thread may use a `Database`, and any number of processes may share its file."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from datetime import UTC, tzinfo
from itertools import chain
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from firststory.core.errors import BusyError, Command, NoSpaceError, NotFoundError, OptionError, Remedy, StoreError
from firststory.store import schema
from firststory.store.fulltext.written_names import has_name

WAIT_SECONDS = 60.0
EACH = "(SELECT value FROM json_each(?))"
"""For `IN`, with a parameter made by `as_json`."""
_ROWS_A_STATEMENT = 512
_PRAGMAS = (
    *("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "cache_size = -32000"),
    *("wal_autocheckpoint = 4000", "journal_size_limit = 67108864", "temp_store = MEMORY"),
)


def as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def chunks(ids: Sequence[int], size: int = 500) -> Iterator[Sequence[int]]:
    return (ids[start : start + size] for start in range(0, len(ids), size))


class _Connection(sqlite3.Connection):
    is_read_only = False

    def __del__(self) -> None:  # when its thread ends
        self.close()


class Database:
    def __init__(self, path: Path, latest: int, *, create: bool = True, wait: float | None = None) -> None:
        """The file as it is. `latest` is the newest version that may be opened; `migrations.open_store` knows it."""
        self.path, self._latest = Path(os.path.realpath(path)), latest
        self._wait = WAIT_SECONDS if wait is None else wait
        self._store_errors = _StoreErrors(self.path, self._wait)
        self._local = threading.local()
        self._opened: weakref.WeakSet[_Connection] = weakref.WeakSet()
        if self.path.is_dir():
            raise StoreError(f"{path} is a folder. Give the name of a file, such as {path / 'news.db'}.")
        if not self.path.exists():
            if not create:
                raise NotFoundError(
                    f"there is no store at {path}.", Remedy("Start one", Command.ADD_FEED, Command.INGEST)
                )
            self._create()
        self._refuse_foreign()

    def version(self) -> int:
        self._refuse_newer(version := int(self.value("PRAGMA user_version")))
        return version

    def start_log(self) -> None:
        """A new file or a backup has no write-ahead log yet. Where none can be made, it can still be read."""
        if self.value("PRAGMA journal_mode") != "wal":
            with suppress(NoSpaceError), self._only_writer():
                # The change of mode fails at once beside a writer, so wait for one as a transaction would.
                for statement in ("BEGIN IMMEDIATE", "ROLLBACK", "PRAGMA journal_mode = WAL"):
                    self.rows(statement)

    def empty_log(self, wait: float | None = None) -> bool:
        """False if a long read kept it from finishing. While it waits for readers, all writers wait too."""
        with self._only_writer():
            self.rows(f"PRAGMA busy_timeout = {(self._wait if wait is None else wait) * 1000:.0f}")
            try:
                return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self.rows(f"PRAGMA busy_timeout = {self._wait * 1000:.0f}")

    def beside(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}-{suffix}")

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self._store_errors:
            return self._connection().execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def row_once(self, sql: str, *parameters: Any) -> Any:
        """The first row of a slow query. Within one `reading` block, the same query is run only once."""
        answered = getattr(self._local, "answered", {})
        if (sql, parameters) not in answered:
            answered[sql, parameters] = self.rows(sql, *parameters)[0]
        return answered[sql, parameters]

    def column(self, sql: str, *parameters: Any) -> list[int]:
        """The numbers in a query's only column, fetched in one step."""
        gathered = self.value(f"WITH found (n) AS ({sql}) SELECT json_group_array(n) FROM found", *parameters)
        return msgspec.json.decode(gathered, type=list[int])

    def run(self, sql: str, *parameters: Any) -> int:
        """Write. Returns how many rows changed."""
        with self.writing():
            return self._connection().execute(sql, parameters).rowcount

    def insert(self, head: str, rows: Sequence[Sequence[Any]]) -> None:
        # `executemany` would give up the interpreter's lock for every row, and queue behind busy threads to regain it.
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            marks = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
            self.run(f"{head} VALUES {marks}", *chain.from_iterable(some))

    def last_id(self, table: str) -> int:
        return self.value("SELECT seq FROM sqlite_sequence WHERE name = ?", table) or 0

    def generation(self) -> int:
        """Changes whenever another thread or process commits."""
        return int(self.value("PRAGMA data_version"))

    def setting(self, name: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if stored is None else msgspec.json.decode(stored)

    def set(self, name: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, as_json(value))

    def zone(self) -> tzinfo:
        """The time zone in which times are given out, and typed times are read."""
        name = self.setting("time zone", "UTC")
        return UTC if name == "UTC" else ZoneInfo(name)

    def reading(self) -> AbstractContextManager[None]:
        """Queries in the block see one state of the store. They neither wait for a writer nor hold one up."""
        return self._transaction(writes=False)

    def writing(self) -> AbstractContextManager[None]:
        """All of the block is on the disk when it ends, or none of it is."""
        return self._transaction(writes=True)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Within `writing`: if the block fails, only what it wrote is undone."""
        self.run("SAVEPOINT part")
        try:
            yield
        except Exception:
            if self._connection().in_transaction:  # a full disk ends the whole transaction
                self.run("ROLLBACK TO part")
            raise
        self.run("RELEASE part")

    @contextmanager
    def locked(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Lock an empty file, for one thread of one process. The lock is released if its holder dies."""
        locks = vars(self._local).setdefault("locks", {})
        with self._store_errors:
            if name not in locks:
                locks[name] = self._connect(self.beside(name), "rwc", ["journal_mode = MEMORY"])
            locks[name].execute(f"PRAGMA busy_timeout = {self._wait * 1000 * wait:.0f}")
            locks[name].execute("BEGIN IMMEDIATE")
        try:
            yield
        finally:
            locks[name].rollback()

    def close(self) -> None:
        self._local = threading.local()
        for connection in list(self._opened):
            connection.close()

    def _transaction(self, writes: bool) -> AbstractContextManager[None]:
        with self._store_errors:
            return self._store_errors if self._connection().in_transaction else self._outermost(writes)

    @contextmanager
    def _outermost(self, writes: bool) -> Iterator[None]:
        with self._store_errors, self._only_writer() if writes else nullcontext():
            connection = self._connection()
            try:
                connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                if writes:
                    self.version()  # a newer firststory may have migrated the store since it was opened
                else:
                    self._local.answered = {}
                yield
                connection.commit()
            finally:
                vars(self._local).pop("answered", None)
                connection.rollback()

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        """Hold off other writers until after the commit, and after any checkpoint that SQLite runs with it.

        SQLite's own lock ends before the checkpoint. Before 3.51.3, a write that begins during a checkpoint can
        corrupt the file: https://sqlite.org/wal.html#walresetbug
        """
        if self._connection().is_read_only:
            vars(self._local).pop("connection").close()  # there may be space by now
            self._local.connection = self._configured(self._connect(self.path, "rw", ["schema_version"]))
        with ExitStack() as stack:
            # A lock has no queue, so a long ingest would take it again before a waiting writer woke up.
            # Whoever waits holds a second lock, which every writer must pass through.
            with self.locked("turn"):
                stack.enter_context(self.locked("writer"))
            yield

    def _connection(self) -> _Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = self._configured(self._readable("rw"))
        connection: _Connection = self._local.connection
        return connection

    def _readable(self, mode: str) -> _Connection:
        """Even a reader adds to SQLite's shared-memory file. On a full disk, it only reads that file."""
        try:
            return self._connect(self.path, mode, ["schema_version"])
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE):
                raise
        connection = self._connect(self.path, "ro&readonly_shm=1")
        connection.is_read_only = True
        return connection

    def _configured(self, connection: _Connection) -> _Connection:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        connection.create_function("has_name", 3, has_name, deterministic=True)
        return connection

    def _connect(self, path: Path, mode: str, pragmas: Iterable[str] = ()) -> _Connection:
        connection = _Connection(
            f"{path.as_uri()}?mode={mode}", timeout=self._wait, isolation_level=None, check_same_thread=False, uri=True
        )
        self._opened.add(connection)
        try:
            for pragma in pragmas:
                connection.execute(f"PRAGMA {pragma}").fetchall()
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _create(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                self.path.touch(0o600, exist_ok=False)  # it will hold the passwords of feeds and alerts
        except OSError as error:
            raise StoreError(f"cannot create {self.path}: {error.strerror}. Choose another place.") from None

    def _refuse_foreign(self) -> None:
        # Closing a writable connection would fold a left-over log into a file that may not be ours.
        with self._store_errors, closing(self._readable("ro" if self.beside("wal").exists() else "rw")) as probe:
            application, version, tables = probe.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        if application != schema.APPLICATION_ID and (application or version or tables):
            raise StoreError(f"{self.path} is another program's database, and was left alone. Choose another file.")
        self._refuse_newer(version)

    def _refuse_newer(self, version: int) -> None:
        if version > self._latest:
            raise StoreError(f"{self.path} was written by a newer firststory, and was left alone. Upgrade to open it.")


class _StoreErrors:
    """Turns SQLite's errors into those that say what to do. A class, since a generator costs as much as a query."""

    def __init__(self, path: Path, wait: float) -> None:
        self._path, self._wait = path, wait

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            return
        if isinstance(error, OverflowError):
            raise OptionError("a number is too large to be an id or a count. Check it.") from None
        if isinstance(error, UnicodeEncodeError):
            raise OptionError(f"{error.object[:60]!a} is not valid Unicode. Type it again.") from None
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise BusyError(
                f"{self._path} has been locked by another writer for {self._wait:g} seconds. "
                "Try again when that program has finished, or stop it."
            ) from error
        if code in _MESSAGES:
            kind = NoSpaceError if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) else StoreError
            raise kind(f"{self._path} {_MESSAGES[code]}") from error


_MESSAGES = {
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. "
    "All that was committed is safe. Free some space and run again.",
    sqlite3.SQLITE_IOERR: "cannot be written or read: the disk is full or failing. "
    "All that was committed is safe. Free some space and run again.",
    sqlite3.SQLITE_NOTADB: "is not a firststory store, and was left alone. Choose another file.",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a backup.",
    sqlite3.SQLITE_READONLY: "is read-only. Check the permissions of the file and its folder, and the free space.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check the permissions of the file and its folder, and the free space.",
}
