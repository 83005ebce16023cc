"""Feeds, what was fetched from them and is yet to be decided, and the gaps in collection."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.json import decode

from firststory.store.database import EACH, Database, as_json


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
    sql = f"SELECT {', '.join(FeedRow._fields)} FROM feeds WHERE NOT removed AND {where} ORDER BY id"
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
    db.run("UPDATE feeds SET removed = 1, url = id, moved = '' WHERE id = ?", feed)
    db.run("DELETE FROM gaps WHERE feed = ?", feed)


def add_to_inbox(db: Database, items: Sequence[tuple[float, str]]) -> None:
    db.insert("INSERT INTO inbox (time, item)", items)


def inbox(db: Database, limit: int = -1) -> list[tuple[int, str]]:
    """Oldest first, whichever feed they came from."""
    sql = "SELECT id, item FROM inbox WHERE id IN (SELECT id FROM inbox ORDER BY time, id LIMIT ?) ORDER BY time, id"
    return db.rows(sql, limit)


def remove_from_inbox(db: Database, ids: Sequence[int]) -> None:
    db.run(f"DELETE FROM inbox WHERE id IN {EACH}", as_json(ids))


def add_gap(db: Database, missed: Missed) -> None:
    db.insert("INSERT INTO gaps", [missed])


def gaps(db: Database, since: float, until: float) -> list[Missed]:
    return list(map(Missed._make, db.rows("SELECT * FROM gaps WHERE until > ? AND since < ?", since, until)))
