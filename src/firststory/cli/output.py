"""What commands need in order to talk to a terminal or a pipe."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text

# Control characters drive the terminal, and direction overrides reorder the text around them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def is_terminal() -> bool:
    """Whether a person reads stdout, and so wants a table in place of records."""
    return sys.stdout.isatty()


def printable(text: object) -> str:
    """Publishers' text as one line without control characters, for `print`."""
    return without_controls(" ".join(str(text).split()))


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


def inert(text: object, style: str = "") -> "Text":
    """Publishers' text for rich, which then reads no markup or emoji codes in it."""
    from rich.text import Text

    return Text(printable(text), style=style)


@contextmanager
def progress(label: str, total: int | None = None, *, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Give a function that adds to a count on stderr. Shows nothing unless stderr is a terminal."""
    if not (shown and sys.stderr.isatty()):
        yield lambda count: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    count = "{task.completed:,.0f}" + ("" if total is None else " of {task.total:,.0f}")
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn(count), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(printable(label), total=total)
        yield lambda count: display.advance(task, count)


def discard_stdout() -> None:
    """Once stdout has failed, keep Python's last flush from complaining about it again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
