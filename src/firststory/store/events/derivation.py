"""An event's counts, times and place, which are derived from its stories."""

from collections.abc import Iterable, Sequence

from msgspec.json import decode

from firststory.store.database import EACH, Database, as_json, chunks
from firststory.summaries.places import agreed_place


def _from_stories(event: str, until: str) -> str:
    return f"FROM stories WHERE event = {event}" + (f" AND time < {until}" if until else "")


def reports_among_filler(what: str, event: str, until: str = "") -> str:
    """SQL for an aggregate of an event's reports before a time, if most of its stories by then are filler. Else null.

    Only those reports count as sources, so that a report is neither hidden nor lifted by adverts.
    """
    known = _from_stories(event, until)
    filler = f"(SELECT count(*) {known} AND kind = 'filler')"
    return f"""CASE WHEN {filler} AND 2 * {filler} > (SELECT count(*) {known})
        THEN (SELECT {what} {known} AND kind IN ('report', 'unknown')) END"""


def sql_for(event: str, until: str = "") -> str:
    """SQL for the `DERIVED` columns, from an event's stories before a time."""
    return f"""
    SELECT size, coalesce(nullif(reporting, 0), voices) sources, began, ended, lowest, highest, reporting IS 0 filler
    FROM (
        SELECT count(*) size, count(DISTINCT voice) voices, min(time) began, max(time) ended, min(number) lowest,
            max(number * (lane = 0)) highest, {reports_among_filler("count(DISTINCT voice)", event, until)} reporting
        {_from_stories(event, until)})"""


DERIVED = "stories, sources, first_time, last_time, first_number, last_number, filler"
DERIVATION = sql_for("events.id")
# A story's `place` is the path to its main place: ids with spaces between them.
_VOTES = f"""
SELECT json_group_array(json_array(id, stories, place, json((
    SELECT json_group_object(place, n) FROM (
        SELECT place, count(*) n FROM stories WHERE event = events.id AND place NOT NULL
        GROUP BY place ORDER BY min(number))
)))) FROM events WHERE id IN {EACH}
"""


def refresh(db: Database, ids: Iterable[int]) -> None:
    listed = sorted(ids)
    db.run(f"UPDATE events SET ({DERIVED}) = ({DERIVATION}) WHERE id IN {EACH}", as_json(listed))
    if places := outdated_places(db, listed):
        db.run("UPDATE events SET place = value FROM json_each(?) WHERE events.id = CAST(key AS INT)", as_json(places))


def outdated_places(db: Database, ids: Sequence[int]) -> dict[int, str | None]:
    """The place that its stories agree on, for each of these events that has another."""
    return {
        event: due
        for some in chunks(ids)
        for event, size, place, votes in decode(db.value(_VOTES, as_json(some)))
        if (due := agreed(votes, size)) != place
    }


def agreed(votes: dict[str, int], size: int) -> str | None:
    return agreed_place({tuple(path.split()): n for path, n in votes.items()}, size)
