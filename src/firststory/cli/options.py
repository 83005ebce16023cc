"""The options of every command that reads stories. Each defaults to None in the command's signature."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firststory.core.errors import OptionError
from firststory.core.story import Story

if TYPE_CHECKING:
    from firststory.distributed.archive import RemoteArchive

Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on a Dask cluster, whose workers must see the files at the same paths."),
]


def remote_archive(
    scheduler: str,
    files: Sequence[Path],
    mapping: Sequence[str] | None,
    day_first: bool | None,
    format: str | None,
    encoding: str | None,
) -> "RemoteArchive":
    from firststory.distributed.archive import RemoteArchive
    from firststory.files.columns import check_mapping
    from firststory.files.sources import Settings

    return RemoteArchive(files, scheduler, Settings(check_mapping(parse_map(mapping)), day_first, format, encoding))


Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="JSON Lines, JSON, CSV, TSV, spreadsheet, Parquet or feed files (also .gz, .xz and .bz2), "
        "folders of text or HTML, or - for stdin.",
        show_default=False,
    ),
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write the records to a .jsonl, .json, .csv or .tsv file."),
]
Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from a column, as in title=Otsikko. Repeatable."),
]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read a date such as 04/03/2026.", show_default=False),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="The input's format: jsonl, json, csv, tsv, xlsx, parquet, feed, html, text or lines.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="The input's encoding, if not UTF-8: cp1252, utf-16, ..."),
]

Encoder = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Add sentence vectors: minilm, multilingual, or vectors (a field of your own)."),
]
Model = Annotated[Path | None, typer.Option(metavar="FILE", help="A model that `firststory train` made.")]
Granularity = Annotated[
    float | None, typer.Option(metavar="X", help="Above 0 events get finer, below it coarser. Try 1 or -1.")
]
Places = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table of your own places: name, aliases, kind, parent, lat, lon.")
]


def story_batches(
    files: Sequence[Path],
    *,
    output: Path | None = None,
    mapping: Sequence[str] | None = None,
    day_first: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
    size: int = 512,
) -> Iterator[list[Story]]:
    """The stories that the shared options name, in batches."""
    from firststory.files import read_batches

    refuse_overwriting(output, files)
    columns = parse_map(mapping)
    return read_batches(files, size, columns=columns, day_first=day_first, format=format, encoding=encoding)


def parse_map(mapping: Sequence[str] | None) -> dict[str, str]:
    columns: dict[str, str] = {}
    for pair in mapping or ():
        field, equals, column = (part.strip() for part in pair.partition("="))
        if not equals:
            raise OptionError(f"--map {pair}: write it as FIELD=COLUMN, for example --map title={pair}")
        if columns.setdefault(field.lower(), column) != column:
            raise OptionError(f"--map names two columns for {field}: {columns[field.lower()]} and {column}. Keep one.")
    return columns


def refuse_overwriting(output: Path | None, files: Sequence[Path]) -> None:
    if output is None or not output.is_file():
        return
    for file in files:
        if _is_same(file, output):
            raise OptionError(f"{output} is also an input, and its stories would be lost. Write to another file.")
        if file.is_dir() and output.resolve().is_relative_to(file.resolve()):
            raise OptionError(f"{output} is in the input folder {file}, so it is an input too. Move it out of there.")


def _is_same(file: Path, output: Path) -> bool:
    with suppress(OSError):  # a missing input is reported when it is read
        return os.path.samestat(os.fstat(0) if str(file) == "-" else file.stat(), output.stat())
    return False
