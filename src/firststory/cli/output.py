"""Text and tables for a terminal, and records for a pipe. rich is imported late, to keep `--help` quick."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firststory.core.records import Record
from firststory.core.wording import one_line, shortened

if TYPE_CHECKING:
    from rich.text import Text

    from firststory.files.output import Write


def is_terminal() -> bool:
    """Whether a person reads stdout, and so wants a table in place of records."""
    return sys.stdout.isatty()


def inert(text: object, style: str = "") -> "Text":
    """Publishers' text for rich, which then reads no markup or emoji codes in it."""
    from rich.text import Text

    return Text(one_line(text), style=style)


def stacked(*lines: "Text | None") -> "Text":
    """The lines that are not empty, one under another."""
    from rich.text import Text

    return Text("\n").join(filter(None, lines))


def with_note(main: object, note: object, style: str = "") -> "Text":
    """A line, and a fainter one under it."""
    return stacked(inert(shortened(str(main)), style), inert(shortened(str(note or "")), "dim"))


def when(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}" if time else ""


def show_text(*lines: object) -> None:
    """A string is read as rich's markup, so publishers' text must go through `inert` first."""
    from rich.console import Console

    Console(highlight=False).print(*lines, sep="\n")


def show_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "", *, spaced: bool = False
) -> None:
    """A column whose name ends in > is aligned right, and one that ends in * may wrap. No rows show as `empty`."""
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold", padding=(0, 1, int(spaced), 1))
    for name in columns:
        justify: Any = "right" if name.endswith(">") else "left"
        table.add_column(inert(name.rstrip("*>")), justify=justify, no_wrap=not name.endswith("*"), overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else inert(cell) for cell in row))
    show_text(table if table.row_count else inert(empty))


def say(text: object) -> None:
    print(one_line(text), file=sys.stderr)


def record_writer(output: Path | None, columns: Sequence[str]) -> AbstractContextManager["Write | None"]:
    """Give a function that writes rows to the file or the pipe. On a terminal, give None: the caller shows a table."""
    from firststory.files.output import open_records

    return nullcontext() if output is None and is_terminal() else open_records(output, columns)


def wrote_records(records: Sequence[Record], output: Path | None = None) -> bool:
    """False if they are for a terminal, where the caller shows a table instead."""
    with record_writer(output, list(records[0].to_dict()) if records else []) as write:
        if write:
            write(record.to_dict() for record in records)
    return write is not None


@contextmanager
def progress(label: str, *, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Give a function that adds to a count on stderr. Shows nothing unless stderr is a terminal."""
    if not (shown and sys.stderr.isatty()):
        yield lambda count: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    count = TextColumn("{task.completed:,.0f}")
    columns = TextColumn("{task.description}", markup=False), BarColumn(), count, TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(one_line(label), total=None)
        yield lambda count: display.advance(task, count)


def discard_stdout() -> None:
    """Once stdout has failed, keep Python's last flush from complaining about it again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
