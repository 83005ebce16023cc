"""The files of a folder that may hold stories."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from firststory.errors import InputError
from firststory.reading import streams
from firststory.reading.formats import FORMATS, UNREADABLE

_FOLDER_SUFFIXES = {*FORMATS, *UNREADABLE, ".txt", ""}
_LEFT_OUT = re.compile(r"\.|~\$|_SUCCESS|__MACOSX|(?i:(?:readme|license)(?:\.\w+)?$)")


def files_in(folder: Path) -> list[str]:
    """Their paths from the folder, in the order of their names, where "2" comes before "10"."""
    files = list(_files_under(folder))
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
        elif entry.is_file() and streams.suffix_of(Path(entry.name)) in _FOLDER_SUFFIXES:
            yield entry.name
