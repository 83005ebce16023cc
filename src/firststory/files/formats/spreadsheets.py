"""Rows from spreadsheets and Parquet files."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from firststory.core.errors import InputError, Option, Remedy, import_extra
from firststory.files.cells import quoted
from firststory.files.columns import TEXT_FIELDS, Mapped, fields_of
from firststory.files.formats.csv_records import Cells
from firststory.files.formats.tables import split_header, under_header
from firststory.files.inference import holds_stories, is_filled
from firststory.files.layouts import SAMPLED_VALUES
from firststory.files.limits import MEGABYTE, SHEET_CELLS, decompressed_limit
from firststory.files.report import ReadReport
from firststory.files.rows import Rows
from firststory.files.streams import too_compressed

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def sheet_rows(file: Path | io.BytesIO, name: str, mapped: Mapped, report: ReadReport) -> Rows:
    """The rows of every visible sheet that holds stories. The others, unless empty, are named in the report."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        _refuse_oversized(file, name)
        with file.open("rb") if isinstance(file, Path) else io.BytesIO(file.getvalue()) as stream:
            book = CalamineWorkbook.from_filelike(stream)
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
        tables = {sheet.name: split_header(_cells(sheet, len(sheets) > 1), mapped) for sheet in sheets}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError) as error:
        if isinstance(error, PasswordError) or _is_encrypted(file):
            raise InputError(f"{name} has a password. Open it, and save a copy without one.") from None
        raise InputError(
            f"{name} is damaged or not a workbook ({error}). Save it again as xlsx.",
            Remedy("If it is a text file, say so", Option("format", "csv")),
        ) from None
    heads = {title: list(islice(body, SAMPLED_VALUES)) for title, (names, body) in tables.items() if names}
    scores = {
        title: _likelihood(tables[title][0], [cells for _, cells in head], mapped) for title, head in heads.items()
    }
    best = max(scores.values(), default=0)
    for title in (sheet.name for sheet in listed):
        if title not in titles or scores.get(title, best) < best:
            report.skip(f"{'' if title in titles else 'hidden '}sheet {quoted(title)}")
    for title, (names, body) in tables.items():
        if scores.get(title) == best:
            yield from under_header(names, chain(heads[title], body), name, mapped)


def _likelihood(names: list[str], rows: list[Sequence[Any]], mapped: Mapped) -> int:
    """2 for a sheet of stories, 1 for what may be one or may be notes, and else 0."""
    fields = fields_of(names, mapped)
    samples = {name: [row[at] for row in rows if is_filled(row[at])] for at, name in enumerate(names)}
    if (fields & TEXT_FIELDS and len(fields) > 1) or holds_stories(samples, fields):
        return 2
    return int(bool(fields & TEXT_FIELDS))


def parquet_rows(file: Path | io.BytesIO, name: str) -> Rows:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    try:
        with parquet.ParquetFile(file) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            if sum(group.total_byte_size for group in groups) > decompressed_limit(_size(file)):
                raise too_compressed(name)
            batches = table.iter_batches(batch_size=256, use_threads=False)
            yield from enumerate((row for batch in batches for row in _in_microseconds(batch, arrow).to_pylist()), 1)
    except (arrow.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
        raise InputError(f"{name} is damaged or not a Parquet file ({error}). Export it again.") from None


def _in_microseconds(batch: Any, arrow: Any) -> Any:
    """Without pandas, pyarrow will not turn nanoseconds into a datetime."""
    fields = [
        field.with_type(arrow.timestamp("us", field.type.tz)) if arrow.types.is_timestamp(field.type) else field
        for field in batch.schema
    ]
    return batch.cast(arrow.schema(fields), safe=False)


def _cells(sheet: Any, named: bool) -> Cells:
    prefix = f"sheet {quoted(sheet.name)}, " if named else ""
    for number, row in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        # A spreadsheet keeps the 7 that was typed as 7.0.
        yield (
            f"{prefix}row {number}",
            [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row],
        )


def _is_encrypted(file: Path | io.BytesIO) -> bool:
    """Excel wraps a locked workbook in a file of its older format, under this name."""
    with suppress(OSError):
        content = file.read_bytes() if isinstance(file, Path) else file.getvalue()
        return "EncryptedPackage".encode("utf-16-le") in content
    return False


def _size(file: Path | io.BytesIO) -> int:
    return file.stat().st_size if isinstance(file, Path) else file.getbuffer().nbytes


def _refuse_oversized(file: Path | io.BytesIO, name: str) -> None:
    """A sheet is loaded as a full grid, so one stray cell in a far corner would ask for all the memory there is."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > decompressed_limit(_size(file)):
            raise too_compressed(name)
        for member in archive.namelist():
            height, width = 0, 0
            for letters, row in _filled_cells(archive, member) if "worksheets/" in member else ():
                height = max(height, int(row))
                width = max(width, sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))))
                if height * width > SHEET_CELLS:
                    raise InputError(
                        f"{name}: with cell {letters.decode()}{int(row)} a sheet spans more than {SHEET_CELLS:,} "
                        "cells, which is the limit. Delete stray cells, or save the sheet as CSV."
                    )


def _filled_cells(archive: zipfile.ZipFile, member: str) -> Iterator[tuple[bytes, bytes]]:
    """The last cell of each column, in each stretch of the sheet."""
    with archive.open(member) as sheet:
        tail = b""
        while chunk := sheet.read(MEGABYTE):
            yield from dict(_FILLED_CELL.findall(tail + chunk)).items()
            tail = chunk[-200:]
