from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firststory.cli import options
from firststory.cli.output import inert, is_terminal, printable
from firststory.errors import OptionError

if TYPE_CHECKING:
    from firststory.evaluation import Evaluation

ORDER = 60
VERDICT_STYLES = {"better": "green", "worse": "red"}

app = typer.Typer()


@app.command()
def evaluate(
    stream: Annotated[Path, typer.Argument(metavar="STREAM", help='Stories with a gold "event" label.')],
    run: Annotated[
        Path | None, typer.Argument(metavar="RUN", help="What detect, cluster, track or another system made of them.")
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
    """Score any system's run against a labelled stream."""
    from firststory import evaluation
    from firststory.evaluation import plots
    from firststory.evaluation.gold import NO_TEXT
    from firststory.reading import read
    from firststory.writing import open_records

    inputs = [path for path in (stream, run, against) if path is not None]
    if (run is None) != list_examples:
        raise OptionError("give either a RUN to score or --list-examples, as in: firststory evaluate STREAM RUN")
    if example and examples is not None:
        raise OptionError("--example names one topic's examples and --examples counts every topic's. Keep one.")
    if inputs.count(Path("-")) > 1:
        raise OptionError("stdin can be read only once. Give - for one input, and files for the others.")
    options.refuse_overwriting(output, inputs)
    targets = {plots.plot_det: det, plots.plot_recall_precision: recall_precision, plots.plot_histograms: histograms}
    for path in filter(None, targets.values()):
        plots.check_target(path)
    bootstrap = evaluation.Bootstrap(samples)

    columns = NO_TEXT | options.parse_map(mapping)
    stories = read(stream, columns=columns, day_first=day_first, format=format, encoding=encoding)
    gold = evaluation.Gold.of(stories, storylines, "stdin" if stream == Path("-") else str(stream))
    if run is None:
        topics = evaluation.topics(gold, 1 if examples is None else examples)
        if output is None:
            print(*("\t".join(map(printable, topic.examples)) for topic in topics), sep="\n")
        else:
            with open_records(output, ["event", "examples"]) as write:
                write(topics.to_dicts())
        return

    result = evaluation.evaluate(
        gold,
        str(run),
        measures=measure or None,
        intervals=bootstrap if intervals or against else False,
        against=against and str(against),
        examples=example or examples,
        exhaustive=exhaustive,
    )
    for plot, target in targets.items():
        if target is not None:
            plot(result, target)  # type: ignore[operator]
    if output is not None or not is_terminal():
        record = result.to_dict(rounded=True)
        with open_records(output, list(record)) as write:
            write([record])
    if is_terminal() and output != Path("-"):
        _show(result)
    for note in result.notes:
        typer.echo(f"firststory: {printable(note)}", err=True)


def _show(result: "Evaluation") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    headings, groups = result.table()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="right" if column else "left", overflow="fold")
    for group, rows in groups:
        table.add_row(inert(group, "bold cyan"))
        for row in rows:
            table.add_row(*(inert(cell, VERDICT_STYLES.get(cell, "")) for cell in row))
    console = Console()
    console.print(inert(result.title, "bold"), end="\n\n")
    console.print(table)
