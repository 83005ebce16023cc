"""Temporary files for what grows with the archive. Each has no name, so it goes with its process, even a killed one."""

import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import IO, Any

import msgspec
import numpy as np

from firststory.core.errors import FirstStoryError
from firststory.core.story import Story
from firststory.kernels.compiler import Array

HELD_BYTES = 16_000_000
"""A smaller spool stays in memory, so that a program may keep many small results without a file for each."""

_decode = msgspec.json.Decoder(Story).decode


class Spool:
    """Bytes that are written once, and read from any thread."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(HELD_BYTES)  # noqa: SIM115
        self._lock, self._size = threading.Lock(), 0
        weakref.finalize(self, _discard, self._file)

    def write(self, data: Any) -> int:
        """Returns where it starts."""
        with self._lock:
            start = self._size
            try:
                self._file.seek(start)
                self._size += self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise FirstStoryError(
                    f"cannot write a temporary file in {tempfile.gettempdir()}: {error.strerror}. "
                    "Free some space, or set TMPDIR to another folder."
                ) from None
        return start

    def read(self, start: int, into: Any) -> None:
        with self._lock:
            self._file.seek(start)
            self._file.readinto(into)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing tries again to write what a full disk refused
        file.close()


class SpooledArrays:
    def __init__(self, spool: Spool, *arrays: Array) -> None:
        self._spool = spool
        self._places = [(spool.write(_bytes_of(np.ascontiguousarray(one))), one.shape, one.dtype) for one in arrays]

    def load(self) -> list[Array]:
        arrays = [np.empty(shape, dtype) for _, shape, dtype in self._places]
        for one, (start, _, _) in zip(arrays, self._places, strict=True):
            self._spool.read(start, _bytes_of(one))
        return arrays


def _bytes_of(contiguous: Array) -> Array:
    return contiguous.reshape(-1).view(np.uint8)


class SpooledStories:
    """A list of stories that takes 8 bytes of memory for each."""

    def __init__(self) -> None:
        self._spool, self._bounds = Spool(), array("q", [0])

    def extend(self, stories: Iterable[Story]) -> None:
        self.extend_encoded(list(map(msgspec.json.encode, stories)))

    def extend_encoded(self, lines: Sequence[bytes]) -> None:
        start = self._spool.write(b"".join(lines))
        self._bounds.extend(start + end for end in accumulate(map(len, lines)))

    def __getitem__(self, row: int) -> Story:
        line = bytearray(self._bounds[row + 1] - self._bounds[row])
        self._spool.read(self._bounds[row], line)
        return _decode(line)
