"""Each import, and the stories that it held."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from firststory.store.database import Database
from firststory.store.records import Import, moment


class Start(NamedTuple):
    """What is known of an import before its first story."""

    time: float
    name: str
    digest: str
    settings: str
    cursor: int
    calendar: str


def add(db: Database, start: Start) -> int:
    db.insert(f"INSERT INTO imports ({', '.join(Start._fields)})", [start])
    return db.last_id("imports")


def latest(db: Database, limit: int) -> list[Import]:
    return _imports(db, "true ORDER BY id DESC LIMIT ?", limit)


def get(db: Database, id: int) -> Import | None:
    return next(iter(_imports(db, "id = ?", id)), None) if 0 < id < 2**63 else None


def last_standing(db: Database, name: str | None = None) -> Import | None:
    """The latest that has not been undone."""
    return next(iter(_imports(db, "NOT undone AND name = coalesce(?, name) ORDER BY id DESC LIMIT 1", name)), None)


def with_digest(db: Database, digest: str) -> dict[int, str]:
    """The settings of each standing import of these very files, newest first."""
    sql = "SELECT id, settings FROM imports WHERE digest = ? AND digest != '' AND NOT undone ORDER BY id DESC"
    return dict(db.rows(sql, digest))


def _imports(db: Database, where: str, *parameters: Any) -> list[Import]:
    rows = db.rows(f"SELECT id, time, name, stored, revised, undone FROM imports WHERE {where}", *parameters)
    zone = db.zone()
    return [
        Import(id, moment(time, zone), name, new, revised, bool(undone))
        for id, time, name, new, revised, undone in rows
    ]


def note(
    db: Database, id: int, stored: Sequence[int], found: Iterable[int], revised: Sequence[tuple[int, int]]
) -> None:
    """`revised` has each story that it has just revised, with the key of the new wording."""
    runs = [(id, *run, is_new) for is_new, numbers in ((True, stored), (False, found)) for run in _runs(numbers)]
    db.insert("INSERT INTO imported", runs)
    unmarked = "SELECT max(id) FROM revisions WHERE story = ? AND import IS NULL"
    for story, version in reversed(revised):
        db.run(f"UPDATE revisions SET import = ?, version = ? WHERE id = ({unmarked})", id, version, story)
    sql = "UPDATE imports SET stored = stored + ?, revised = revised + ?, undone = 0 WHERE id = ?"
    db.run(sql, len(stored), len(revised), id)


def _runs(numbers: Iterable[int]) -> Iterable[tuple[int, int]]:
    for _, run in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        members = [number for _, number in run]
        yield members[0], members[-1]
