"""What a follow was taught."""

from typing import NamedTuple

from msgspec.json import decode

from firststory.store.database import Database, as_json


class Lesson(NamedTuple):
    """What one "more like this" or "not this" changed. It holds no text, so that none outlasts its story."""

    time: float
    cursor: int
    """The store's latest story at the time."""
    added: list[int]
    removed: list[int]


def lessons(db: Database, watch: int) -> dict[int, Lesson]:
    """By the story that was taught, oldest first."""
    rows = db.rows("SELECT story, time, cursor, added, removed FROM lessons WHERE watch = ? ORDER BY id", watch)
    return {story: Lesson(time, cursor, decode(added), decode(removed)) for story, time, cursor, added, removed in rows}


def add_lesson(db: Database, watch: int, story: int, lesson: Lesson) -> None:
    row = watch, story, lesson.time, lesson.cursor, as_json(lesson.added), as_json(lesson.removed)
    db.insert("INSERT OR REPLACE INTO lessons (watch, story, time, cursor, added, removed)", [row])


def remove_lesson(db: Database, watch: int, story: int) -> None:
    db.run("DELETE FROM lessons WHERE watch = ? AND story = ?", watch, story)
