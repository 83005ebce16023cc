"""`firststory analyze`: the terms, names, places and times of each story."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from firststory.cli import options
from firststory.cli.options import Scheduler, remote_archive
from firststory.cli.output import is_terminal, progress

if TYPE_CHECKING:
    from firststory.analysis.annotations import Analysis
    from firststory.distributed.analyses import Piece

ORDER = 40
app = typer.Typer()

COLUMNS = ("id", "lang", "terms", "names", "places", "times", "main_place")
Lang = Annotated[
    str | None,
    typer.Option(
        "--lang", metavar="CODE", help="The language of all the stories, such as en or fi. Else it is detected."
    ),
]


@app.command()
def analyze(
    files: options.Files,
    output: options.Output = None,
    lang: Lang = None,
    places: options.Places = None,
    scheduler: Scheduler = None,
    mapping: options.Map = None,
    day_first: options.DayFirst = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Show the terms, names, places and times of each story."""
    from firststory.analysis.analyzer import Analyzer
    from firststory.analysis.annotations import analyze_batches
    from firststory.files.output import open_records

    options.refuse_overwriting(output, [places] if places else [])
    stories = options.story_batches(
        files, output=output, mapping=mapping, day_first=day_first, format=format, encoding=encoding
    )
    batches: Iterable[list[Analysis] | Piece]
    if scheduler is None:
        batches = analyze_batches(stories, Analyzer(lang=lang, places=places))
    else:
        from firststory.distributed.analyses import analyze_pieces

        archive = remote_archive(scheduler, files, mapping, day_first, format, encoding)
        batches = analyze_pieces(archive, lang=lang, places=places)
    if output is None and is_terminal():
        from firststory.cli.highlighting import show

        show(analysis for batch in batches for analysis in batch)
        return
    is_table = output is not None and bool({".csv", ".tsv"} & set(map(str.lower, output.suffixes)))
    with open_records(output, COLUMNS) as write, progress("Analysing", shown=output is not None) as advance:
        for batch in batches:
            write((one.to_row() for one in batch) if is_table or isinstance(batch, list) else batch.json_rows())
            advance(len(batch))
