"""How the older stories were grouped before an import, so that undoing it also undoes the mending that it caused."""

from firststory.store import mending, options
from firststory.store.database import Database
from firststory.store.mending import Progress

MOST_COPIES = 5
"""Each takes up to 0.6 MB."""
_LINK = "lane, story, event, storyline, may_alert, candidates"


def save(db: Database, cursor: int) -> None:
    """Call it before the import that began at this cursor stores anything."""
    with db.writing():
        older = "SELECT DISTINCT cursor FROM links_before WHERE cursor < ?1 ORDER BY 1 DESC LIMIT ?2"
        db.run(f"DELETE FROM links_before WHERE cursor NOT IN ({older})", cursor, MOST_COPIES - 1)
        for lane, progress in mending.all_progress(db).items():
            db.run(
                """INSERT INTO links_before SELECT ?1, l.lane, story, l.event, l.storyline, may_alert, candidates,
                    e.id, e.storyline, story IN (SELECT story FROM links WHERE lane = ?2 ORDER BY 1 DESC LIMIT ?3)
                FROM links l CROSS JOIN stories s ON s.number = story CROSS JOIN events e ON e.id = s.event
                WHERE l.lane = ?2 AND story <= ?1""",
                cursor,
                lane,
                progress.fresh,
            )


def restore(db: Database) -> None:
    """Go back to the earliest copy after which no story is left, if there is one. Corrections stand."""
    cursor = db.value("SELECT min(cursor) FROM links_before WHERE cursor >= (SELECT max(number) FROM stories)")
    if cursor is None:
        return
    _show(db, cursor)
    db.run("DELETE FROM links")
    db.run(f"INSERT INTO links ({_LINK}) SELECT {_LINK} FROM links_before WHERE cursor = ?", cursor)
    for lane, fresh in db.rows("SELECT lane, sum(fresh) FROM links_before WHERE cursor = ? GROUP BY 1", cursor):
        mending.set_progress(db, lane, Progress(fresh, is_shown=False))
    mending.hold(db, db.column("SELECT id FROM events WHERE corrected"))
    db.run("DELETE FROM links_before WHERE cursor >= ?", cursor)
    options.require_rebuild(db)  # a running program holds the links that it has read


def _show(db: Database, cursor: int) -> None:
    rows = db.rows(
        """SELECT story, s.event, shown_event, shown_storyline FROM links_before CROSS JOIN stories s ON number = story
        WHERE cursor = ? AND NOT EXISTS (SELECT 1 FROM events WHERE id IN (s.event, shown_event) AND corrected)""",
        cursor,
    )
    moves = [(story, now, before) for story, now, before, _ in rows if now != before]
    mending.regroup(db, moves, {event: storyline for *_, event, storyline in rows}, {})
    for _, now, before in moves:  # an event that the import's mending opened leads back to where its stories came from
        db.run("UPDATE events SET merged_into = ? WHERE id = ? AND NOT stories", before, now)
