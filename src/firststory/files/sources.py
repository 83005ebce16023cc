"""What a path holds: its format, its rows and its stories."""

import codecs
import io
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, starmap
from pathlib import Path

from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story
from firststory.files import streams
from firststory.files.cells import well_formed
from firststory.files.columns import Mapped
from firststory.files.file_types import FORMATS, SUFFIXES, UNREADABLE, files_in, is_json_lines, recognise
from firststory.files.formats.documents import html_rows, text_rows
from firststory.files.formats.feeds import feed_rows
from firststory.files.formats.json_rows import json_rows
from firststory.files.formats.json_values import LineValues, Values
from firststory.files.formats.nexis import is_cover, nexis_rows
from firststory.files.formats.spreadsheets import parquet_rows, sheet_rows
from firststory.files.formats.tables import csv_rows
from firststory.files.formats.word import paragraphs_of
from firststory.files.layouts import Row
from firststory.files.limits import DOCUMENT_BYTES
from firststory.files.report import PAUSE, ReadReport
from firststory.files.rows import RowReader, Rows


@dataclass(frozen=True, slots=True)
class Settings:
    mapped: Mapped = ()
    day_first: bool | None = None
    format: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        streams.check_encoding(self.encoding)
        if self.format is not None and self.format not in SUFFIXES:
            raise OptionError(f'there is no format "{self.format}". Choose one of {", ".join(SUFFIXES)}.')


