"""Items that were fetched and are yet to be decided. One with an error has been set aside."""

from collections.abc import Sequence

from firststory.core.batches import MOST_CHARACTERS
from firststory.store.database import EACH, Database, as_json


def add(db: Database, feed: int, items: Sequence[tuple[float, int | None, str]]) -> None:
    """Each is its time, the key of its wording, and its JSON."""
    db.insert("INSERT INTO inbox (feed, time, version, item)", [(feed, *item) for item in items])


def last_id(db: Database) -> int:
    return db.last_id("inbox")


def versions(db: Database, feed: int) -> set[int]:
    return set(db.column("SELECT version FROM inbox WHERE feed = ? AND version NOT NULL", feed))


def waiting(db: Database, last: int, limit: int) -> list[tuple[int, int]]:
    """Ids up to `last`, each with its count of attempts. Oldest first, whichever feed they came from.

    Long items come fewer at a time, since the memory that analysis needs grows with a batch's text.
    """
    return db.rows(
        "SELECT id, attempts FROM (SELECT *, sum(size) OVER (ORDER BY time, id) - size AS before FROM ("
        "SELECT id, attempts, time, (SELECT length(item) FROM inbox WHERE id = oldest.id) AS size FROM ("
        "SELECT id, attempts, time FROM inbox WHERE error = '' AND id <= ? ORDER BY time, id LIMIT ?) AS oldest"
        ")) WHERE before < ? ORDER BY time, id",
        last,
        limit,
        MOST_CHARACTERS,
    )


def items(db: Database, ids: Sequence[int]) -> list[str]:
    rows = dict(db.rows(f"SELECT id, item FROM inbox WHERE id IN {EACH}", as_json(ids)))
    return [rows[row] for row in ids if row in rows]


def has(db: Database, row: int) -> bool:
    return bool(db.value("SELECT 1 FROM inbox WHERE id = ?", row))


def count_attempts(db: Database, ids: Sequence[int], step: int) -> None:
    db.run(f"UPDATE inbox SET attempts = attempts + ? WHERE id IN {EACH}", step, as_json(ids))


def remove(db: Database, ids: Sequence[int]) -> int:
    return db.run(f"DELETE FROM inbox WHERE id IN {EACH}", as_json(ids))


def set_aside(db: Database, row: int, error: str) -> list[tuple[int, str]]:
    """Returns its feed and title, unless it has gone meanwhile."""
    title = "substr(iif(json_valid(item), json_extract(item, '$.story.title'), NULL), 1, 100)"
    sql = f"UPDATE inbox SET error = ? WHERE id = ? RETURNING feed, coalesce({title}, '')"
    found = db.rows(sql, error, row)
    db.run("DELETE FROM inbox WHERE id = ? AND feed IN (SELECT id FROM feeds WHERE removed)", row)
    return found


def set_aside_sources(db: Database) -> dict[int, str]:
    source = "coalesce(json_extract(item, '$.story.source'), '')"
    return dict(db.rows(f"SELECT id, {source} FROM inbox WHERE error != '' AND json_valid(item)"))


def restore(db: Database) -> None:
    db.run("UPDATE inbox SET error = '', attempts = 0 WHERE error != ''")
