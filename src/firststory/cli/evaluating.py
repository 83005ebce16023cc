"""Show evaluations to a person, and let a command stand as the system under a protocol."""

import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from firststory.cli.output import inert
from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story
from firststory.evaluation.results import Evaluation, short_names
from firststory.files import read_rows
from firststory.files.output import open_records

VERDICT_STYLES = {"better": "green", "worse": "red"}
MAIN_MEASURES = ("b3_f1", "best_match_micro_f1", "first_story_f1", "first_story_min_cost", "makkonen_mean_f1")
MAIN_MEASURES_OF_TRACKING = ("cost", "min_cost", "micro_precision", "micro_recall", "micro_f1")


def show(result: Evaluation) -> None:
    headings, groups = result.table()
    table = _table(headings)
    for group, rows in groups:
        table.add_row(inert(group, "bold cyan"))
        for row in rows:
            table.add_row(*(inert(cell, VERDICT_STYLES.get(cell, "")) for cell in row))
    Console().print(inert(result.title, "bold"), "", table, "", sep="\n")


def show_side_by_side(results: Sequence[Evaluation], measures: Sequence[str] | None) -> None:
    """One line a run, with the best of each measure in bold."""
    wanted = measures or MAIN_MEASURES + MAIN_MEASURES_OF_TRACKING
    names = [name for name in wanted if any(name in result.figures for result in results)]
    columns = []
    for name in names:
        figures = [result.figures.get(name) for result in results]
        defined = [figure for figure in figures if figure and figure.value == figure.value]
        best = (min if defined and defined[0].measure.lower_is_better else max)((f.value for f in defined), default=0)
        columns.append([inert(f.cells()[1], "bold green" * (f.value == best)) if f else "" for f in figures])
    table = _table(["run", *(name.replace("_", "_\n", 2).replace("b3_\n", "b3_") for name in names)])
    for run, *cells in zip(short_names(results), *columns, strict=True):
        table.add_row(inert(run), *cells)
    Console().print(table, *["", "--measure NAME shows others, and -o FILE writes all."] * (not measures), sep="\n")


def _table(headings: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="right" if column else "left", overflow="fold")
    return table


def run_command(command: str, stories: list[Story]) -> list[dict[str, Any]]:
    """The records that a command writes to stdout, given the stories as JSON Lines on stdin."""
    with TemporaryDirectory() as folder:
        given, said = Path(folder, "stories.jsonl"), Path(folder, "its output")
        with open_records(given, []) as write:
            write(map(Story.to_dict, stories))
        with given.open("rb") as stdin, said.open("wb") as stdout:
            try:
                status = subprocess.call(shlex.split(command) or [""], stdin=stdin, stdout=stdout)
            except (OSError, ValueError) as error:
                raise OptionError(f"cannot start {command!r}: {error}. Give a program and its arguments.") from error
        if status:
            raise InputError(f"{command!r} failed with the status {status}. It must read JSON Lines from stdin.")
        try:
            return list(read_rows(said, format="jsonl"))
        except InputError as error:
            raise InputError(f"{command!r} must write a JSON record for each story, and nothing else.") from error


def refuse_swapped(stream: Path, run: Path) -> None:
    """Both have `id` and `event`, so they would score either way round, with precision and recall exchanged."""
    if stream.is_file() and run.is_file():
        with suppress(InputError):  # reading them in earnest will say what is wrong
            ours, theirs = (set(next(read_rows(path), ())) for path in (stream, run))
            texts, answers = {"title", "text"}, {"storyline", "new", "novelty"}
            if ours & answers and theirs & texts and not (ours & texts or theirs & answers):
                raise OptionError(f"{stream} is a run and {run} has the stories. Give the labelled stream first.")
