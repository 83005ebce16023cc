"""The options of the commands that read stories, and the means by which commands share a group of options."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from firststory.cli.output import say
from firststory.core.errors import OptionError
from firststory.core.story import Story

if TYPE_CHECKING:
    from firststory.distributed.archive import RemoteArchive
    from firststory.files import Stories

Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write the records to a .jsonl, .json, .csv or .tsv file."),
]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME", help="Add sentence vectors: minilm, multilingual, or vectors (a field of your own)."),
]
Model = Annotated[Path | None, Option(metavar="FILE", help="A model that `firststory train` made.")]
Granularity = Annotated[
    float | None, Option(metavar="X", help="Above 0 events get finer, below it coarser. Try 1 or -1.")
]
Places = Annotated[
    Path | None, Option(metavar="FILE", help="A table of your own places: name, aliases, kind, parent, lat, lon.")
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run on a Dask cluster, whose workers must see the files at the same paths."),
]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Where a command's parameter is a dataclass, offer each of its fields as an option, after the command's own."""
    parameters = signature(command).parameters
    groups: dict[str, Any] = {name: one.annotation for name, one in parameters.items() if is_dataclass(one.annotation)}

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in signature(group).parameters})
        command(**given)

    offered = [one for name, one in parameters.items() if name not in groups]
    offered += [one for group in reversed(groups.values()) for one in signature(group).parameters.values()]
    run.__signature__ = Signature([one.replace(kind=Parameter.KEYWORD_ONLY) for one in offered])  # type: ignore[attr-defined]
    return run


@dataclass(kw_only=True)
class Reading:
    """How to read files of stories."""

    mapping: Annotated[
        list[str] | None,
        Option("--map", metavar="FIELD=COLUMN", help="Read a field from a column, as in title=Otsikko. Repeatable."),
    ] = None
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read a date such as 04/03/2026.", show_default=False),
    ] = None
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The input's format: jsonl, json, csv, tsv, xlsx, parquet, feed, html, text, docx or lines.",
        ),
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The input's encoding, if not UTF-8: cp1252, shift_jis, ...")
    ] = None

    def read(self, file: Path, default_columns: dict[str, str] | None = None) -> "Stories":
        from firststory.files import read

        columns = (default_columns or {}) | parse_map(self.mapping)
        return read(file, columns=columns, day_first=self.day_first, format=self.format, encoding=self.encoding)


@dataclass(kw_only=True)
class Inputs(Reading):
    """Files of stories that make one stream, and how to read them."""

    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="JSON Lines, JSON, CSV, TSV, spreadsheet, Parquet or feed files (also .gz, .xz and .bz2), "
            "Nexis or Factiva downloads, folders of text or HTML, or - for stdin.",
            show_default=False,
        ),
    ]

    @property
    def live(self) -> bool:
        return Path("-") in self.files

    def batches(self, output: Path | None = None, size: int = 512) -> Iterator[list[Story]]:
        """Refuses an `output` that would overwrite one of the files. Says what was read, once all of it has been."""
        from firststory.files import ReadReport, read_batches

        refuse_overwriting(output, self.files)
        columns, report = parse_map(self.mapping), ReadReport()
        batches = read_batches(
            self.files,
            size,
            columns=columns,
            day_first=self.day_first,
            format=self.format,
            encoding=self.encoding,
            report=report,
        )

        def then_report() -> Iterator[list[Story]]:
            yield from batches
            say(report)

        return then_report()

    def stories(self) -> "Stories":
        from firststory.files import read

        columns = parse_map(self.mapping)
        return read(*self.files, columns=columns, day_first=self.day_first, format=self.format, encoding=self.encoding)

    def on_workers(self, scheduler: str) -> "RemoteArchive":
        from firststory.distributed.archive import RemoteArchive
        from firststory.files.columns import check_mapping
        from firststory.files.sources import Settings

        settings = Settings(check_mapping(parse_map(self.mapping)), self.day_first, self.format, self.encoding)
        return RemoteArchive(self.files, scheduler, settings, on_read=say)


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
