"""The bytes of a file or of stdin: decompressed, as UTF-8, in chunks or in lines."""

import codecs
import io
import json
import lzma
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

from firststory.core.errors import InputError, Option, OptionError, Remedy
from firststory.files.limits import EXPANSION_RATIO, LINE_BYTES, MEGABYTE, decompressed_limit

COMPRESSIONS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}
CHUNK_BYTES = 1 << 18
SUSPICIOUS_RATIO = 20
STDIN = Path("-")


def name_of(path: Path) -> str:
    return "stdin" if path == STDIN else str(path)


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in COMPRESSIONS


def suffix_of(path: Path) -> str:
    """The ".csv" of "news.CSV.gz"."""
    return (path.with_suffix("") if is_compressed(path) else path).suffix.lower()


def read_chunks(path: Path) -> Iterator[bytes]:
    """Each chunk is what one read gave, so a pipe is never waited on for more."""
    name = name_of(path)
    try:
        with nullcontext(sys.stdin.buffer if sys.stdin else io.BytesIO()) if path == STDIN else path.open("rb") as file:
            yield from _unpacked(file, path) if is_compressed(path) else _chunks(file)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read {name}: {error.strerror}.") from None
        raise InputError(
            f"{name} is cut short, damaged or not a {path.suffix} file ({error}). Copy it again."
        ) from None


def too_compressed(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than {EXPANSION_RATIO} times its size, which is the limit. "
        "If it really is news, save it uncompressed."
    )


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise OptionError(f'there is no encoding "{encoding}". Try cp1252, latin-1, utf-16 or shift_jis.') from None


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark names, if there is one."""
    return None if (encoding := json.detect_encoding(start)) == "utf-8" else encoding


def as_utf8(chunks: Iterable[bytes], encoding: str | None, name: str, *, strict: bool = True) -> Iterator[bytes]:
    """Unless `strict`, a bad byte becomes U+FFFD."""
    if encoding in (None, "utf-8-sig"):  # the readers check it, and know the line of a bad byte
        yield from chunks
        return
    try:
        for text in codecs.iterdecode(chunks, str(encoding), "strict" if strict else "replace"):
            yield text.encode()
    except UnicodeError as error:
        raise InputError(
            f"{name} is not in {encoding} ({error}).",
            Remedy("Name the encoding that it was saved in", Option("encoding", "NAME")),
        ) from None


def not_utf8(where: str) -> InputError:
    return InputError(
        f"{where}: the text is not UTF-8. Western Windows saves CSV files in cp1252. Save the file as UTF-8.",
        Remedy("Or name its encoding", Option("encoding", "cp1252")),
    )


def decoded(data: bytes, where: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise not_utf8(where) from None


def read_whole(chunks: Iterable[bytes], limit: int, name: str) -> bytes:
    whole = bytearray()
    for chunk in chunks:
        whole += chunk
        if len(whole) > limit:
            raise InputError(f"{name} is larger than {limit // MEGABYTE} MB, the limit for its format. Split it.")
    return bytes(whole)


class Lines:
    """Splits chunks into lines, and knows when the next line would have to be waited for."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.drained = False

    def split(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        begun, count = bytearray(), 0
        for chunk in chunks:
            lines = io.BytesIO(chunk).readlines()
            rest = b"" if chunk.endswith(b"\n") or not lines else lines.pop()
            if begun and lines:
                lines[0] = bytes(begun + lines[0])
                begun.clear()
            begun += rest
            if len(begun) > LINE_BYTES:
                raise InputError(
                    f"{self._name}, line {count + 1}: the line is longer than {LINE_BYTES // MEGABYTE} MB, "
                    "which is the limit. Put each story on a line of its own."
                )
            count += len(lines)
            last = max(len(lines) - 1, 0)
            while last and lines[last].isspace():
                last -= 1
            self.drained = False
            yield from lines[:last]
            self.drained = True
            yield from lines[last:]
        if begun:
            yield bytes(begun)

    def text(self, chunks: Iterable[bytes]) -> Iterator[str]:
        """Decoded lines, where a lone carriage return ends one too."""
        for number, line in enumerate(self.split(chunks), 1):
            for part in line.splitlines(keepends=True) if b"\r" in line else (line,):
                try:
                    yield part.decode().removeprefix("\ufeff")
                except UnicodeDecodeError:
                    raise not_utf8(f"{self._name}, line {number}") from None


def _chunks(file: Any) -> Iterator[bytes]:
    return iter(lambda: file.read1(CHUNK_BYTES), b"")


def _unpacked(packed: IO[bytes], path: Path) -> Iterator[bytes]:
    unpack = import_module(COMPRESSIONS[path.suffix.lower()]).open
    total, unmeasured = 0, packed.seekable()
    with unpack(packed) as file:
        for chunk in _chunks(file):
            total += len(chunk)
            # Unpacking is far quicker than parsing, so a file that grows this fast is measured before it is read on.
            if unmeasured and total > SUSPICIOUS_RATIO * packed.tell():
                unmeasured, limit = False, decompressed_limit(path.stat().st_size)
                with unpack(path) as whole:
                    if any(size > limit for size in accumulate(map(len, _chunks(whole)))):
                        raise too_compressed(str(path))
            yield chunk
