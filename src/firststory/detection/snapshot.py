"""A saved detector or model: a zip of NumPy arrays with a JSON header. Nothing in it is code."""

import json
from collections.abc import Mapping
from os import PathLike
from typing import IO, Any, TypeAlias

import numpy as np

from firststory.core.errors import InputError
from firststory.files.output import atomic_write
from firststory.kernels.compiler import Array

File: TypeAlias = str | PathLike[str] | IO[bytes]


def write(file: File, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    if isinstance(file, str | PathLike):
        with atomic_write(file) as stream:
            write(stream, kind, version, header, arrays)
        return
    text = json.dumps(
        {"firststory": kind, "version": version, "arrays": len(arrays), **header}, default=np.generic.item
    )
    np.savez(file, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def read(file: File, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Array]]:
    name = file if isinstance(file, str | PathLike) else "the data"
    try:
        with np.lib.npyio.NpzFile(file) as stored:  # type: ignore[arg-type]
            # NumPy stops at an array's last byte by its header, which may be before the checksum is compared.
            if stored.zip.testzip():  # type: ignore[union-attr]
                raise ValueError("a checksum differs")
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
        if header.get("arrays", len(arrays)) != len(arrays):  # a zip's directory has no checksum
            raise ValueError("arrays are missing")
        if header["firststory"] != kind:
            raise InputError(f"{name} is a saved {header['firststory']}, not a {kind}.")
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}.") from error
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy each have errors of their own for a flipped byte
        raise InputError(f"{name} is not a {kind} that firststory saved, or it is damaged.") from error
    if header["version"] > version:
        raise InputError(f"{name} has format {header['version']}, and this firststory reads {version}. Upgrade it.")
    return header, arrays


def as_type(saved: Array, dtype: np.dtype[np.void]) -> Array:
    """Saved records with today's fields, matched by name. A field that they lack is zero."""
    if saved.dtype == dtype:
        return saved.view(dtype)  # the very type that numba compiled for: a file does not record alignment
    records = np.zeros(saved.shape, dtype)
    for name in dtype.fields.keys() & saved.dtype.fields.keys():  # type: ignore[union-attr]
        old, new = saved[name], records[name]
        new[tuple(map(slice, old.shape))] = as_type(old, new.dtype) if new.dtype.names else old
    return records
