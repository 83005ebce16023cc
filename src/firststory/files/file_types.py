"""Which format a file is in, and which files of a folder may hold stories."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from firststory.core.errors import InputError, Option, Remedy
from firststory.core.wording import counted
from firststory.files import streams
from firststory.files.columns import Mapped
from firststory.files.formats.nexis import NUMBERED
from firststory.files.formats.tables import HEADER_WITHIN, header_score, is_table
from firststory.files.report import ReadReport

SUFFIXES = {
    "jsonl": ".jsonl .ndjson .jl",
    "json": ".json",
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "xlsx": ".xlsx .xlsm .xls .ods",
    "parquet": ".parquet .pq",
    "feed": ".rss .atom .rdf .xml .opml",
    "html": ".html .htm .xhtml",
    "text": ".md .text",
    "docx": ".docx",
    "lines": "",
}
FORMATS = {suffix: format for format, suffixes in SUFFIXES.items() for suffix in suffixes.split()}
UNREADABLE = (".pdf", ".doc", ".odt", ".rtf", ".zip", ".tar", ".tgz", ".zst", ".7z")


def recognise(head: bytes, name: str, mapped: Mapped, *, live: bool, may_be_prose: bool) -> str:
    """The format of stdin, of a .txt file, or of a file whose name does not tell."""
    if re.match(rb'\{\s*["}]|\{\s*$|\[\s*(?:[{\]"]|$)', head):
        return "jsonl" if live else "json"
    if re.match(rb"<!doctype html|<html", head, re.IGNORECASE):
        return "html"
    if re.match(rb"<(?:\?xml|rss|feed|rdf|urlset)", head):
        return "feed"
    start = head[:20_000].decode(errors="replace")
    if NUMBERED.search(start):
        return "text"
    if is_table(start, mapped):
        return "csv"
    lines = start.splitlines()[:HEADER_WITHIN] or [""]
    first = header_score(lines[0], mapped)
    if may_be_prose:
        # Prose may have "title, date" in a sentence, but not as the whole of its first line.
        return "csv" if first.fields >= max(2, first.cells / 3) else "text"
    if (first.fields == 1 and first.cells <= 3) or any(header_score(line, mapped).fields >= 2 for line in lines):
        return "csv"
    raise InputError(
        f'cannot tell the format of {name}. The formats are {", ".join(SUFFIXES)} ("lines" is one story to a line).',
        Remedy("Say which it is", Option("format", "csv")),
    )


def is_json_lines(head: bytes, format: str) -> bool:
    """Files are often misnamed, so the first line decides: it is a whole object, or the start of something longer."""
    first, newline, rest = head.partition(b"\n")
    if first.startswith(b"[") or first.rstrip().endswith((b"{", b"[")):
        return False
    return format == "jsonl" or bool(newline and first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{"))


_FOLDER_SUFFIXES = {*FORMATS, *UNREADABLE, ".txt", ""}
_LEFT_OUT = re.compile(r"\.|~\$|_SUCCESS|__MACOSX|(?i:(?:readme|license)(?:\.\w+)?$)")


def files_in(folder: Path, report: ReadReport) -> list[str]:
    """Their paths from the folder, in the order of their names, where "2" comes before "10"."""
    files: list[str] = []
    others: list[str] = []
    for file in _files_under(folder):
        (files if streams.suffix_of(Path(file)) in _FOLDER_SUFFIXES else others).append(file)
    kinds = Counter(streams.suffix_of(Path(file)) for file in others)
    report.skipped += [counted(count, f"{suffix} file") for suffix, count in sorted(kinds.items())]
    if not files:
        raise InputError(f"{folder} holds no text, HTML, feed or table files. Check the folder.")
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.casefold()), file))


def _files_under(folder: Path) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if _LEFT_OUT.match(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            # A browser saves the pictures and frames of "page.html" in "page_files".
            if not (entry.name.endswith("_files") and (folder / f"{entry.name.removesuffix('_files')}.html").exists()):
                yield from (f"{entry.name}/{file}" for file in _files_under(folder / entry.name))
        elif entry.is_file():
            yield entry.name
