"""Watches, the stories that matched them, their alerts and the outbox."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from firststory.core.wording import shortened, shown_link
from firststory.store.database import EACH, Database, as_json
from firststory.store.records import Alert, moment
from firststory.store.stories import headline

_EXCERPT = 240


class Unsettled(NamedTuple):
    """An event with a match that has not yet been accounted for."""

    watch: int
    event: int
    sources: int
    story: int
    reason: str
    settled_before: bool


class Raised(NamedTuple):
    watch: int
    event: int
    story: int
    reason: str
    development: str | None = None
    """The sentence that is new, where an event that has had its alert raises another."""


class Delivery(NamedTuple):
    """An alert in one address's queue."""

    alert: int
    attempts: int
    tried: float | None
    blame: int
    """How much its failure suggests that the address is down. Cleared when the address accepts an alert."""
    outages: int
    """How many tries in a row had found the address down, when this alert was last tried."""
    rejections: int
    overtaken: int
    """How often the address accepted another alert after failing this one."""
    given_up: bool


def add(db: Database, rule: str, now: float) -> int:
    return int(db.value("INSERT INTO watches (created, rule) VALUES (?, ?) RETURNING id", now, rule))


def rules(db: Database) -> list[tuple[int, float, str]]:
    return db.rows("SELECT id, created, rule FROM watches ORDER BY id")


def rule(db: Database, watch: int) -> tuple[float, str] | None:
    """When it was created, and its rule."""
    return next(iter(db.rows("SELECT created, rule FROM watches WHERE id = ?", watch)), None)


def timed_rules(db: Database) -> list[tuple[int, str]]:
    """Of the watches whose alerts may have to wait."""
    return db.rows(
        "SELECT id, rule FROM watches WHERE json_extract(rule, '$.paused', '$.bundle', '$.quiet') != '[null,null,null]'"
    )


def set_rule(db: Database, watch: int, rule: str) -> None:
    db.run("UPDATE watches SET rule = ? WHERE id = ?", rule, watch)


def remove(db: Database, watch: int) -> None:
    db.run("DELETE FROM outbox WHERE alert IN (SELECT id FROM alerts WHERE watch = ?)", watch)
    for table, column in (("alerts", "watch"), ("matches", "watch"), ("lessons", "watch"), ("watches", "id")):
        db.run(f"DELETE FROM {table} WHERE {column} = ?", watch)


def add_matches(db: Database, found: Iterable[tuple[int, int]]) -> None:
    """Each is a story and a watch."""
    db.insert("INSERT OR IGNORE INTO matches (story, watch, reason)", [(*pair, "") for pair in sorted(found)])


def remove_matches(db: Database, watch: int, numbers: Sequence[int]) -> None:
    db.run(f"DELETE FROM matches WHERE watch = ? AND story IN {EACH}", watch, as_json(numbers))


def matched(db: Database, watch: int) -> list[int]:
    return db.column("SELECT story FROM matches WHERE watch = ?", watch)


def unsettled(db: Database, event_ids: Iterable[int]) -> list[Unsettled]:
    # Matches belong to stories, so a merged or split event still knows that it has had its alert.
    rows = db.rows(
        f"""
        SELECT watch, event, sources, story, (SELECT reason FROM matches WHERE story = g.story AND watch = g.watch), was
        FROM (
            SELECT m.watch, s.event, min(m.story) story, max(m.settled) was
            FROM stories s CROSS JOIN matches m ON m.story = s.number
            WHERE s.event IN {EACH} GROUP BY 1, 2 HAVING NOT min(m.settled)
        ) g JOIN events e ON e.id = g.event ORDER BY story, watch""",
        as_json(list(event_ids)),
    )
    return [Unsettled(*row) for row in rows]


def settle(db: Database, done: Sequence[Unsettled]) -> None:
    sql = f"""UPDATE matches SET settled = 1 WHERE (story, watch) IN (
        SELECT story, watch FROM json_each(?) CROSS JOIN stories ON event = {_field(1)}
        CROSS JOIN matches ON story = number AND watch = {_field(0)} WHERE NOT settled)"""
    db.run(sql, as_json([(one.watch, one.event) for one in done]))


def _field(at: int) -> str:
    return f"json_extract(value, '$[{at}]')"


