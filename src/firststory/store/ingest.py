"""Writing stories, and recognising those that are already stored."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.json import decode

from firststory.core.story import Story
from firststory.store import search, stories
from firststory.store.database import EACH, Database, as_json
from firststory.store.events import derivation
from firststory.store.records import Location


class Row(NamedTuple):
    """A row of the table of stories."""

    number: int
    event: int
    lane: int
    time: float
    shift: int
    claimed: float | None
    arrived: float | None
    zone: float
    voice: int
    place: str | None
    decided_event: int
    new: bool
    novelty: float
    copy_of: int | None
    revision_of: int | None
    version: int
    id: str
    source: str
    url: str
    lang: str
    tags: str
    why: str
    mentions: str
    facets: str
    countries: str
    kind: str
    subject: str
    industries: str
    title: str
    text: str


class Findings(NamedTuple):
    """The columns of a story that its analysis fills."""

    place: str | None
    """The path to its own place: ids with spaces between them."""
    mentions: str
    """As JSON: the ids of places; names, each with its `EntityKind`; dates, with their first and last days."""
    facets: str
    """Without those of the kinds that are `search.GIVEN`."""
    countries: str
    """Their codes, with spaces between them."""
    kind: str
    subject: str
    industries: str
    """With spaces between them."""


class Known(NamedTuple):
    """What is needed to recognise a stored story. A forgotten one has only a number."""

    number: int
    version: int | None
    time: float
    lane: int
    claimed: float | None
    url: str
    title: str
    text: str
    feeds: list[int]


def known(db: Database, keys: Iterable[int]) -> dict[int, list[Known]]:
    """The stories that have each key, oldest first."""
    found: dict[int, list[Known]] = {}
    for key, *story, feeds in db.rows(
        "SELECT key, story, version, time - shift, lane, claimed, url, title, text, "
        "(SELECT group_concat(feed) FROM carried WHERE story = number) "
        f"FROM keys LEFT JOIN stories ON number = story WHERE key IN {EACH}",
        as_json(list(keys)),
    ):
        found.setdefault(key, []).append(Known._make([*story, list(map(int, feeds.split(","))) if feeds else []]))
    return found


def voices(db: Database, numbers: Sequence[int]) -> dict[int, int]:
    sql = f"SELECT json_group_array(json_array(number, voice)) FROM stories WHERE number IN {EACH}"
    return dict(decode(db.value(sql, as_json(numbers)))) if numbers else {}


def first_of_each_source(db: Database, events: Sequence[int]) -> list[tuple[int, str, str, int]]:
    """The event, source, link and voice of each source's first report in these events, oldest first."""
    sql = (
        f"SELECT event, source, url, voice, min(number) first FROM stories WHERE event IN {EACH} AND source != '' "
        "AND copy_of IS NULL AND revision_of IS NULL GROUP BY event, source ORDER BY first"
    )
    sql = f"SELECT json_group_array(json_array(event, source, url, voice)) FROM ({sql})"
    return decode(db.value(sql, as_json(events)), type=list[tuple[int, str, str, int]]) if events else []


def add(db: Database, rows: Sequence[Row], opened: Sequence[tuple[int, int, int]]) -> None:
    """`opened` has each event that the rows open, its storyline, and the storyline that the detector gave it.

    Call `index` before the transaction ends.
    """
    db.insert(f"INSERT INTO stories ({', '.join(Row._fields)})", rows)
    db.insert("INSERT OR IGNORE INTO events (id, storyline, decided_storyline)", opened)
    derivation.refresh(db, {row.event for row in rows})


def index(db: Database, rows: Sequence[Row]) -> None:
    """The more rows at once, the fewer segments the search index has to merge."""
    search.add(db, [(row.number, row.time, row.title, row.text, row.facets, row.lang, row.source) for row in rows])


def times_after(db: Database, number: int) -> tuple[float, float]:
    """The earliest and the latest time of the stories after this one. There must be some."""
    earliest, latest = db.rows("SELECT min(time), max(time) FROM stories WHERE number > ?", number)[0]
    return earliest, latest


def add_keys(db: Database, keys: Iterable[tuple[int, int]]) -> None:
    db.insert("INSERT OR IGNORE INTO keys", sorted(keys))


def add_places(db: Database, places: Iterable[Location]) -> None:
    if not (rows := {(place.id, place.label, place.kind, place.country, place.lat, place.lon) for place in places}):
        return
    sql = f"SELECT json_group_array(json_array(id, label, kind, country, lat, lon)) FROM places WHERE id IN {EACH}"
    rows -= set(map(tuple, decode(db.value(sql, as_json([row[0] for row in rows])))))
    db.insert("REPLACE INTO places", list(rows))


def revise(db: Database, number: int, now: float, story: Story, found: Findings) -> None:
    """Give a story new wording, with its link and what was found in it. Its decision stands."""
    search.remove(db, [number])
    earlier = "SELECT number, ?, title, text, url FROM stories WHERE number = ?"
    db.run(f"INSERT INTO revisions (story, replaced, title, text, url) {earlier}", now, number)
    sql = "UPDATE stories SET title = ?, text = ?, url = coalesce(?, url) WHERE number = ?"
    db.run(sql, story.title, story.text, story.url or None, number)
    search.add_stored(db, [number])
    set_findings(db, {number: found})


def findings(db: Database, numbers: Sequence[int]) -> dict[int, Findings]:
    """With all their facets."""
    sql = f"SELECT number, {', '.join(Findings._fields)} FROM stories WHERE number IN {EACH}"
    return {number: Findings(*row) for number, *row in db.rows(sql, as_json(numbers))}


def set_findings(db: Database, found: Mapping[int, Findings]) -> None:
    """Replace what was found in these stories, by number."""
    changed = {}
    for number, before in findings(db, list(found)).items():
        given = [facet for facet in before.facets.split() if search.is_of_kind(facet, *search.GIVEN)]
        if (after := found[number]._replace(facets=" ".join([found[number].facets, *given]))) != before:
            changed[number] = after
    search.remove(db, list(changed))
    sql = f"UPDATE stories SET {', '.join(f'{column} = ?' for column in Findings._fields)} WHERE number = ?"
    for number, after in changed.items():
        db.run(sql, *after, number)
    search.add_stored(db, list(changed))
    derivation.refresh(db, set(stories.events_of(db, list(changed)).values()))


def note_feeds(db: Database, carried: Sequence[tuple[int, int]]) -> None:
    """Record that these feeds carried these stories, for the first time."""
    db.insert("INSERT INTO carried", carried)
    for feed, count in Counter(feed for _, feed in carried).items():
        db.run("UPDATE feeds SET stories = stories + ? WHERE id = ?", count, feed)


def add_facet(db: Database, number: int, facet: str) -> None:
    search.remove(db, [number])
    db.run("UPDATE stories SET facets = facets || ' ' || ? WHERE number = ?", facet, number)
    search.add_stored(db, [number])
