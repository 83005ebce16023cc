"""Which stories and revisions are an import's own, and taking them out."""

from collections.abc import Sequence

from msgspec.json import decode

from firststory.store import search
from firststory.store.database import EACH, Database, as_json

_HELD = "imported CROSS JOIN stories INDEXED BY stories_in_brief ON number BETWEEN first AND last"


def own_stories(db: Database, id: int) -> list[int]:
    """Those that only this import accounts for: no feed has carried them, and no other standing import holds them."""
    own = "FROM imported WHERE import = ?1"
    overlapping = f"first <= (SELECT max(last) {own}) AND last >= (SELECT min(first) {own})"
    standing = "import IN (SELECT id FROM imports WHERE NOT undone)"
    return db.column(
        f"""
        SELECT number FROM {_HELD} WHERE import = ?1
        INTERSECT SELECT number FROM {_HELD} WHERE stored AND {overlapping}
        EXCEPT SELECT number FROM {_HELD} WHERE import != ?1 AND {standing} AND {overlapping}
        EXCEPT SELECT story FROM carried ORDER BY 1""",
        id,
    )


def count_stored(db: Database, id: int) -> int:
    """How many of the stories that it stored are still there."""
    return int(db.value(f"SELECT count(*) FROM {_HELD} WHERE import = ? AND stored", id))


def has_corrections(db: Database, id: int) -> bool:
    corrected = "SELECT event FROM corrections WHERE NOT undone"
    return bool(db.value(f"SELECT 1 FROM {_HELD} WHERE import = ? AND stored AND event IN ({corrected})", id))


def alerted_wordings(db: Database, id: int) -> set[str]:
    """The titles and texts of its stories whose events have had an alert."""
    alerted = "SELECT s.event FROM alerts JOIN stories s ON s.number = story"
    rows = db.rows(f"SELECT title, text FROM {_HELD} WHERE import = ? AND event IN ({alerted})", id)
    return {words for row in rows for words in row if words}


def drop_keys(db: Database, numbers: Sequence[int]) -> None:
    """Unlike a forgotten story, one whose import was undone may be stored again."""
    db.run(f"DELETE FROM keys WHERE story IN {EACH}", as_json(numbers))


def revisions(db: Database, id: int) -> list[int]:
    return db.column("SELECT id FROM revisions WHERE import = ? ORDER BY id DESC", id)


def undo_revision(db: Database, revision: int) -> list[int]:
    """Take the imported wording out of its story's history. Returns the story if that was its present wording."""
    [(story, version, *wording)] = db.rows(
        "SELECT story, version, title, text, url FROM revisions WHERE id = ?", revision
    )
    later = db.value("SELECT min(id) FROM revisions WHERE story = ? AND id > ?", story, revision)
    db.run("DELETE FROM revisions WHERE id = ?", revision)
    db.run("DELETE FROM keys WHERE key = ? AND story = ?", version, story)
    if later:
        db.run("UPDATE revisions SET title = ?, text = ?, url = ? WHERE id = ?", *wording, later)
        return []
    search.remove(db, [story])
    db.run("UPDATE stories SET title = ?, text = ?, url = ? WHERE number = ?", *wording, story)
    search.add_stored(db, [story])
    return [story]


def mark_undone(db: Database, id: int) -> None:
    """If no later story is left, the calendar goes back too, since wrong dates would have moved it."""
    db.run("UPDATE imports SET undone = 1 WHERE id = ?", id)
    left = "SELECT coalesce(max(number), 0) FROM stories"
    if calendar := db.value(f"SELECT calendar FROM imports WHERE undone AND cursor >= ({left}) ORDER BY id LIMIT 1"):
        db.set("calendar", decode(calendar))