def mark_waiting(db: Database, short: Sequence[Unsettled]) -> None:
    """These events would have had their alerts, if they had more sources."""
    pairs = f"SELECT {_field(0)}, {_field(1)} FROM json_each(?)"
    sql = f"UPDATE matches SET waiting = 1 WHERE (story, watch) IN ({pairs}) AND NOT waiting"
    db.run(sql, as_json([(one.story, one.watch) for one in short]))


def waiting_events(db: Database, watch: int, since: float) -> list[int]:
    """Those that wait for more sources, and have had a story since this time."""
    sql = """SELECT DISTINCT event FROM matches CROSS JOIN stories ON number = story CROSS JOIN events e ON e.id = event
        WHERE watch = ? AND waiting AND NOT settled AND last_time >= ?"""
    return db.column(sql, watch, since)


def earliest_match(db: Database, watch: int) -> float | None:
    earliest: float | None = db.value(
        "SELECT min(time) FROM matches JOIN stories ON number = story WHERE watch = ?", watch
    )
    return earliest


def add_alerts(db: Database, raised: Sequence[Raised], targets: Mapping[int, Iterable[str]], now: float) -> list[int]:
    """Their ids, without those that their event has already raised. `targets` has each watch's addresses."""
    if not raised:
        return []
    # By story, since an earlier alert may have the id of a merged event, and an edit may have removed its match.
    sql = f"""INSERT OR IGNORE INTO alerts (watch, event, story, reason, development, time)
        SELECT {", ".join(map(_field, range(5)))}, ? FROM json_each(?) WHERE NOT EXISTS (
            SELECT 1 FROM stories s CROSS JOIN alerts a INDEXED BY alerts_by_story ON a.story = s.number
            WHERE s.event = {_field(1)} AND a.watch = {_field(0)}
                AND ({_field(4)} IS NULL OR a.development = {_field(4)})
        ) RETURNING id, watch"""
    added = sorted(db.rows(sql, now, as_json(raised)))
    queued = [(alert, target) for alert, watch in added for target in targets[watch]]
    db.insert("INSERT OR IGNORE INTO outbox (alert, target)", queued)
    return [alert for alert, _ in added]


def alerts(db: Database, limit: int, offset: int = 0, *, watch: int | None = None, after: int = 0) -> list[Alert]:
    """Newest first."""
    return _alerts(db, "a.id > ?1 AND (?2 IS NULL OR a.watch = ?2)", "LIMIT ?3 OFFSET ?4", after, watch, limit, offset)


def alerts_by_id(db: Database, ids: Sequence[int]) -> list[Alert]:
    return _alerts(db, f"a.id IN {EACH}", "", as_json(ids))[::-1]


def _alerts(db: Database, where: str, paging: str, *parameters: object) -> list[Alert]:
    rows = db.rows(
        f"""
        SELECT a.id, a.time, a.watch, json_extract(w.rule, '$.label'), s.event, a.story, s.title,
            substr(s.text, 1, 400), s.url, s.source, a.reason,
            count(o.alert) FILTER (WHERE NOT o.given_up), coalesce(max(o.attempts), 0), coalesce(max(o.error), ''),
            count(o.alert) FILTER (WHERE o.given_up), a.sent, a.unsent, coalesce(a.development, '')
        FROM alerts a CROSS JOIN watches w ON w.id = a.watch CROSS JOIN stories s ON s.number = a.story
        LEFT JOIN outbox o ON o.alert = a.id WHERE {where} GROUP BY a.id ORDER BY a.id DESC {paging}""",
        *parameters,
    )
    zone, found, shown, moment_of = db.zone(), [], cache(_shown), cache(moment)  # many alerts share a story and a time
    for alert, time, watch, label, event, story, title, text, url, source, reason, *delivery in rows:
        texts = *shown(title, text, url, source), shortened(reason)
        found.append(Alert(alert, moment_of(time, zone), watch, shortened(label), event, story, *texts, *delivery))
    return found


def _shown(title: str, text: str, url: str, source: str) -> tuple[str, str, str, str]:
    """Short enough for a message. A story without a title has no excerpt, since its headline is one."""
    excerpt = shortened(" ".join(text.split()), _EXCERPT) if title.strip() else ""
    return headline(title, text), excerpt, shown_link(url), shortened(source)


def waiting_targets(db: Database) -> list[str]:
    return [target for (target,) in db.rows("SELECT DISTINCT target FROM outbox WHERE NOT given_up")]


