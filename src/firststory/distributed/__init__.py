"""`analyze` and `cluster`, in this process or, given a `scheduler`, on a Dask cluster."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any

from firststory.errors import OptionError
from firststory.reading import StrPath, read
from firststory.results import Results

if TYPE_CHECKING:
    from firststory.analysis.analyzer import OwnPlaces
    from firststory.analysis.annotations import Analysis
    from firststory.analysis.own_tagger import Tagger
    from firststory.distributed.archive import RemoteArchive
    from firststory.hierarchy.clustering import Clustering

__all__ = ["analyze", "cluster"]


def analyze(
    stories: Any,
    *,
    lang: str | None = None,
    places: "OwnPlaces | None" = None,
    tagger: "Tagger | None" = None,
    scheduler: Any = None,
) -> "Results[Analysis]":
    """Find the terms, names, places and times of dicts, `Story` objects, strings, a data frame or a file.

    `lang` is the language of all the stories; without it, each has its own `lang` or else is detected.
    `places` adds the user's own to the gazetteer. `tagger` finds names and places in place of the built-in one.
    `scheduler` is a Dask scheduler's address, or a client. `stories` are then paths, which its workers read.
    """
    if scheduler is None:
        from firststory.analysis import annotations

        given = read(stories)
        return Results(annotations.analyze(given, lang=lang, places=places, tagger=tagger), given)
    from firststory.distributed.analyses import analyze_pieces

    paths = _paths(stories)
    pieces = analyze_pieces(_archive(paths, scheduler), lang=lang, places=places, tagger=tagger)
    return Results((analysis for piece in pieces for analysis in piece), read(*paths))


def cluster(stories: Any, method: str = "default", *, scheduler: Any = None, **options: Any) -> "Clustering":
    """Group an archive into events and storylines, with hindsight.

    `stories` are dicts, `Story` objects, a pandas or Polars frame, or the path of a file. They may be in any order.
    `scheduler` is a Dask scheduler's address, or a client. `stories` are then paths, which its workers read.
    """
    from firststory.hierarchy import clustering

    if scheduler is None:
        return clustering.cluster(stories, method, **options)
    paths = _paths(stories)
    return clustering.cluster(read(*paths), method, archive=_archive(paths, scheduler), **options)


def _archive(paths: list[StrPath], scheduler: Any) -> "RemoteArchive":
    from firststory.distributed.archive import RemoteArchive

    return RemoteArchive(paths, scheduler)


def _paths(files: Any) -> list[StrPath]:
    is_several = isinstance(files, Iterable) and not isinstance(files, str) and not hasattr(files, "columns")
    paths = list(files) if is_several else [files]
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise OptionError("with a scheduler the workers read the stories. Save them to files, and give the paths.")
    return paths
