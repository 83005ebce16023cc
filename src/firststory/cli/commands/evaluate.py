"""`firststory evaluate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from firststory.cli import options
from firststory.cli.output import is_terminal, printable
from firststory.core.errors import OptionError

if TYPE_CHECKING:
    from firststory.evaluation import Evaluation, Gold

ORDER = 60
app = typer.Typer()


@app.command()
def evaluate(
    stream: Annotated[Path, typer.Argument(metavar="STREAM", help='Stories with a gold "event" label.')],
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN]...", help="What detect, cluster, track or another system made of them."),
    ] = None,
    storylines: Annotated[bool, typer.Option("--storylines", help="Score storylines in place of events.")] = False,
    measure: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Report only this measure. Repeatable.")
    ] = None,
    intervals: Annotated[bool, typer.Option("--intervals", help="Add 95% bootstrap intervals.")] = False,
    against: Annotated[
        Path | None, typer.Option(metavar="OTHER_RUN", help="Compare with another run, by a paired bootstrap.")
    ] = None,
    samples: Annotated[int, typer.Option(metavar="N", help="How often the bootstrap resamples the events.")] = 1000,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Count unlabelled stories against an event's best cluster.")
    ] = False,
    examples: Annotated[
        int | None, typer.Option(metavar="N", help="Tracking: each topic was given by its first N stories (default 1).")
    ] = None,
    example: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Tracking: the run's one topic had this example. Repeatable.")
    ] = None,
    list_examples: Annotated[
        bool, typer.Option("--list-examples", help="Tracking: print each topic's example ids. Takes no RUN.")
    ] = False,
    online: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help='Yang\'s 11 passes over a command such as "firststory detect -". No RUN.'),
    ] = None,
    det: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw DET curves: .png, .svg or .pdf.")] = None,
    recall_precision: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw recall-precision curves.")] = None,
    histograms: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the 12 largest events against their best clusters.")
    ] = None,
    output: options.Output = None,
    mapping: options.Map = None,
    day_first: options.DayFirst = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Score any system's runs against a labelled stream."""
    from firststory import evaluation
    from firststory.cli import evaluating
    from firststory.evaluation.gold import NO_TEXT
    from firststory.files import read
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

    columns = (NO_TEXT if online is None else {}) | options.parse_map(mapping)
    stories = read(stream, columns=columns, day_first=day_first, format=format, encoding=encoding)
    if online is not None:
        results = [evaluation.online_protocol(stories, partial(evaluating.run_command, online), **settings)]
    else:
        for run in runs[:1]:
            evaluating.refuse_swapped(stream, run)
        gold = evaluation.Gold.of(stories, storylines, "stdin" if stream == Path("-") else str(stream))
        if list_examples:
            _list_examples(gold, 1 if examples is None else examples, output)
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


def _list_examples(gold: "Gold", count: int, output: Path | None) -> None:
    from firststory.evaluation import topics
    from firststory.files.output import open_records

    if output is None:
        print(*("\t".join(map(printable, topic.examples)) for topic in topics(gold, count)), sep="\n")
    else:
        with open_records(output, ["event", "examples"]) as write:
            write(topics(gold, count).to_dicts())


def _report(results: list["Evaluation"], measures: list[str] | None, output: Path | None) -> None:
    from firststory.cli.evaluating import show, show_side_by_side
    from firststory.files.output import open_records

    if output is not None or not is_terminal():
        records = [{"run": result.name} | result.to_dict(rounded=True) for result in results]
        with open_records(output, list(dict.fromkeys(key for record in records for key in record))) as write:
            write(records)
    if is_terminal() and output != Path("-"):
        if len(results) > 1 and not results[0].bootstrap:
            show_side_by_side(results, measures)
        else:
            for result in results:
                show(result)
    for note in dict.fromkeys(note for result in results for note in result.notes):
        typer.echo(f"firststory: {printable(note)}", err=True)
