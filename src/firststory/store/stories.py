"""Reading stories."""

from collections.abc import Iterable, Sequence
from datetime import date, tzinfo
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct
from msgspec.json import decode

from firststory.analysis.mentions import EntityKind
from firststory.core.story import Story
from firststory.core.wording import shortened, web_link
from firststory.store import search
from firststory.store.database import EACH, Database, as_json
from firststory.store.fulltext import queries
from firststory.store.records import Dates, Location, Name, Revision, StoredStory, moment, moment_or_none
from firststory.store.search import Selection

if TYPE_CHECKING:
    from firststory.summaries.sample import Sample

# One row for all the stories: each row that SQLite returns costs a wait for the interpreter's lock.
_STORIES = f"""
SELECT json_group_array(json_array(
    s.number, json(s.id), s.event, e.storyline, s.new, s.title, s.text, s.source, s.url, s.lang, json(s.tags), s.why,
    s.event != s.decided_event, s.copy_of, s.revision_of, s.lane, s.countries, json(s.mentions), s.novelty,
    s.kind, s.subject, s.industries,
    (SELECT count(*) FROM revisions WHERE story = s.number),
    (SELECT json_group_array(feed) FROM carried WHERE story = s.number),
    CAST(round(s.time * 1e3) AS INT), CAST(round((s.claimed + s.shift) * 1e3) AS INT),
    CAST(round(s.arrived * 1e3) AS INT)
)) FROM stories s JOIN events e ON e.id = s.event WHERE s.number IN {EACH}
"""
_MEMBERS = """
SELECT json_group_array(json((
    SELECT json_group_array(number) FROM (
        SELECT number FROM stories WHERE event = e.value AND time < ? ORDER BY time, number)
))) FROM json_each(?) e
"""
_LEADS = f"""
SELECT json_group_array(json_array(
    number, substr(title, 1, ?1), substr(text, 1, ?1),
    CAST(round(time * 1e3) AS INT), source, url, lang, kind
)) FROM stories WHERE number IN {EACH}
"""


class _Lead(NamedTuple):
    number: int
    title: str
    text: str
    milliseconds: int
    source: str
    url: str
    lang: str
    kind: str


class Leads(NamedTuple):
    """All that is read of a group of stories to describe it."""

    rows: tuple[_Lead, ...]
    size: int
    zone: tzinfo

    def sample(self) -> "Sample":
        """A sampled story has its number as its id."""
        from firststory.summaries.sample import Sample

        stories = tuple(_lead(row, self.zone) for row in self.rows)
        return Sample(stories, tuple(row.kind for row in self.rows), self.size)


class _Mentions(NamedTuple):
    places: list[str]
    names: list[tuple[str, int]]
    dates: list[tuple[str, int, int]]


class _Row(Struct, array_like=True, gc=False):
    """Times are in milliseconds, because SQLite's JSON keeps too few digits of a float."""

    number: int
    id: Any
    event: int
    storyline: int
    new: int
    title: str
    text: str
    source: str
    url: str
    lang: str
    tags: tuple[str, ...]
    why: str
    moved: int
    copy_of: int | None
    revision_of: int | None
    lane: int
    countries: str
    mentions: _Mentions
    novelty: float
    kind: str
    subject: str
    industries: str
    revisions: int
    feeds: tuple[int, ...]
    time: int
    claimed: int | None
    arrived: int | None


def cursor(db: Database) -> int:
    return db.last_id("stories")


def get(db: Database, numbers: Sequence[int]) -> list[StoredStory]:
    """In the order given, without those that are not there."""
    rows = decode(db.value(_STORIES, as_json(numbers)), type=list[_Row])
    places = locations(db, {place for row in rows for place in row.mentions.places})
    zone = db.zone()
    found = {row.number: _story(row, places, zone) for row in rows}
    return [found[number] for number in numbers if number in found]


def _story(row: _Row, known: dict[str, Location], zone: tzinfo) -> StoredStory:
    places, names, dates = row.mentions
    time = moment(row.time / 1e3, zone)
    return StoredStory(
        id=row.number if row.id is None else row.id,
        event=row.event,
        storyline=row.storyline,
        new=bool(row.new),
        title=row.title,
        text=row.text,
        number=row.number,
        time=time,
        claimed=time if row.claimed == row.time else moment_or_none(row.claimed and row.claimed / 1e3, zone),
        arrived=moment_or_none(row.arrived and row.arrived / 1e3, zone),
        source=row.source,
        url=web_link(row.url),
        lang=row.lang,
        kind=row.kind,
        subject=row.subject,
        industries=tuple(row.industries.split()),
        tags=row.tags,
        novelty=row.novelty,
        why=row.why,
        moved=bool(row.moved),
        copy_of=row.copy_of,
        revision_of=row.revision_of,
        revisions=row.revisions,
        backfill=row.lane != 0,
        feeds=row.feeds,
        countries=tuple(row.countries.split()),
        places=tuple([known[place] for place in places]),
        names=tuple([Name(shortened(name), bool(kind)) for name, kind in names if kind != EntityKind.OTHER]),
        dates=tuple([Dates(words, date.fromordinal(first), date.fromordinal(last)) for words, first, last in dates]),
        headline=headline(row.title, row.text),
    )


def names_of(db: Database, numbers: Sequence[int]) -> list[tuple[str, str, list[tuple[str, EntityKind]]]]:
    """Each story's `lang`, source and names of every kind, in order of arrival."""
    sql = f"""SELECT json_group_array(json_array(lang, source, json(json_extract(mentions, '$[1]'))))
        FROM stories WHERE number IN {EACH}"""
    return decode(db.value(sql, as_json(numbers)), type=list[tuple[str, str, list[tuple[str, EntityKind]]]])


