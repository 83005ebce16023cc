"""The full-text index. Beside the words it holds *facets*: tokens for a story's places, source, tags and feeds.

A row's id is its story's minute and number, so the index gives the newest first, and a period is a range of ids.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from firststory.core.story import Story
from firststory.store import jobs
from firststory.store.database import EACH, Database, as_json
from firststory.store.fulltext import index_text, required_tokens
from firststory.store.fulltext.queries import any_of
from firststory.store.jobs import Job
from firststory.summaries import publishers

NUMBER = "(search.rowid & 4294967295)"
EVERY = "e0"
"""A facet that every story has, by which the index can be checked."""
GIVEN = ("source", "tag", "feed")
"""The kinds of facet that come with a story. All others are found in it, and replaced when it is analysed again."""
EVENT_SECONDS = 30 * 86400
"""How far before and after a period an event's stories are read for the full names that it has."""
_COLUMNS = "rowid, text, text_stems, title, title_stems, facets"
_STORED = "SELECT number, time, title, text, facets, lang, source FROM stories"
_MINUTES_BEFORE_1970 = 719_163 * 1440
_LAST_MINUTE = 2**31 - 2


class ShortForm(NamedTuple):
    """A surname or an acronym that stands alone in some stories, and so may mean several. Its texts are queries."""

    alone: str
    own: str
    """The stories in which it goes with the name that is sought."""
    rivals: str
    is_usual: bool
    """Whether it is taken for that name where its event names both or neither."""


class NameSearch(NamedTuple):
    tagged: str
    """The query for stories in which the tagger found one of the names."""
    written: str
    """The query for their words."""
    capitalised: tuple[str, ...]
    """One of these words must then be written as a name, to tell Shell from shell."""
    short_forms: tuple[ShortForm, ...]
    related: str
    """The query for all stories that may change this search, or pass it once it has changed."""

    @property
    def match(self) -> str:
        """The query for all stories that may pass."""
        return any_of(filter(None, [self.tagged, self.written, *(form.alone for form in self.short_forms)]))


@dataclass(frozen=True, slots=True)
class Selection:
    """Which stories a query is about."""

    match: str = ""
    """In the index's own query language, made by `queries`."""
    since: float = -1e11
    until: float = 1e12
    names: NameSearch | None = None
    """A further test of the stories that `match`."""
    watch: int | None = None
    filler: bool = True
    """If not, filler does not count as a `match`, and events that are filler are left out."""
    after: int | None = None
    """A cursor: only the live stories that arrived after it."""
    without: NameSearch | None = None
    """The names that the stories which `match` must not have."""

    @property
    def is_filtered(self) -> bool:
        """Whether it selects by anything but time."""
        return bool(self.match) or self.watch is not None


@lru_cache(1 << 16)
def facet(kind: str, value: str | int) -> str:
    key = unicodedata.normalize("NFC", str(value)).strip().casefold()
    key = key.removeprefix("www.") if kind == "source" else key
    key = f"{kind} {key}" if _initial(kind) == "x" else key
    return f"{_initial(kind)}{blake2b(key.encode(errors='replace'), digest_size=6).hexdigest()}0"


def sought_source(typed: str) -> list[str]:
    """The facets of which a story from this publisher has one."""
    return [facet("source", typed), *(facet("publisher", key) for key in publishers.sought(typed))]


@lru_cache(1 << 12)
def _publisher_facets(source: str) -> str:
    return " ".join(facet("publisher", key) for key in publishers.keys_of(source))


def is_of_kind(token: str, *kinds: str) -> bool:
    return any(token[0] == _initial(kind) for kind in kinds)


def _initial(kind: str) -> str:
    """Only the kinds that must be told from the others in a story's list have a letter of their own."""
    return kind[0] if kind in (*GIVEN, "place") else "x"


def add(db: Database, stories: Iterable[Sequence[Any]]) -> None:
    """Each story is its number, time, title, text, facets, `lang` and source."""
    rows, codes = _rows(stories)
    db.insert(f"INSERT INTO search ({_COLUMNS})", rows)
    if not codes.issubset(known := languages(db)):
        db.set("languages", sorted(codes.union(known)))


def languages(db: Database) -> list[str]:
    """The codes of all that have been indexed. A search is stemmed in each."""
    return list(db.setting("languages", []))


def note_libraries(db: Database) -> None:
    """Have the index rebuilt if other libraries made it, since their stems could be neither found nor deleted."""
    if db.setting("indexed with") != index_text.libraries():
        with db.writing():
            if db.setting("indexed with") != index_text.libraries():  # another program may have been quicker
                db.set("indexed with", index_text.libraries())
                jobs.start(db, Job.REINDEX)


def add_stored(db: Database, numbers: Sequence[int]) -> None:
    add(db, _stored(db, numbers))


def remove(db: Database, numbers: Sequence[int]) -> None:
    """Call it before the stories change."""
    rows = [("delete", *row) for row in _rows(_stored(db, numbers))[0]]
    db.insert(f"INSERT INTO search (search, {_COLUMNS})", rows)


