"""The full-text index. Beside the words it holds *facets*: tokens for a story's places, source, tags and feeds.

A row's id is its story's minute and number, so the index gives the newest first, and a period is a range of ids.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from firststory.store.database import EACH, Database, as_json
from firststory.store.index_text import plain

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
    # A facet ends in a digit, which the stemmer leaves alone.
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
    """Each story is its number, time, title, text and facets."""
    db.insert("INSERT INTO search (rowid, title, text, facets)", _rows(stories))


def add_stored(db: Database, numbers: Sequence[int]) -> None:
    add(db, _stored(db, numbers))


def remove(db: Database, numbers: Sequence[int]) -> None:
    """Call it before the stories change."""
    rows = [("delete", *row) for row in _rows(_stored(db, numbers))]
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
    return db.rows(f"SELECT number, time, title, text, facets FROM stories WHERE number IN {EACH}", as_json(numbers))


def _rows(stories: Iterable[Sequence[Any]]) -> list[tuple[int, str, str, str]]:
    # Out of order, the index would start a new segment for each row.
    return sorted(
        (row_id(number, time), plain(title), plain(text), f"{facets} {EVERY}")
        for number, time, title, text, facets in stories
    )
