"""Which story gives a stored event its title, and which is its first report."""

from collections.abc import Sequence
from math import inf

from msgspec.json import decode

from firststory.store import stories
from firststory.store.database import EACH, Database, as_json
from firststory.store.events import choice_cache

# A person who merges two events says that the first report of each belongs.
_VOUCHED = f"""
SELECT s.event, s.number FROM corrections c, json_each(c.before, '$.vouched') v CROSS JOIN stories s
WHERE c.event IN {EACH} AND NOT c.undone AND s.number = v.value AND s.event = c.event
"""


def of_events(db: Database, ids: Sequence[int], until: float = inf) -> dict[int, tuple[int, int]]:
    """By event, the numbers of its title's story and its first report. Each event has a story before `until`."""
    members = dict(zip(ids, stories.of_events(db, ids, until), strict=True))
    chosen = {event: (numbers[0], numbers[0]) for event, numbers in members.items() if len(numbers) == 1}
    for event, kept in db.rows(f"SELECT id, kept FROM events WHERE id IN {EACH} AND kept NOT NULL", as_json(ids)):
        size, titled, report = decode(kept)
        if size == len(members[event]) and {titled, report}.issubset(members[event]):
            chosen[event] = titled, report
    others = {event: numbers for event, numbers in members.items() if event not in chosen}
    leads = stories.leads(db, list(others.values()))
    chosen |= zip(others, choice_cache.chosen(leads, db.beside("choices")), strict=True)
    for event, number in db.rows(_VOUCHED, as_json(ids)):
        titled, report = chosen[event]
        if number in members[event]:
            chosen[event] = titled, min(report, number, key=members[event].index)
    return chosen


def keep(db: Database, ids: Sequence[int]) -> None:
    """Before text is pruned: an event keeps its title and first report until it gains or loses stories."""
    sql = "UPDATE events SET kept = json_array(stories, ?, ?) WHERE id = ? AND stories > 1"
    for event, chosen in of_events(db, ids).items():
        db.run(sql, *chosen, event)
