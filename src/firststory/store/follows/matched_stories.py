"""A follow's matches."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from msgspec.json import decode

from firststory.store.database import EACH, Database, as_json


class Match(NamedTuple):
    reason: str
    likeness: float | None
    """To the follow's examples. None until it is worked out."""


def matches(db: Database, watch: int, numbers: Iterable[int] | None = None) -> dict[int, Match]:
    """All of a follow's, or those among `numbers`."""
    sql = "SELECT json_group_object(story, json_array(reason, likeness)) FROM matches WHERE watch = ?"
    found = (
        db.value(sql, watch)
        if numbers is None
        else db.value(f"{sql} AND story IN {EACH}", watch, as_json(list(numbers)))
    )
    return decode(found, type=dict[int, Match])


def latest_matches(db: Database, watch: int, since: float, until: int, limit: int) -> list[int]:
    """Of the last `limit` up to the number `until`, those that are dated `since` or later."""
    sql = """SELECT story FROM (SELECT story FROM matches WHERE watch = ? AND story <= ? ORDER BY story DESC LIMIT ?)
        CROSS JOIN stories INDEXED BY stories_in_brief ON number = story WHERE time >= ?"""
    return db.column(sql, watch, until, limit, since)


def set_matches(db: Database, watch: int, found: Mapping[int, Match]) -> None:
    """A match that is already there keeps its reason."""
    if found:
        sql = """INSERT INTO matches (story, watch, reason, likeness)
            SELECT CAST(key AS INT), ?, json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)
            WHERE EXISTS (SELECT 1 FROM stories WHERE number = CAST(key AS INT))
            ON CONFLICT DO UPDATE SET likeness = excluded.likeness"""
        db.run(sql, watch, as_json(found))


def clear_likeness(db: Database, watch: int) -> None:
    db.run("UPDATE matches SET likeness = NULL WHERE watch = ?", watch)


def checksums(db: Database, watches: Iterable[int]) -> dict[int, tuple[int, int]]:
    """For each follow, two numbers that change when its matches do."""
    sql = """SELECT json_group_object(value, json((
        SELECT json_array(count(*), coalesce(sum(story), 0)) FROM matches WHERE watch = value))) FROM json_each(?)"""
    return decode(db.value(sql, as_json(list(watches))), type=dict[int, tuple[int, int]])


def in_alerted_events(
    db: Database, watches: Iterable[int], new: Iterable[int], revised: Collection[int]
) -> list[tuple[int, int, int]]:
    """The story, event and watch of each of these matches in a settled event. A new one must not be its first."""
    sql = f"""SELECT story, event, watch
        FROM matches m CROSS JOIN stories s INDEXED BY stories_in_brief ON number = story
        WHERE story IN {EACH} AND +watch IN {EACH} AND settled AND (story IN {EACH} OR EXISTS (
            SELECT 1 FROM stories CROSS JOIN matches ON story = number
            WHERE event = s.event AND watch = m.watch AND number < s.number))
        ORDER BY story, watch"""
    return db.rows(sql, as_json([*new, *revised]), as_json(list(watches)), as_json(list(revised)))
