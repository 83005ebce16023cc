"""What a detector reads in order to catch up with the store: stories, vectors, edits, and where its snapshots stand."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from msgspec.json import decode

from firststory.core.story import Decision, Story
from firststory.store.database import EACH, Database, as_json
from firststory.store.records import moment

_DETAILS = """s.id, iif(s.arrived IS NULL, s.claimed, s.time - s.shift),
    iif(s.arrived IS NULL OR s.time = s.claimed, s.zone, 0), s.source, s.url, s.lang"""


class Position(NamedTuple):
    story: int = 0
    edit: int = 0


class Replay(NamedTuple):
    stories: list[Story]
    decisions: list[Decision]

    def by_number(self) -> dict[int, Story]:
        return {int(decision.id): story for story, decision in zip(self.stories, self.decisions, strict=True)}


class Vector(NamedTuple):
    """The encoder's vector of a story's first wording."""

    story: int
    digest: bytes
    """Of the encoder and the text that it was made from."""
    vector: bytes


def end(db: Database) -> Position:
    last = dict(db.rows("SELECT name, seq FROM sqlite_sequence WHERE name IN ('stories', 'edits')"))
    return Position(last.get("stories", 0), last.get("edits", 0))


def before_last(db: Database, lane: int, count: int) -> int:
    """The number of the story before a lane's last `count`, or 0."""
    return db.value("SELECT number FROM stories WHERE lane = ? ORDER BY 1 DESC LIMIT 1 OFFSET ?", lane, count) or 0


def stories_after(db: Database, lane: int, number: int, limit: int) -> Replay:
    """Stories as the detector first saw them, where it or a person put them. A decision's id is its story's number."""
    rows = db.rows(
        f"""
        SELECT s.number, e.id, e.decided_storyline, coalesce(r.title, s.title), coalesce(r.text, s.text), {_DETAILS}
        FROM stories s CROSS JOIN events e
            ON e.id = iif(s.event = s.decided_event OR s.number IN (SELECT story FROM edits), s.event, s.decided_event)
        LEFT JOIN revisions r ON r.id = (SELECT min(id) FROM revisions WHERE story = s.number)
        WHERE s.number > ? AND s.lane = ? ORDER BY s.number LIMIT ?""",
        number,
        lane,
        limit,
    )
    return Replay([_story(*row[3:]) for row in rows], [Decision(row[0], row[1], row[2], False, 0.0) for row in rows])


def present_wordings(db: Database, numbers: Sequence[int]) -> dict[int, Story]:
    """Stories as analysis reads them, by number."""
    sql = f"SELECT number, title, text, {_DETAILS} FROM stories s WHERE number IN {EACH}"
    return {number: _story(*row) for number, *row in db.rows(sql, as_json(numbers))}


def pruned(db: Database, numbers: Sequence[int]) -> dict[int, int]:
    """Those of these stories that may have lost their text, each with the key of the version that arrived."""
    sql = f"SELECT number, version FROM stories WHERE number IN {EACH} AND pruned AND text = '' ORDER BY number"
    return dict(db.rows(sql, as_json(numbers)))


def _story(title: str, text: str, id: str, time: float | None, zone: int, source: str, url: str, lang: str) -> Story:
    return Story(id=decode(id), title=title, text=text, time=_local(time, zone), source=source, url=url, lang=lang)


def _local(time: float | None, zone: int) -> datetime | None:
    """The zone decides on which day a story was written, and so what "yesterday" means in it."""
    return None if time is None else moment(time + zone).replace(tzinfo=timezone(timedelta(seconds=zone)))


def add_vectors(db: Database, vectors: Sequence[Vector]) -> None:
    db.insert("REPLACE INTO vectors", vectors)


def vectors(db: Database, digests: Mapping[int, bytes]) -> dict[int, bytes]:
    """The vectors of those stories, by number, that have one with the given digest."""
    rows = db.rows(f"SELECT story, digest, vector FROM vectors WHERE story IN {EACH}", as_json(list(digests)))
    return {story: vector for story, digest, vector in rows if digest == digests[story]}


def note_edits(db: Database, numbers: Sequence[int]) -> None:
    db.insert("INSERT INTO edits (story)", [(number,) for number in numbers])


def edits_after(db: Database, edit: int) -> dict[tuple[int | None, int | None], list[int]]:
    """The stories that were moved, by their present event and storyline. Forgotten ones have None for both."""
    moved: dict[tuple[int | None, int | None], list[int]] = {}
    for number, event, storyline in db.rows(
        "SELECT DISTINCT story, e.id, e.decided_storyline FROM edits LEFT JOIN stories s ON s.number = story "
        "LEFT JOIN events e ON e.id = s.event WHERE edits.id > ?",
        edit,
    ):
        moved.setdefault((event, storyline), []).append(number)
    return moved


def announce_snapshot(db: Database, token: str, lane: int, position: Position, model: str) -> None:
    """Call it before the file is written. The last few stay valid, in case the program is killed in between."""
    db.run("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?)", token, lane, *position, model)
    db.run(
        "DELETE FROM snapshots WHERE rowid IN "
        "(SELECT rowid FROM snapshots WHERE lane = ? ORDER BY rowid DESC LIMIT -1 OFFSET 20)",
        lane,
    )


def snapshot_position(db: Database, token: str, lane: int, model: str) -> Position | None:
    """None for a snapshot of another store, of a history that a restored backup undid, or of another model."""
    rows = db.rows("SELECT story, edit FROM snapshots WHERE token = ? AND lane = ? AND model = ?", token, lane, model)
    return Position(*rows[0]) if rows else None
