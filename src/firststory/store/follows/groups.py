"""The stories and matches of events and storylines."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.json import decode

from firststory.store.database import EACH, Database, as_json


class Group(NamedTuple):
    event: int
    storyline: int
    stories: int


def sizes(db: Database, storylines: Collection[int], since: float) -> list[Group]:
    """The events of these storylines that have had a story since then."""
    sql = f"""SELECT json_group_array(json_array(id, storyline, stories)) FROM events INDEXED BY events_by_storyline
        WHERE storyline IN {EACH} AND last_time >= ?"""
    return decode(db.value(sql, as_json(list(storylines)), since), type=list[Group])


def matched(db: Database, storylines: Collection[int], since: float) -> list[tuple[int, Group]]:
    """As `sizes`, but counting each watch's matches."""
    sql = f"""SELECT json_group_array(json_array(watch, json_array(event, storyline, n))) FROM (
        SELECT watch, event, storyline, count(*) n FROM events e INDEXED BY events_by_storyline
        CROSS JOIN stories ON event = e.id CROSS JOIN matches ON story = number
        WHERE storyline IN {EACH} AND last_time >= ? GROUP BY 1, 2)"""
    return decode(db.value(sql, as_json(list(storylines)), since), type=list[tuple[int, Group]])


def groups_of(db: Database, numbers: Iterable[int]) -> list[Group]:
    """How many of these stories each event has."""
    sql = f"""SELECT json_group_array(json_array(event, storyline, n)) FROM (
        SELECT event, storyline, count(*) n FROM stories INDEXED BY stories_in_brief CROSS JOIN events e ON e.id = event
        WHERE number IN {EACH} GROUP BY event)"""
    return decode(db.value(sql, as_json(list(numbers))), type=list[Group])


def memberships(db: Database, numbers: Iterable[int]) -> dict[int, tuple[int, int]]:
    """The event and storyline of each of these stories that is there."""
    sql = f"""SELECT json_group_object(number, json_array(event, storyline))
        FROM stories INDEXED BY stories_in_brief CROSS JOIN events e ON e.id = event WHERE number IN {EACH}"""
    return decode(db.value(sql, as_json(list(numbers))), type=dict[int, tuple[int, int]])


def of_storylines(db: Database, storylines: Collection[int], limit: int) -> list[int]:
    """The stories that arrived last."""
    sql = f"""SELECT number FROM events e CROSS JOIN stories ON event = e.id WHERE storyline IN {EACH}
        ORDER BY number DESC LIMIT ?"""
    return db.column(sql, as_json(list(storylines)), limit)


def of_events(db: Database, events: Collection[int], limit: int) -> list[int]:
    """The last `limit` stories of each event."""
    sql = """SELECT number FROM json_each(?) CROSS JOIN stories
        WHERE number IN (SELECT number FROM stories WHERE event = value ORDER BY time DESC, number DESC LIMIT ?)"""
    return db.column(sql, as_json(list(events)), limit)