class Source:
    """One file or pipe. `id` is for a file that is one story."""

    def __init__(self, path: Path, settings: Settings, id: str | None = None, report: ReadReport | None = None) -> None:
        self.report = report or ReadReport()
        self._path, self._settings, self._name = path, settings, streams.name_of(path)
        self._id = well_formed(id or path.as_posix())
        suffix = streams.suffix_of(path)
        if settings.format is None and suffix in UNREADABLE:
            raise InputError(f"{path}: {suffix} files cannot be read. Unpack it, or save it as text.")
        try:
            status = None if path == streams.STDIN else path.stat()
        except OSError as error:
            hint = "Download it first." if re.match(r"https?:", str(path)) else "Check the name."
            raise InputError(f"cannot read {path}: {error.strerror}. {hint}") from None
        self.live = status is None or not stat.S_ISREG(status.st_mode)
        """Whether it can be read only once, as it arrives."""
        self.size = status.st_size * (5 if streams.is_compressed(path) else 1) if status else 0
        """About how many bytes it holds."""
        self.format = settings.format or FORMATS.get(suffix)
        """Where the name does not tell, it is known once the rows have been asked for."""
        self._lines = streams.Lines(self._name)
        self._buffer: streams.Lines | Values = self._lines

    @property
    def would_wait(self) -> bool:
        """Whether all that has come down the pipe has been read."""
        return self.live and self._buffer.drained

    def stories(self) -> Iterator[Story]:
        rows = self.rows()
        reader = self._reader
        for position, row in rows:
            story = reader.story(position, row)
            if story.title[:1].isalnum() or not reader.is_wordless(story, row):  # the first test is only quicker
                yield story
                continue
            self.report.wordless += 1
            if self.would_wait:
                yield PAUSE

    def times(self) -> Iterator[datetime | None]:
        rows = self.rows(skim=True)
        return starmap(self._reader.time, rows)

    @cached_property
    def _reader(self) -> RowReader:
        # Feeds and documents have no columns to map, but their fields can be switched off.
        has_columns = self.format not in ("feed", "html", "text", "docx", "lines")
        mapped = tuple((field, column) for field, column in self._settings.mapped if has_columns or not column)
        reread = None if self.live else self.rows
        file, report = well_formed(self._name), self.report if has_columns else None
        return RowReader(self._name, mapped, self._settings.day_first, reread, decoded=True, file=file, report=report)

    def rows(self, *, skim: bool = False) -> Rows:
        """With `skim`, the values may be `Skimmed`."""
        name, mapped, format = self._name, self._settings.mapped, self.format
        chunks = streams.read_chunks(self._path)
        if format in ("xlsx", "parquet"):
            return self._binary_rows(format, chunks)
        if format == "docx":
            return self._word_rows(chunks)
        start = next(chunks, b"")
        encoding = streams.marked_encoding(start) or self._settings.encoding
        head, chunks = _peek(streams.as_utf8(chain([start], chunks), encoding, name, strict=format != "feed"))
        if not head and format not in ("text", "html") and (format or self.live):
            return iter(())
        if format is None:
            may_be_prose = not self.live and streams.suffix_of(self._path) in (".txt", "")
            format = self.format = recognise(head, name, mapped, live=self.live, may_be_prose=may_be_prose)
        if format == "feed":
            return self._feed_rows(chunks, encoding)
        if format in ("json", "jsonl"):
            if b"jsonfeed.org" in head[:1000]:
                chunks = streams.as_utf8(chunks, "utf-8", name, strict=False)
            if is_json_lines(head, format):
                return json_rows(LineValues(self._lines.split(chunks), name), name, mapped, skim=skim)
            self._buffer = Values(chunks, name)
            return json_rows(self._buffer, name, mapped)
        if format in ("csv", "tsv"):
            return csv_rows(self._lines.text(chunks), name, mapped, live=self.live)
        if format == "lines":
            lines = enumerate(self._lines.text(chunks), 1)
            return ((number, {"text": line.strip()}) for number, line in lines if line.strip())
        return self._document_rows(format, chunks)

    def _binary_rows(self, format: str, chunks: Iterator[bytes]) -> Rows:
        seekable = not (self.live or streams.is_compressed(self._path))
        file = self._path if seekable else io.BytesIO(streams.read_whole(chunks, sys.maxsize, self._name))
        if format == "parquet":
            return parquet_rows(file, self._name)
        return sheet_rows(file, self._name, self._settings.mapped, self.report)

    def _feed_rows(self, chunks: Iterator[bytes], encoding: str | None) -> Rows:
        document = streams.read_whole(chunks, DOCUMENT_BYTES, self._name)
        return _as_items(feed_rows(document, self._name, encoding and "utf-8"))  # recoded by now

    def _document_rows(self, format: str, chunks: Iterator[bytes]) -> Rows:
        text = streams.decoded(streams.read_whole(chunks, DOCUMENT_BYTES, self._name), self._name)
        try:
            split = text_rows if format == "text" else html_rows
            return _as_items(split(text, self._id, checked=self._settings.format is None))
        except InputError as error:
            raise InputError(f"{self._name}: {error.message}", error.remedy) from None

    def _word_rows(self, chunks: Iterator[bytes]) -> Rows:
        paragraphs = paragraphs_of(streams.read_whole(chunks, DOCUMENT_BYTES, self._name), self._name)
        if not (rows := nexis_rows(paragraphs)):
            if not is_cover(paragraphs):
                raise InputError(
                    f"{self._name}: the only Word files that can be read are Nexis downloads. Save it as text."
                )
            self.report.skip("Nexis's list of documents")
        return _as_items(rows)


def _as_items(rows: Sequence[Row]) -> Rows:
    return ((f"item {number}" if len(rows) > 1 else "", row) for number, row in enumerate(rows, 1))


def sources_in(paths: Sequence[Path], settings: Settings, report: ReadReport | None = None) -> list[Source]:
    if paths.count(streams.STDIN) > 1:
        raise OptionError("stdin can be read only once. Give - once.")
    return [source for path in paths for source in sources_of(path, settings, report)]


def sources_of(path: Path, settings: Settings, report: ReadReport | None = None) -> list[Source]:
    """The file itself, or the files under a folder."""
    if path == streams.STDIN or not path.is_dir():
        return [Source(path, settings, report=report)]
    return [Source(path / file, settings, file, report) for file in files_in(path, report or ReadReport())]


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The start of the content, up to the end of its first line at least, and all the chunks again."""
    held = bytearray()
    for chunk in chunks:
        held += chunk
        if b"\n" in held.lstrip(codecs.BOM_UTF8 + b" \t\r\n") or len(held) > 4 * streams.CHUNK_BYTES:
            break
    else:
        held = held if held.removeprefix(codecs.BOM_UTF8).strip() else bytearray()
    start = bytes(held).removeprefix(codecs.BOM_UTF8)
    return start.lstrip() or start, chain([start], chunks)
