"""Lines of CSV become records of cells, under the ways of quoting that programs use."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from firststory.core.errors import InputError
from firststory.files.cells import quoted
from firststory.files.rows import Position, describe

Cells = Iterator[tuple[Position, Sequence[Any]]]

NO_DELIMITER = "\x1f"

_ESCAPED_QUOTE = re.compile(r'\\([\\"])')


def records(lines: Iterator[str], name: str, delimiter: str, width: int, *, padded: bool) -> Cells:
    held: list[str] = []
    read, backslashes = 0, False

    def hold(line: str) -> str:
        held.append(line)
        return line

    def reader_of(lines: Iterable[str]) -> Iterator[list[str]]:
        # Strict, because otherwise one unclosed quote swallows the rows after it.
        return csv.reader(map(hold, lines), delimiter=delimiter, skipinitialspace=padded, strict=True)

    reader, number = reader_of(lines), 1
    while True:
        position = number if read + 1 == number else f"row {number} (line {read + 1})"
        held.clear()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if not backslashes and any('\\"' in line for line in held):
                reader, backslashes = reader_of(map(_with_doubled_quotes, chain(held.copy(), lines))), True
                continue
            cells = _without_quoting(held, delimiter, width)
            if cells is None:
                raise InputError(
                    f"{name}, {describe(position)}: a quote is not closed, or not doubled, in "
                    f'{quoted(held[0].strip())} ({error}). Inside a quoted cell, write " as "".'
                ) from None
        if cells is None:
            return
        yield position, cells
        read, number = read + len(held), number + 1


def _with_doubled_quotes(line: str) -> str:
    """Spark, MySQL and R's `write.table` put a backslash before a quote."""
    return _ESCAPED_QUOTE.sub(lambda found: '""' if found[1] == '"' else found[1], line)


def _without_quoting(lines: list[str], delimiter: str, width: int) -> list[str] | None:
    """Read a record that breaks the rules of quoting, where there is only one way to."""
    try:
        return next(csv.reader([*lines[:-1], lines[-1].rstrip()], delimiter=delimiter, strict=True))
    except csv.Error:
        # Tab-separated files are often written with no quoting, and a headline may start with a quotation.
        cells = lines[0].rstrip("\r\n").split(delimiter)
        return cells if delimiter in ("\t", NO_DELIMITER) and len(lines) == 1 and len(cells) == width else None
