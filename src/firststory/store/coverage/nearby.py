"""The news around an event, which tells who could have been expected to cover it."""

from collections.abc import Sequence

from firststory.store.database import EACH, Database, as_json

_SOURCE = "s.source, iif(s.source = '', s.url, '')"


def events_of_size(db: Database, since: float, until: float, like: int, most: int) -> list[int]:
    """The period's events with several stories, from those with about as many sources as `like`."""
    sql = """SELECT id FROM events INDEXED BY events_by_start WHERE first_time BETWEEN ?1 AND ?2 AND stories > 1
        ORDER BY max(sources, ?3) * 1.0 / min(sources, ?3), abs(first_time - (?1 + ?2) / 2) LIMIT ?4"""
    return db.column(sql, since, until, like, most)


def events_of_storylines_with(db: Database, events: Sequence[int], since: float, until: float) -> list[int]:
    """Only those of the period, since a storyline may run for years."""
    sql = f"""SELECT id FROM events WHERE storyline IN (SELECT storyline FROM events WHERE id IN {EACH})
        AND first_time BETWEEN ? AND ?"""
    return db.column(sql, as_json(events), since, until)


def sources_between(db: Database, since: float, until: float) -> list[tuple[str, str]]:
    """Each as its name and, where that is empty, a link."""
    return db.rows(f"SELECT DISTINCT {_SOURCE} FROM stories s WHERE time BETWEEN ? AND ?", since, until)


def sources_of_storyline(db: Database, storyline: int) -> list[tuple[str, str]]:
    sql = f"SELECT DISTINCT {_SOURCE} FROM events e CROSS JOIN stories s ON s.event = e.id"
    return db.rows(f"{sql} WHERE e.storyline = ? AND s.kind != 'filler'", storyline)
