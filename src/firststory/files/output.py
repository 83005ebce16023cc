"""Write records as JSON Lines, JSON, CSV or TSV, leaving an existing file whole unless the run succeeds."""

import csv
import gzip
import io
import lzma
import os
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import msgspec

from firststory.core.errors import OptionError

Rows = Iterable[Mapping[str, Any]]
Write = Callable[[Rows], None]

FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
COMPRESSIONS = (".gz", ".xz")
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_PARTIAL = ".firststory.part"


@contextmanager
def open_records(path: str | os.PathLike[str] | None, columns: Sequence[str]) -> Iterator[Write]:
    """Give a function that writes rows to `path`, in the format that its suffix names, or to stdout.

    `columns` are the header of a CSV or TSV file. The JSON formats write each row as it is.
    """
    if path is None or str(path) == "-":
        sys.stdout.flush()
        with _json_lines(sys.stdout.buffer) as write:
            yield write
        return
    suffix, compression = _suffixes(Path(path))
    with atomic_write(path) as file, _compressed(file, compression) as sink:
        if suffix in (".csv", ".tsv"):
            writer = table_writer(sink, columns, "," if suffix == ".csv" else "\t")
        else:
            writer = _json_array(sink) if suffix == ".json" else _json_lines(sink)
        with writer as write:
            yield write


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Open a binary file that takes the place of `path` only if the block succeeds.

    A symbolic link is followed. A device or a pipe cannot be replaced, so it is written to directly.
    """
    path = Path(path)
    if _is_stream(path):
        with _opened(path, "ab", path) as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OptionError(f"{path} is a folder. Give the name of a file to write.")
    if target.exists() and not os.access(target, os.W_OK):
        raise OptionError(f"{path} is read-only. Write to another file.")
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None  # a private file stays private
    with partial_file(target, mode, path) as file:
        yield file


@contextmanager
def partial_file(target: Path, mode: int | None, shown: Path | None = None) -> Iterator[IO[bytes]]:
    """A hidden file that becomes `target` if the block succeeds. If its writer is killed, the next one removes it."""
    _remove_abandoned(target.parent)
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}{_PARTIAL}")
    try:
        with ExitStack() as until_renamed:
            with _opened(temporary, "xb", shown or target, 0o666 if mode is None else 0o600) as file:
                until_renamed.enter_context(_locked(temporary))
                if mode is not None:
                    temporary.chmod(mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _remove_abandoned(folder: Path) -> None:
    for left in folder.glob(f".*{_PARTIAL}"):
        with suppress(OSError):
            status = left.stat()
            if status.st_size or status.st_mtime < time.time() - 60:  # else its writer may be about to lock it
                with _locked(left) as was_free:
                    if was_free:
                        left.unlink()


@contextmanager
def _locked(path: Path) -> Iterator[bool]:
    """Yields whether it got the lock. The system releases a lock when its process dies."""
    if sys.platform == "win32":  # where an open file cannot be deleted anyway
        yield True
        return
    import fcntl

    with path.open("r+b") as file:
        is_held = False
        with suppress(OSError):  # another has it, or the file system has no locks
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_held = True
        yield is_held


def spreadsheet_cell(value: Any) -> Any:
    """A CSV cell that a spreadsheet will not run as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip("'").lstrip().startswith(FORMULA_STARTS) else value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool | list | tuple | dict):
        return _ENCODER.encode(value).decode()
    return value


def from_spreadsheet_cell(value: str) -> str:
    """Undo `spreadsheet_cell` for text."""
    return value[1:] if value.startswith("'") and value.lstrip("'").lstrip().startswith(FORMULA_STARTS) else value


def _is_stream(path: Path) -> bool:
    # /dev/stdout can lead to a regular file that the shell holds open.
    if path.as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    return path.is_fifo() or path.is_char_device()


def _opened(file: Path, mode: str, shown: Path, permissions: int = 0o666) -> IO[bytes]:
    try:
        return open(file, mode, opener=partial(os.open, mode=permissions))
    except FileNotFoundError:
        raise OptionError(f"cannot write {shown}: there is no folder {file.parent}. Create it first.") from None
    except OSError as error:
        raise OptionError(f"cannot write {shown}: {error.strerror}. Write somewhere else.") from None


def _suffixes(path: Path) -> tuple[str, str]:
    compression = path.suffix.lower() if path.suffix.lower() in COMPRESSIONS else ""
    suffix = (path.with_suffix("") if compression else path).suffix.lower()
    if suffix not in FORMATS and not _is_stream(path) and not path.is_dir():
        raise OptionError(
            f"cannot tell which format to write {path} in. End its name with .jsonl, .json, .csv or .tsv, "
            "and add .gz or .xz to compress it."
        )
    return suffix, compression


def _compressed(file: IO[bytes], compression: str) -> AbstractContextManager[IO[bytes]]:
    if compression == ".gz":
        # No name and no time in the header, so that equal runs give equal files.
        return cast("IO[bytes]", gzip.GzipFile(filename="", mode="wb", fileobj=file, compresslevel=6, mtime=0))
    if compression == ".xz":
        return lzma.LZMAFile(file, "wb", preset=1)
    return nullcontext(file)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # numpy's scalars and arrays
        return value.tolist()
    raise TypeError(f"cannot write a {type(value).__name__} as JSON")


_ENCODER = msgspec.json.Encoder(enc_hook=_plain)


@contextmanager
def _json_lines(sink: IO[bytes]) -> Iterator[Write]:
    def write(rows: Rows) -> None:
        sink.writelines(_ENCODER.encode(row) + b"\n" for row in rows)
        sink.flush()

    yield write


@contextmanager
def _json_array(sink: IO[bytes]) -> Iterator[Write]:
    separator = b"\n"

    def write(rows: Rows) -> None:
        nonlocal separator
        for row in rows:
            sink.write(separator + _ENCODER.encode(row))
            separator = b",\n"

    sink.write(b"[")
    yield write
    sink.write(b"\n]\n")


@contextmanager
def table_writer(sink: IO[bytes], columns: Sequence[str], delimiter: str) -> Iterator[Write]:
    text = io.TextIOWrapper(sink, encoding="utf-8", newline="")
    table = csv.writer(text, delimiter=delimiter)

    def write(rows: Rows) -> None:
        table.writerows([spreadsheet_cell(row.get(column)) for column in columns] for row in rows)
        text.flush()

    try:
        table.writerow(map(spreadsheet_cell, columns))
        yield write
    finally:
        text.detach()
