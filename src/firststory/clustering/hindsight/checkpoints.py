"""The graphs of finished shards, kept in the user's cache so that a stopped run can go on. They hold no text."""

import logging
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from firststory.clustering.archive import Archive
from firststory.clustering.hindsight.passes import FACETS, LinkGraph
from firststory.clustering.sparse import Vectors
from firststory.core.errors import FirstStoryError, InputError
from firststory.core.story import Story
from firststory.detection import snapshot
from firststory.kernels.compiler import Array

FORMAT = 1
KEPT_DAYS = 7
"""A later run removes the shards of one that has been stopped for longer."""
_COLUMNS = ("leaders", "storylines", "times", "wordings", "links")

Link = Callable[[Iterable[Array]], Iterator[LinkGraph]]
"""From the numbers of some shards' stories to their graphs."""

log = logging.getLogger(__name__)


class Checkpoints:
    def __init__(self, archive: Archive, settings: str | None) -> None:
        """`settings` name all that a graph depends on besides the stories. Without them nothing is kept."""
        self._folder, self._is_writable = None, True
        if settings is not None and (cache := user_cache_path("firststory", appauthor=False)).is_absolute():
            run = sha256(settings.encode())
            for digest in archive.map_pieces(digest_of):
                run.update(digest)
            self._folder = cache / "shards" / run.hexdigest()
            _remove_abandoned(self._folder)

    def graphs(self, kind: str, shards: Sequence[range | Array], link: Link) -> Iterator[LinkGraph]:
        """Each shard's graph. Only those that no earlier run has finished are linked."""
        if self._folder is None:
            yield from link(map(np.asarray, shards))
            return
        files = [self._folder / f"{kind}-{sha256(np.asarray(shard).data).hexdigest()[:32]}.npz" for shard in shards]
        finished = {*self._folder.glob("*.npz")}.intersection(files)
        if finished:
            log.warning("Resuming: an earlier run finished %d of %d %ss.", len(finished), len(files), kind)
        fresh = link(np.asarray(shard) for shard, file in zip(shards, files, strict=True) if file not in finished)
        for shard, file in zip(shards, files, strict=True):
            if file not in finished:
                yield self._saved(next(fresh), file)
            else:
                yield _loaded(file) or self._saved(next(link([np.asarray(shard)])), file)

    def remove(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _saved(self, graph: LinkGraph, file: Path) -> LinkGraph:
        if not self._is_writable:
            return graph
        arrays = {name: getattr(graph, name) for name in _COLUMNS}
        for name, (cells, bounds, _) in graph.facets.items():
            arrays |= {f"{name}.cells": cells, f"{name}.bounds": bounds, f"{name}.keys": graph.keys[name]}
        try:
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            snapshot.write(file, "shard", FORMAT, {}, arrays)
        except (OSError, FirstStoryError):
            log.warning("Cannot write to %s, so this run could not be resumed from here on.", file.parents[1])
            self._is_writable = False
        return graph


def _loaded(file: Path) -> LinkGraph | None:
    """None if it is damaged, or if a run on the same input has ended and removed it."""
    try:
        arrays = snapshot.read(file, "shard", FORMAT)[1]
    except InputError:
        return None
    keys = {name: arrays[f"{name}.keys"] for name in FACETS}
    facets = {name: Vectors(arrays[f"{name}.cells"], arrays[f"{name}.bounds"], len(keys[name])) for name in FACETS}
    return LinkGraph(**{name: arrays[name] for name in _COLUMNS}, facets=facets, keys=keys)


def digest_of(stories: list[Story]) -> bytes:
    """Of all that the linker reads."""
    digest = sha256()
    for one in stories:
        text = one.text.encode()
        vector = np.asarray(() if one.vector is None else one.vector).tobytes()
        rest = one.id, one.title, one.time and one.time.isoformat(), one.source, one.url, one.lang
        digest.update(ascii((*rest, len(text), len(vector))).encode() + text + vector)
    return digest.digest()


def _remove_abandoned(own: Path) -> None:
    for folder in own.parent.glob("*"):
        with suppress(OSError):
            if folder != own and folder.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                shutil.rmtree(folder)
