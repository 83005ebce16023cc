"""Where compiled kernels are kept.

Numba's own cache notices only a change to a kernel's own file, but a kernel also holds the functions and constants
that it takes from other files. This one has a folder for each fingerprint of all such files.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from numba import config
from numba.core import caching

from firststory.core.fingerprint import PACKAGE, kernel_fingerprint


class _Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        return str(cache_folder() / Path(self._py_file).parent.relative_to(PACKAGE))

    def get_source_stamp(self) -> str:
        return kernel_fingerprint()

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes: ClassVar = [_Locator]


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that cannot be read or written costs only the time to compile."""

    _impl_class = _Storage

    def _guard_against_spurious_io_errors(self) -> suppress:
        return suppress(OSError)


@cache
def cache_folder() -> Path:
    """The first folder that can be written, or else one that was filled before the installation became read-only."""
    for root in _roots():
        with suppress(OSError):
            if not (folder := root / kernel_fingerprint()).is_dir():
                folder.mkdir(parents=True, exist_ok=True)
                _remove_stale(folder)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    folders = [root / kernel_fingerprint() for root in _roots()]
    return next(filter(os.path.isdir, folders), folders[0])


def is_writable() -> bool:
    return os.access(cache_folder(), os.W_OK)


def _roots() -> Iterator[Path]:
    """Installations that share a cache each get a folder, so that neither removes the other's kernels."""
    installation = _Locator.get_suitable_cache_subpath(__file__)
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR, installation, "kernels")
    yield PACKAGE / "__pycache__" / "kernels"
    from platformdirs import user_cache_path

    if (home := user_cache_path("firststory", appauthor=False)).is_absolute():
        yield home / installation


def _remove_stale(current: Path) -> None:
    for folder in current.parent.iterdir():
        if folder != current:
            shutil.rmtree(folder, ignore_errors=True)
    for file in PACKAGE.rglob("__pycache__/*.nb[ic]"):  # numba's own cache, which version 0.1.0 used
        with suppress(OSError):
            file.unlink()
