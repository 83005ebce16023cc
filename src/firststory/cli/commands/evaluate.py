import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.options import Reading, with_option_groups
from firststory.cli.output import inert, is_terminal, record_writer, say, show_text, wrote_records
from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story
from firststory.core.wording import one_line

if TYPE_CHECKING:
    from rich.table import Table

    from firststory.evaluation import Evaluation

app = typer.Typer()

VERDICT_STYLES = {"better": "green", "worse": "red"}
MAIN_MEASURES = ("b3_f1", "best_match_micro_f1", "first_story_f1", "first_story_min_cost", "makkonen_mean_f1")
MAIN_MEASURES_OF_TRACKING = ("cost", "min_cost", "micro_precision", "micro_recall", "micro_f1")


@app.command()
@with_option_groups
def evaluate(
    stream: Annotated[Path, Argument(metavar="STREAM", help='Stories with a gold "event" label.')],
    reading: Reading,
    runs: Annotated[
        list[Path] | None,
        Argument(metavar="[RUN]...", help="What detect, cluster, track or another system made of them."),
    ] = None,
    storylines: Annotated[bool, Option("--storylines", help="Score storylines in place of events.")] = False,
    measure: Annotated[list[str] | None, Option(metavar="NAME", help="Report only this measure. Repeatable.")] = None,
    intervals: Annotated[bool, Option("--intervals", help="Add 95% bootstrap intervals.")] = False,
    against: Annotated[
        Path | None, Option(metavar="OTHER_RUN", help="Compare with another run, by a paired bootstrap.")
    ] = None,
    samples: Annotated[int, Option(metavar="N", help="How often the bootstrap resamples the events.")] = 1000,
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Count unlabelled stories against an event's best cluster.")
    ] = False,
    examples: Annotated[
        int | None, Option(metavar="N", help="Tracking: each topic was given by its first N stories (default 1).")
    ] = None,
    example: Annotated[
        list[str] | None, Option(metavar="ID", help="Tracking: the run's one topic had this example. Repeatable.")
    ] = None,
    list_examples: Annotated[
        bool, Option("--list-examples", help="Tracking: print each topic's example ids. Takes no RUN.")
    ] = False,
    online: Annotated[
        str | None,
        Option(metavar="COMMAND", help='Yang\'s 11 passes over a command such as "firststory detect -". No RUN.'),
    ] = None,
    det: Annotated[Path | None, Option(metavar="FILE", help="Draw DET curves: .png, .svg or .pdf.")] = None,
    recall_precision: Annotated[Path | None, Option(metavar="FILE", help="Draw recall-precision curves.")] = None,
    histograms: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the 12 largest events against their best clusters.")
    ] = None,
    output: options.Output = None,
) -> None:
    """Score any system's runs against a labelled stream."""
    from firststory import evaluation
    from firststory.evaluation.gold import NO_TEXT
    from firststory.results import figures

    runs = runs or []
    inputs = [stream, *runs, *filter(None, [against])]
    if bool(runs) + list_examples + (online is not None) != 1:
        raise OptionError("give either a RUN to score, --online or --list-examples: firststory evaluate STREAM RUN")
    if example and examples is not None:
        raise OptionError("--example names one topic's examples and --examples counts every topic's. Keep one.")
    if online is not None and (storylines or against or exhaustive or example or examples or histograms):
        raise OptionError("--online scores first stories alone. It takes --measure, --intervals and the two curves.")
    if histograms and len(runs) > 1:
        raise OptionError(f"--histograms draws one run, and there are {len(runs)}. Give one.")
    if inputs.count(Path("-")) > 1 or (against == Path("-") and len(runs) > 1):
        raise OptionError("stdin can be read only once. Give - for one input, and files for the others.")
    options.refuse_overwriting(output, inputs)
    for path in filter(None, (det, recall_precision, histograms)):
        figures.check_target(path)
    bootstrap = evaluation.Bootstrap(samples)
    settings: dict[str, Any] = {"measures": measure or None, "intervals": bool(intervals or against) and bootstrap}

    stories = reading.read(stream, NO_TEXT if online is None else None)
    if online is not None:
        results = [evaluation.online_protocol(stories, partial(_run_command, online), **settings)]
        say(stories.report)
    else:
        for run in runs[:1]:
            _refuse_swapped(stream, run)
        gold = evaluation.Gold.of(stories, storylines, "stdin" if stream == Path("-") else str(stream))
        say(gold.report)
        if list_examples:
            topics = evaluation.topics(gold, 1 if examples is None else examples)
            if output:
                wrote_records(topics, output)
            else:
                print(*("\t".join(map(one_line, topic.examples)) for topic in topics), sep="\n")
            return
        settings |= {"against": against and str(against), "examples": example or examples, "exhaustive": exhaustive}
        results = [evaluation.evaluate(gold, str(run), **settings) for run in runs]

    if det:
        evaluation.plot_det(results, det)
    if recall_precision:
        evaluation.plot_recall_precision(results, recall_precision)
    if histograms:
        evaluation.plot_histograms(results[0], histograms)
    _report(results, measure, output)


def _report(results: list["Evaluation"], measures: list[str] | None, output: Path | None) -> None:
    records = [{"run": result.name} | result.to_dict(rounded=True) for result in results]
    with record_writer(output, list(dict.fromkeys(key for record in records for key in record))) as write:
        if write:
            write(records)
    if is_terminal() and output != Path("-"):
        if len(results) > 1 and not results[0].bootstrap:
            _show_side_by_side(results, measures)
        else:
            for result in results:
                _show(result)
    for note in dict.fromkeys(note for result in results for note in result.notes):
        say(f"firststory: {note}")


def _show(result: "Evaluation") -> None:
    headings, groups = result.table()
    table = _table(headings)
    for group, rows in groups:
        table.add_row(inert(group, "bold cyan"))
        for row in rows:
            table.add_row(*(inert(cell, VERDICT_STYLES.get(cell, "")) for cell in row))
    show_text(inert(result.title, "bold"), "", table, "")


def _show_side_by_side(results: Sequence["Evaluation"], measures: Sequence[str] | None) -> None:
    """One line a run, with the best of each measure in bold."""
    from firststory.evaluation.results import short_names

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
    show_text(table, *["", "--measure NAME shows others, and -o FILE writes all."] * (not measures))


def _table(headings: Sequence[str]) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="right" if column else "left", overflow="fold")
    return table


def _run_command(command: str, stories: list[Story]) -> list[dict[str, Any]]:
    """The records that a command writes to stdout, given the stories as JSON Lines on stdin."""
    from firststory.files import read_rows
    from firststory.files.output import open_records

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


def _refuse_swapped(stream: Path, run: Path) -> None:
    """Both have `id` and `event`, so they would score either way round, with precision and recall exchanged."""
    from firststory.files import read_rows

    if stream.is_file() and run.is_file():
        with suppress(InputError):  # the full read that follows reports it
            ours, theirs = (set(next(read_rows(path), ())) for path in (stream, run))
            texts, answers = {"title", "text"}, {"storyline", "new", "novelty"}
            if ours & answers and theirs & texts and not (ours & texts or theirs & answers):
                raise OptionError(f"{stream} is a run and {run} has the stories. Give the labelled stream first.")
