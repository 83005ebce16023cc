"""Feeds, the hosts that asked for a pause, and the gaps in collection."""

from typing import Any, NamedTuple

from msgspec.json import decode

from firststory.store.database import Database, as_json


class FeedRow(NamedTuple):
    """Its `url` may hold a password."""

    id: int
    url: str
    title: str
    tags: list[str]
    full_text: bool
    added: float
    link: str
    moved: str
    etag: str
    modified: str
    ttl: float
    newest: float | None
    tried: float | None
    succeeded: float | None
    due: float
    not_before: float
    failures: int
    error: str
    stories: int
    paused: bool
    set_aside: int
    undecided: int


class Missed(NamedTuple):
    feed: int
    since: float
    until: float
    cause: str


def subscribed(db: Database) -> list[FeedRow]:
    return _rows(db, "true")


def get(db: Database, feed: int) -> FeedRow | None:
    return next(iter(_rows(db, "id = ?", feed)), None)


def with_url(db: Database, url: str) -> FeedRow | None:
    """At its first address, or at the one that it has moved to."""
    return next(iter(_rows(db, "url = ?", url) or _rows(db, "moved = ?", url)), None)


def _rows(db: Database, where: str, *parameters: Any) -> list[FeedRow]:
    items = "SELECT count(*) FROM inbox WHERE feed = feeds.id AND inbox.error"
    columns = ", ".join([*FeedRow._fields[:-2], f"({items} != '')", f"({items} = '')"])
    sql = f"SELECT {columns} FROM feeds WHERE NOT removed AND {where} ORDER BY id"
    rows = map(FeedRow._make, db.rows(sql, *parameters))
    return [row._replace(tags=decode(str(row.tags))) for row in rows]


def with_tag(db: Database, tag: str) -> list[int]:
    """Removed feeds too, because their stories are still there."""
    rows = db.rows("SELECT id, tags FROM feeds")
    return [feed for feed, tags in rows if tag.strip().casefold() in map(str.casefold, decode(tags))]


def add(db: Database, url: str, now: float) -> FeedRow:
    db.run("INSERT INTO feeds (url, added) VALUES (?, ?)", url, now)
    return _rows(db, "url = ?", url)[0]


def update(db: Database, feed: int, **columns: Any) -> None:
    assignments = ", ".join(f"{name} = ?" for name in columns)
    values = (as_json(value) if name == "tags" else value for name, value in columns.items())
    db.run(f"UPDATE feeds SET {assignments} WHERE id = ?", *values, feed)


def remove(db: Database, feed: int) -> None:
    """The row stays, for its tags. The address goes, because it may hold a password."""
    db.run("UPDATE feeds SET removed = 1, url = id, moved = '', listing = '' WHERE id = ?", feed)
    db.run("DELETE FROM inbox WHERE feed = ?", feed)
    db.run("DELETE FROM gaps WHERE feed = ?", feed)


def listing(db: Database, feed: int) -> str:
    """JSON of what the feed showed at its last poll. Empty if that is not known."""
    return str(db.value("SELECT listing FROM feeds WHERE id = ?", feed))


def pause(db: Database, host: str, since: float, until: float) -> None:
    with db.writing():
        db.run("DELETE FROM pauses WHERE until < ?", since)
        db.run("INSERT OR REPLACE INTO pauses VALUES (?, ?, ?)", host, since, until)


def pause_of(db: Database, host: str) -> tuple[float, float] | None:
    return next(iter(db.rows("SELECT since, until FROM pauses WHERE host = ?", host)), None)


def add_gap(db: Database, missed: Missed) -> None:
    db.insert("INSERT INTO gaps", [missed])


def remove_gaps(db: Database, cause: str) -> None:
    db.run("DELETE FROM gaps WHERE cause = ?", cause)


def remove_gaps_around(db: Database, feed: int, cause: str, time: float) -> None:
    db.run("DELETE FROM gaps WHERE until > ?1 AND since <= ?1 AND feed = ?2 AND cause = ?3", time, feed, cause)


def gaps(db: Database, since: float, until: float) -> list[Missed]:
    return list(map(Missed._make, db.rows("SELECT * FROM gaps WHERE until > ? AND since <= ?", since, until)))
