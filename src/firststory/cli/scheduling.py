"""The option that moves a command's work to a Dask cluster."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firststory.cli.options import parse_map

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
    from firststory.reading.columns import check_mapping
    from firststory.reading.sources import Settings

    return RemoteArchive(files, scheduler, Settings(check_mapping(parse_map(mapping)), day_first, format, encoding))