def queue(
    db: Database, target: str, held: Mapping[int, tuple[float, float]] | None = None, including: int = 0
) -> list[Delivery]:
    """Oldest first. Of the alerts that were never tried, only the oldest, the newest and `including`.

    `held` leaves out a watch's alerts that were raised between two times.
    """
    own, parameters = "FROM outbox WHERE target = ?1", [target, including]
    if held:
        since, until = (f"""json_extract(?3, '$."' || watch || '"[{end}]')""" for end in (0, 1))
        own += f" AND NOT EXISTS (SELECT 1 FROM alerts WHERE id = alert AND time > {since} AND time <= {until})"
        parameters.append(as_json(held))
    untried = f"{own} AND attempts = 0"
    sql = f"""
        SELECT {", ".join(Delivery._fields)} {own} AND attempts > 0
        UNION ALL SELECT {", ".join(Delivery._fields)} {untried}
            AND alert IN (?2, (SELECT min(alert) {untried}), (SELECT max(alert) {untried}))
        ORDER BY alert"""
    return list(map(Delivery._make, db.rows(sql, *parameters)))


def bundle(db: Database, target: str, watch: int, until: float, last: int) -> list[int]:
    """A watch's alerts that wait for the address, and were raised up to a time or up to an id. Oldest first."""
    sql = """SELECT alert FROM outbox CROSS JOIN alerts ON id = alert
        WHERE target = ? AND NOT given_up AND watch = ? AND (time <= ? OR id <= ?)"""
    return sorted(db.column(sql, target, watch, until, last))


def queues_of(db: Database, watch: int) -> dict[str, tuple[int, str]]:
    """For each address, how many of the watch's alerts it has not accepted, and an error."""
    sql = "SELECT target, count(*), max(error) FROM alerts JOIN outbox ON alert = id WHERE watch = ? GROUP BY target"
    return {target: (count, error) for target, count, error in db.rows(sql, watch)}


def make_due(db: Database) -> None:
    """Let every failed delivery be tried again at once."""
    if db.value("SELECT 1 FROM outbox WHERE tried NOT NULL LIMIT 1"):
        db.run("UPDATE outbox SET tried = NULL WHERE tried NOT NULL")


def requeue(db: Database) -> None:
    """Queue the deliveries that were given up."""
    fresh = "attempts = 0, tried = NULL, blame = 0, outages = 0, rejections = 0, overtaken = 0, given_up = 0"
    db.run(f"UPDATE outbox SET {fresh} WHERE given_up")


def delivered(db: Database, ids: Sequence[int], target: str) -> None:
    """The address is up, so its earlier failures now count against those alerts."""
    db.run(f"DELETE FROM outbox WHERE alert IN {EACH} AND target = ?", as_json(ids), target)
    db.run(f"UPDATE alerts SET sent = sent + 1 WHERE id IN {EACH}", as_json(ids))
    cleared = "overtaken = overtaken + 1, blame = 0, outages = 0"
    db.run(f"UPDATE outbox SET {cleared} WHERE target = ? AND attempts > 0 AND blame", target)


def failed(db: Database, target: str, delivery: Delivery, error: str, bundled: Sequence[int]) -> None:
    """The alerts that were `bundled` with it share its fate, but the address is blamed only once."""
    assignments = ", ".join(f"{name} = ?" for name in Delivery._fields[1:])
    sql = f"UPDATE outbox SET {assignments}, error = ? WHERE alert IN {EACH} AND target = ?"
    db.run(sql, *delivery._replace(blame=0)[1:], error, as_json(bundled), target)
    db.run(sql, *delivery[1:], error, as_json([delivery.alert]), target)
    if delivery.outages:
        db.run("UPDATE outbox SET error = ?1 WHERE target = ?2 AND attempts = 0 AND error != ?1", error, target)


def readdress(db: Database, watch: int, removed: str, targets: Sequence[str]) -> None:
    """Move the alerts that wait for a removed address to these. Without any, they count as unsent."""
    waiting = "FROM outbox WHERE target = ? AND alert IN (SELECT id FROM alerts WHERE watch = ?)"
    stranded = db.column(f"SELECT alert {waiting}", removed, watch)
    db.run(f"DELETE {waiting}", removed, watch)
    db.insert("INSERT OR IGNORE INTO outbox (alert, target)", [(a, target) for a in stranded for target in targets])
    if not targets:
        db.run(f"UPDATE alerts SET unsent = unsent + 1 WHERE id IN {EACH}", as_json(stranded))
