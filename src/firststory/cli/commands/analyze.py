"""`firststory analyze`: the terms, names, places and times of each story."""

from pathlib import Path
from typing import Annotated

import typer

from firststory.cli import options
from firststory.cli.output import is_terminal, progress

ORDER = 40
app = typer.Typer()

COLUMNS = ("id", "lang", "terms", "names", "places", "times", "main_place")
Lang = Annotated[
    str | None,
    typer.Option(
        "--lang", metavar="CODE", help="The language of all the stories, such as en or fi. Else it is detected."
    ),
]
Places = Annotated[
    Path | None,
    typer.Option(
        "--places", metavar="FILE", help="Your own places, as CSV or JSON: name, aliases, kind, parent, lat, lon."
    ),
]


@app.command()
def analyze(
    files: options.Files,
    output: options.Output = None,
    lang: Lang = None,
    places: Places = None,
    mapping: options.Map = None,
    day_first: options.DayFirst = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Show the terms, names, places and times of each story."""
    from firststory.analysis.analyzer import Analyzer
    from firststory.analysis.annotations import analyze_batches
    from firststory.writing import open_records

    options.refuse_overwriting(output, [places] if places else [])
    stories = options.story_batches(
        files, output=output, mapping=mapping, day_first=day_first, format=format, encoding=encoding
    )
    batches = analyze_batches(stories, Analyzer(lang=lang, places=places))
    if output is None and is_terminal():
        from firststory.cli.highlighting import show

        show(analysis for batch in batches for analysis in batch)
        return
    with open_records(output, COLUMNS) as write, progress("Analysing", shown=output is not None) as advance:
        for batch in batches:
            write(analysis.to_row() for analysis in batch)
            advance(len(batch))