def headline(title: str, text: str) -> str:
    return Story(title=title, text=text).headline


def locations(db: Database, ids: Iterable[str]) -> dict[str, Location]:
    sql = f"SELECT json_group_array(json_array(id, label, kind, country, lat, lon)) FROM places WHERE id IN {EACH}"
    return {row[0]: Location(*row) for row in decode(db.value(sql, as_json(list(ids))))}


def newest(db: Database, selection: Selection, limit: int, offset: int = 0) -> list[int]:
    source, parameters, order = search.source_of(selection)
    return db.column(f"SELECT s.number {source} ORDER BY {order} LIMIT ? OFFSET ?", *parameters, limit, offset)


def selected(db: Database, selection: Selection, after: int = 0) -> list[int]:
    """In order of arrival."""
    source, parameters, _ = search.source_of(selection)
    return sorted(db.column(f"SELECT s.number {source} AND +s.number > ?", *parameters, after))


def after(db: Database, number: int, limit: int) -> list[int]:
    return db.column("SELECT number FROM stories WHERE number > ? ORDER BY number LIMIT ?", number, limit)


def before(db: Database, number: int, limit: int) -> list[int]:
    """The last to arrive first."""
    return db.column("SELECT number FROM stories WHERE number < ? ORDER BY number DESC LIMIT ?", number, limit)


def by_time(db: Database, numbers: Iterable[int]) -> list[int]:
    return db.column(f"SELECT number FROM stories WHERE number IN {EACH} ORDER BY time, number", as_json(list(numbers)))


def of_event(db: Database, event: int, limit: int = -1) -> list[int]:
    """Oldest first."""
    return db.column("SELECT number FROM stories WHERE event = ? ORDER BY time, number LIMIT ?", event, limit)


def of_events(db: Database, events: Sequence[int], until: float = inf) -> list[list[int]]:
    """The numbers of each event's stories from before `until`, oldest first."""
    return decode(db.value(_MEMBERS, until, as_json(events)), type=list[list[int]])


def leads(db: Database, groups: Sequence[Sequence[int]]) -> list[Leads]:
    """Each group has the numbers of stored stories, oldest first."""
    from firststory.summaries.sample import READ_CHARACTERS, to_read  # not at the top, since it loads NumPy

    read, zone = list(map(to_read, groups)), db.zone()
    numbers = as_json([number for some in read for number in some])
    found = {row.number: row for row in decode(db.value(_LEADS, READ_CHARACTERS, numbers), type=list[_Lead])}
    return [
        Leads(tuple(map(found.__getitem__, some)), len(group), zone) for some, group in zip(read, groups, strict=True)
    ]


def samples(db: Database, groups: Sequence[Sequence[int]]) -> list["Sample"]:
    return [one.sample() for one in leads(db, groups)]


@lru_cache(1 << 13)  # pages ask for the same stories again and again
def _lead(row: _Lead, zone: tzinfo) -> Story:
    from firststory.summaries.sample import lead_of

    number, title, text, time, source, url, lang, _ = row
    return lead_of(
        Story(id=number, title=title, text=text, time=moment(time / 1e3, zone), source=source, url=url, lang=lang)
    )


def of_source(db: Database, source: str) -> list[int]:
    return selected(db, Selection(queries.any_facet([search.facet("source", source)])))


def latest_sources_and_tags(db: Database, limit: int) -> list[tuple[str, str]]:
    """Of the stories that arrived last, the commonest first. The tags are JSON."""
    latest = "SELECT source, tags FROM stories ORDER BY number DESC LIMIT ?"
    return db.rows(f"SELECT source, tags FROM ({latest}) GROUP BY 1, 2 ORDER BY count(*) DESC", limit)


def with_id_or_url(db: Database, text: str) -> list[int]:
    """Reads every story, so it is for a person's commands only."""
    return db.column("SELECT number FROM stories WHERE id IN (?1, ?2) OR url = ?1 LIMIT 10", text, as_json(text))


def events_of(db: Database, numbers: Sequence[int]) -> dict[int, int]:
    sql = f"SELECT json_group_array(json_array(number, event)) FROM stories WHERE number IN {EACH}"
    return dict(decode(db.value(sql, as_json(numbers))))


def first_arrivals(db: Database, numbers: Sequence[int], *, as_decided: bool) -> list[int]:
    """The first of these in each event. `as_decided` keeps apart the parts of an event that were merged later."""
    groups = "event, decided_event" if as_decided else "event"
    return db.column(f"SELECT min(number) FROM stories WHERE number IN {EACH} GROUP BY {groups}", as_json(numbers))


def revisions(db: Database, number: int) -> list[Revision]:
    rows = db.rows("SELECT replaced, title, text FROM revisions WHERE story = ? ORDER BY id", number)
    return [Revision(moment(replaced, db.zone()), title, text) for replaced, title, text in rows]


def latest_time(db: Database) -> float | None:
    latest: float | None = db.value("SELECT max(time) FROM stories")
    return latest


def first_stories(db: Database, limit: int) -> list[int]:
    """The first stories that arrived last, without filler and those of backfills."""
    sql = "SELECT number FROM stories WHERE new AND lane = 0 AND kind != 'filler' ORDER BY number DESC LIMIT ?"
    return db.column(sql, limit)


def filler_among(db: Database, numbers: Iterable[int]) -> set[int]:
    sql = f"SELECT number FROM stories NOT INDEXED WHERE number IN {EACH} AND kind = 'filler'"
    return set(db.column(sql, as_json(list(numbers))))