def clear(db: Database) -> None:
    db.run("INSERT INTO search (search) VALUES ('delete-all')")


def count(db: Database, match: str) -> int:
    return int(db.value("SELECT count(*) FROM search WHERE search MATCH ?", match))


def counts(db: Database, matches: Sequence[str]) -> list[int]:
    sql = "SELECT (SELECT count(*) FROM search WHERE search MATCH value) FROM json_each(?)"
    return db.column(sql, as_json(matches)) if matches else []


def tokens_after(db: Database, number: int) -> set[str]:
    """What the index holds of the stories after this one, for `required_tokens`."""
    rows = db.rows(f"{_STORED} WHERE number > ?", number)
    return required_tokens.tokens_of(field for row in _rows(rows)[0] for field in row[1:])


def source_of(selection: Selection) -> tuple[str, list[Any], str]:
    """A FROM and WHERE clause for the selected stories as `s`, its parameters, and how to order them newest first."""
    parameters: list[Any] = [selection.since, selection.until]
    tables, where, order = "stories s", "s.time >= ? AND s.time < ?", "s.time DESC, s.number DESC"
    if selection.match:
        # The index spares reading a page of text for each match.
        tables = f"search CROSS JOIN stories s INDEXED BY stories_in_brief ON s.number = {NUMBER}"
        order = "search.rowid DESC"
        where += " AND search MATCH ? AND search.rowid >= ? AND search.rowid < ?"
        match = selection.match if selection.filler else f"({selection.match}) NOT facets : {facet('kind', 'filler')}"
        parameters += [match, row_id(0, selection.since), row_id(0, selection.until + 60)]
    elif selection.watch is not None:
        tables, order = "matches m CROSS JOIN stories s ON s.number = m.story", "m.story DESC"
    if selection.watch is not None:
        if selection.match:
            tables += " CROSS JOIN matches m ON m.story = s.number"
        where += " AND m.watch = ?"
        parameters.append(selection.watch)
    if selection.after is not None:
        where += " AND s.number > ? AND s.lane = 0"
        parameters.append(selection.after)
    for names, operator in ((selection.names, "AND"), (selection.without, "AND NOT")):
        if names:
            test, more = _name_test(names, selection.since, selection.until)
            where, parameters = f"{where} {operator} ({test})", parameters + more
    return f"FROM {tables} WHERE {where}", parameters, order


def _name_test(names: NameSearch, since: float, until: float) -> tuple[str, list[Any]]:
    """A short form means whoever its event names in full. If that leaves doubt, it means whom it usually does."""
    own = row_id(0, since), row_id(0, until + 60)
    around = row_id(0, since - EVENT_SECONDS), row_id(0, until + EVENT_SECONDS)
    matches = "+search.rowid IN (SELECT rowid FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?)"
    events = (
        f"SELECT event FROM search CROSS JOIN stories INDEXED BY stories_in_brief ON number = {NUMBER} "
        "WHERE search MATCH ? AND search.rowid BETWEEN ? AND ?"
    )
    tests, parameters = ([matches], [names.tagged, *own]) if names.tagged else ([], [])
    for form in names.short_forms:
        tests.append(f"{matches} AND s.event {'NOT IN' if form.is_usual else 'IN'} ({events} EXCEPT {events})")
        having, lacking = (form.rivals, form.own) if form.is_usual else (form.own, form.rivals)
        parameters += [form.alone, *own, having, *around, lacking, *around]
    tests.append(f"{matches} AND has_name(s.title, s.text, ?)" if names.capitalised else matches)
    parameters += [names.written, *own, *(["|".join(names.capitalised)] if names.capitalised else [])]
    # In brackets by the hundred, since SQLite limits the depth of an expression.
    return " OR ".join(f"({' OR '.join(tests[at : at + 100])})" for at in range(0, len(tests), 100)), parameters


def row_id(number: int, time: float) -> int:
    return min(max(int(time // 60) + _MINUTES_BEFORE_1970, 0), _LAST_MINUTE) << 32 | number


def _stored(db: Database, numbers: Sequence[int]) -> list[Any]:
    return db.rows(f"{_STORED} WHERE number IN {EACH}", as_json(numbers))


def _rows(stories: Iterable[Sequence[Any]]) -> tuple[list[tuple[int, str, str, str, str, str]], set[str]]:
    """The rows, and the codes of their languages."""
    from firststory.analysis.language_id import code_of, language_of

    rows, codes = [], set()
    for number, time, title, text, facets, lang, source in stories:
        codes.add(code := code_of(lang) or language_of(Story(title=title, text=text)))
        fields = *index_text.indexed(text, code), *index_text.indexed(title, code)
        derived = f"{EVERY} {index_text.language_facet(code)} {_publisher_facets(source)}"
        rows.append((row_id(number, time), *fields, f"{facets} {derived}"))
    return sorted(rows), codes  # out of order, the index would start a new segment for each row
