"""`firststory track`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from firststory.cli import options

ORDER = 30
app = typer.Typer()


@app.command()
def track(
    files: options.Files,
    examples: Annotated[
        list[str] | None, Option("--example", metavar="ID", help="A story that is on topic. Repeatable.")
    ] = None,
    negatives: Annotated[
        list[str] | None,
        Option("--not", metavar="ID", help="A story that is not, from its place in the stream on. Repeatable."),
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="An example in your own or pasted words. Repeatable.")
    ] = None,
    each: Annotated[bool, Option("--each", help="Make every example a topic of its own.")] = False,
    threshold: Annotated[
        float | None, Option(metavar="X", help="A story is on topic above this score. Raise it for fewer.")
    ] = None,
    encoder: options.Encoder = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="Tracking weights fitted to your own labels.")] = None,
    places: options.Places = None,
    output: options.Output = None,
    mapping: options.Map = None,
    day_first: options.DayFirst = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Follow an event from a few example stories."""
    batches = options.story_batches(
        files, output=output, mapping=mapping, day_first=day_first, format=format, encoding=encoding
    )
    from firststory.cli.tracking import run_tracker
    from firststory.tracking.run import Run
    from firststory.tracking.tracker import Tracker

    tracker, live = Tracker(threshold=threshold, encoder=encoder, model=model, places=places), Path("-") in files
    run_tracker(Run(tracker, examples, negatives, text, each).batches(batches, live), output, each=each, live=live)
