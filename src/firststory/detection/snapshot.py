"""A saved detector or model: a zip of NumPy arrays with a JSON header. Nothing in it is code."""

import json
import zipfile
from collections.abc import Mapping
from os import PathLike
from typing import IO, Any, TypeAlias

import numpy as np

from firststory.errors import InputError
from firststory.kernels import Array
from firststory.writing import atomic_write

File: TypeAlias = str | PathLike[str] | IO[bytes]


def write(file: File, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    if isinstance(file, str | PathLike):
        with atomic_write(file) as stream:
            write(stream, kind, version, header, arrays)
        return
    text = json.dumps({"firststory": kind, "version": version, **header}, default=np.generic.item)
    np.savez(file, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def read(file: File, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Array]]:
    name = file if isinstance(file, str | PathLike) else "the data"
    try:
        with np.lib.npyio.NpzFile(file) as stored:  # type: ignore[arg-type]
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
        if header["firststory"] != kind:
            raise InputError(f"{name} is a saved {header['firststory']}, not a {kind}.")
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, KeyError, EOFError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{name} is not a {kind} that firststory saved, or it is damaged.") from error
    if header["version"] != version:
        raise InputError(f"{name} has format {header['version']}, and this firststory reads {version}. Upgrade it.")
    return header, arrays
