"""The full-text index. Beside the words it holds *facets*: tokens for a story's places, source, tags and feeds.

A row's id is its story's minute and number, so the index gives the newest first, and a period is a range of ids.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from firststory.core.story import Story
from firststory.store import index_text, jobs
from firststory.store.database import EACH, Database, as_json
from firststory.store.jobs import Job

NUMBER = "(search.rowid & 4294967295)"
EVERY = "e0"
"""A facet that every story has, by which the index can be checked."""
GIVEN = ("source", "tag", "feed")
"""The kinds of facet that come with a story. All others are found in it, and replaced when it is analysed again."""
_MINUTES_BEFORE_1970 = 719_163 * 1440
_LAST_MINUTE = 2**31 - 2


@dataclass(frozen=True, slots=True)
class Selection:
    """Which stories a query is about."""

    match: str = ""
    """In the index's own query language, made by `queries`."""
    since: float = -1e11
    until: float = 1e12
    capitalised: tuple[str, ...] = ()
    """One of these words must be written as a name, to tell Shell from shell."""
    watch: int | None = None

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


def is_of_kind(token: str, *kinds: str) -> bool:
    return any(token[0] == _initial(kind) for kind in kinds)


def _initial(kind: str) -> str:
    """Only the kinds that must be told from the others in a story's list have a letter of their own."""
    return kind[0] if kind in (*GIVEN, "place") else "x"


def add(db: Database, stories: Iterable[Sequence[Any]]) -> None:
    """Each story is its number, time, title, text, facets and `lang`."""
    rows, codes = _rows(stories)
    db.insert("INSERT INTO search (rowid, title, text, facets)", rows)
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
    db.insert("INSERT INTO search (search, rowid, title, text, facets)", rows)


def clear(db: Database) -> None:
    db.run("INSERT INTO search (search) VALUES ('delete-all')")


def source_of(selection: Selection) -> tuple[str, list[Any], str]:
    """A FROM and WHERE clause for the selected stories as `s`, its parameters, and how to order them newest first."""
    parameters: list[Any] = [selection.since, selection.until]
    tables, where, order = "stories s", "s.time >= ? AND s.time < ?", "s.time DESC, s.number DESC"
    if selection.match:
        # The index spares reading a page of text for each match.
        tables = f"search CROSS JOIN stories s INDEXED BY stories_in_brief ON s.number = {NUMBER}"
        order = "search.rowid DESC"
        where += " AND search MATCH ? AND search.rowid >= ? AND search.rowid < ?"
        parameters += [selection.match, row_id(0, selection.since), row_id(0, selection.until + 60)]
    elif selection.watch is not None:
        tables, order = "matches m CROSS JOIN stories s ON s.number = m.story", "m.story DESC"
    if selection.watch is not None:
        if selection.match:
            tables += " CROSS JOIN matches m ON m.story = s.number"
        where += " AND m.watch = ?"
        parameters.append(selection.watch)
    if selection.capitalised:
        # The pattern is the first name's usual spelling, which spares most stories a call into Python.
        where += " AND (s.title || ' ' || s.text GLOB ? OR has_name(s.title || ' ' || s.text, ?))"
        parameters += [f"*{selection.capitalised[0].title()}[ ,.:'’]*", "|".join(selection.capitalised)]
    return f"FROM {tables} WHERE {where}", parameters, order


def row_id(number: int, time: float) -> int:
    return min(max(int(time // 60) + _MINUTES_BEFORE_1970, 0), _LAST_MINUTE) << 32 | number


def _stored(db: Database, numbers: Sequence[int]) -> list[Any]:
    return db.rows(
        f"SELECT number, time, title, text, facets, lang FROM stories WHERE number IN {EACH}", as_json(numbers)
    )


def _rows(stories: Iterable[Sequence[Any]]) -> tuple[list[tuple[int, str, str, str]], set[str]]:
    """The rows, and the codes of their languages."""
    from firststory.analysis.language_id import code_of, language_of

    rows, codes = [], set()
    for number, time, title, text, facets, lang in stories:
        codes.add(code := code_of(lang) or language_of(Story(title=title, text=text)))
        fields = index_text.indexed(title, code), index_text.indexed(text, code)
        rows.append((row_id(number, time), *fields, f"{facets} {EVERY}"))
    return sorted(rows), codes  # out of order, the index would start a new segment for each row
