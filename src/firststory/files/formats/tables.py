"""Rows of cells under a header: CSV, TSV, and the part that spreadsheets share with them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from firststory.core.errors import InputError
from firststory.files.cells import quoted
from firststory.files.columns import TEXT_FIELDS, Mapped, fields_of, match
from firststory.files.formats.csv_records import NO_DELIMITER, Cells, records
from firststory.files.limits import LINE_BYTES
from firststory.files.rows import Rows, describe

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30
"""How many rows may stand above the header: a title, notes, the date of the export."""
TOTALS = frozenset({"total", "totals", "grand total", "sum", "summe", "ergebnis", "totale", "totaal", "yhteensä"})

_LONGEST_TITLE = 300
_SUM = re.compile(r"[\d\s.,]*")


class HeaderScore(NamedTuple):
    fields: int
    """How many fields of a story the line would name."""
    cells: int
    delimiter: str

    def rank(self) -> tuple[int, int]:
        return self.fields, self.cells


def csv_rows(lines: Iterator[str], name: str, mapped: Mapped, *, live: bool) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), LINE_BYTES))
    head: list[str] = []
    scores: dict[str, HeaderScore] = {}
    for line in islice(lines, HEADER_WITHIN):
        head.append(line)
        if line.strip():
            scores[line] = header_score(line, mapped)
            if scores[line].fields >= (1 if live else 2):
                break
    if not head:
        return
    named = [line for line in scores if scores[line].fields]
    shapes = Counter(scores.values())  # where no name is known, the header has the shape of most rows
    likely = max(scores, key=lambda line: shapes[scores[line]], default="")
    header = max(named, key=lambda line: scores[line].rank(), default=likely)
    _, width, delimiter = header_score(header, mapped)
    delimiter = delimiter if width > 1 else NO_DELIMITER
    cells = records(chain(head, lines), name, delimiter, width, padded=f"{delimiter} " in header)
    header_names, body = split_header(cells, mapped, live=live)
    yield from under_header(header_names, body, name, mapped)


def header_score(line: str, mapped: Mapped) -> HeaderScore:
    """With the delimiter that makes the best header of the line."""
    scores = []
    for delimiter in DELIMITERS:
        cells = next(csv.reader([line[:20_000].rstrip()], delimiter=delimiter, skipinitialspace=True), [])
        scores.append(HeaderScore(len(_named_fields(cells, mapped)), len(cells), delimiter))
    return max(scores, key=HeaderScore.rank)


def is_table(start: str, mapped: Mapped) -> bool:
    """Whether some line is a header of short names, under which the rows have as many cells."""
    lines = start.splitlines(keepends=True)
    for at, line in enumerate(lines[:HEADER_WITHIN]):
        if sum(map(len, lines[:at])) > _LONGEST_TITLE:  # an article, which may have a table in it
            break
        named, width, delimiter = header_score(line, mapped)
        if width > 1 and (named or delimiter == "\t" or width > 2):
            filled = (row for row in csv.reader(lines[at:], delimiter=delimiter) if any(map(_is_filled, row)))
            header, *rows = list(islice(filled, 4)) or [[]]
            width = sum(map(_is_filled, header))
            is_header = width > 1 and all(len(name.split()) <= 3 for name in header)
            fit = all(len(row) >= width and not any(map(_is_filled, row[len(header) :])) for row in rows)
            if is_header and fit and (len(rows) > 1 or (named and delimiter == "\t")):
                return True
    return False


def split_header(rows: Cells, mapped: Mapped, *, live: bool = False) -> tuple[list[str], Cells]:
    """Find the header among the first rows, and give its names and the rows below it."""
    filled = (row for row in rows if any(map(_is_filled, row[1])))
    head = []
    for row in islice(filled, HEADER_WITHIN):
        head.append(row)
        if len(_named_fields(row[1], mapped)) >= (1 if live else 2):
            break
    if not head:
        return [], filled
    at = _header_position([cells for _, cells in head], mapped)
    return unique_names(head[at][1]), chain(head[at + 1 :], filled)


def _header_position(head: list[Sequence[Any]], mapped: Mapped) -> int:
    widths = [sum(map(_is_filled, cells)) for cells in head]
    fields = [_named_fields(cells, mapped) for cells in head]
    if len(fields[-1]) >= 2:
        # The last row may be a story whose cells look like column names ("Time", "article"), below the real header.
        earlier_headers = (
            at for at, named in enumerate(fields) if named & TEXT_FIELDS and widths[at] >= max(3, widths[-1])
        )
        return next(earlier_headers, len(head) - 1)
    # One known name is weak evidence, so only the few cells of a title or of group names may stand above it.
    least = [2 if named & TEXT_FIELDS else max(2, max(widths) // 2 + 1) for named in fields]
    top = next((at for at, width in enumerate(widths) if width >= least[at]), None)
    if top is not None and (fields[top] or not fields[0]):
        return top
    return next((at for at, named in enumerate(fields[:3]) if named), 0)


def unique_names(header: Iterable[Any]) -> list[str]:
    """A second "text" becomes "text (2)", so that neither hides the other."""
    seen: Counter[str] = Counter()
    names = []
    for cell in header:
        name = str(cell).strip()
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def under_header(names: list[str], rows: Cells, name: str, mapped: Mapped) -> Rows:
    width = len(names)
    found = match(tuple(names), mapped)
    # Some programs leave out empty cells at the end. A row that stops before its text is a piece of another.
    least = max(2, min((names.index(found[field][0][0]) + 1 for field in TEXT_FIELDS & found.keys()), default=0))
    for position, cells in rows:
        if len(cells) != width:
            if len(cells) < min(least, width) or any(map(_is_filled, cells[width:])):
                raise InputError(
                    f"{name}, {describe(position)}: the header has {width} cells and this row has {len(cells)}, ending "
                    f"with {quoted(cells[-1])}. Put text with separators or line breaks in double quotes, "
                    "or remove the row if it is no story."
                )
            cells = [*cells, *[""] * (width - len(cells))]
        is_header = cells[0] == names[0] and list(cells) == names  # files that were joined repeat theirs
        if not (is_header or _is_total(cells)):
            yield position, dict(zip(names, cells, strict=False))


def _is_total(cells: Sequence[Any]) -> bool:
    """Whether it is the row of sums that a spreadsheet puts under a table."""
    if not (isinstance(cells[0], str) and len(cells[0]) < 20 and cells[0].strip(" :").lower() in TOTALS):
        return False
    return len(cells) > 1 and not any(isinstance(cell, str) and not _SUM.fullmatch(cell) for cell in cells[1:])


def _named_fields(cells: Sequence[Any], mapped: Mapped) -> set[str]:
    return fields_of((cell for cell in cells if isinstance(cell, str) and len(cell) < 100), mapped)


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip(" \t\r\n\xa0\x1a")) if isinstance(cell, str) else cell is not None
