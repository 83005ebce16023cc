"""The result of `cluster`: one record a story, and the tree that they come from."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import starmap
from os import PathLike
from typing import Any

import numpy as np

from firststory.clustering.archive import Archive
from firststory.clustering.method import EVENT, METHODS, STORYLINE, Grouping, Retrospective
from firststory.core.errors import InputError, OptionError
from firststory.core.story import StoryId
from firststory.detection.method import configured
from firststory.files import Stories, read
from firststory.files.output import atomic_write
from firststory.kernels.compiler import Array
from firststory.results.coverage.attention import Indexer
from firststory.results.events import Events
from firststory.results.report import corpus_table, page
from firststory.results.tree import Cluster, Clusters, Tree
from firststory.results.tree_file import json_pieces


@dataclass(frozen=True, slots=True)
class Assignment:
    """Where a story belongs, decided with hindsight. A storyline has the id of its first event."""

    id: StoryId | None
    event: int
    storyline: int

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "event": self.event, "storyline": self.storyline}


class Clustering(Events[Assignment]):
    """The records, in the order that the stories were given. Lists of clusters come largest first."""

    def __init__(self, tree: Tree, method: str, options: Mapping[str, Any], given: Stories, indexer: Indexer) -> None:
        super().__init__(starmap(Assignment, tree.records()), given, indexer, options.get("places"))
        self.method, self._options, self._tree = method, options, tree
        self.root = tree.root
        """The cluster of all the stories."""

    @property
    def events(self) -> Clusters:
        return self.cut(EVENT)

    @property
    def storylines(self) -> Clusters:
        return self.cut(STORYLINE)

    def cut(self, level: str | int) -> Clusters:
        """The clusters of a level ("storyline", "event" or "sub-event"), or the tree cut into that many parts."""
        return self.root.cut(level)

    def find(self, query: str, level: str | int = EVENT, limit: int = 10) -> Clusters:
        """At most `limit` clusters of a `level` that match the words of `query`, best first."""
        return self.root.find(query, level, limit)

    def recluster(
        self, selection: Cluster | Iterable[Cluster], method: str | None = None, **options: object
    ) -> "Clustering":
        """Cluster the stories of some clusters again, without the rest.

        Args:
            selection: One or several clusters of this result.
            method: Another method. By default the method and its options stay the same.
            options: Any of `firststory.cluster`'s, such as `granularity`.
        """
        clusters = [selection] if isinstance(selection, Cluster) else list(selection)
        if not all(isinstance(one, Cluster) and one.tree is self._tree for one in clusters):
            raise OptionError("select clusters of this result, as its events, cut() and find() give them.")
        chosen = sorted({at for one in clusters for at in one.members.tolist()})
        inherited = self._options if method in (None, self.method) else {}
        return clustering_of(
            read(self._tree.archive.take(chosen)), method or self.method, {**inherited, **options}, self._indexer
        )

    def linkage(self) -> Array:
        """The binary tree in SciPy's form, over the stories in the order given. Each level adds 1 to the height."""
        count, merges = len(self._tree.archive), self._tree.merges
        if count < 2:
            raise InputError(f"a linkage needs two stories or more, and there are {count}.")
        nodes = np.concatenate([self._tree.archive.order, np.arange(count, 2 * count)])
        sizes = self._tree.sizes[count:]
        return np.column_stack([nodes[merges["left"]], nodes[merges["right"]], merges["height"], sizes])

    def to_json(self, path: str | PathLike[str] | None = None) -> str:
        """The whole tree of named levels, with summaries. With a `path` it is also written there."""
        return _saved("".join(json_pieces(self._tree)), path)

    def to_html(self, path: str | PathLike[str] | None = None, *, filler: bool = False) -> str:
        """One self-contained page of the largest clusters.

        Args:
            path: A file to write it to as well.
            filler: Show clusters that are mostly filler too.
        """
        return _saved(page(self.root, self.method, filler), path)

    def _repr_html_(self) -> str:
        return corpus_table(self.root)


def clustering_of(
    given: Stories, method: str, options: Mapping[str, Any], indexer: Indexer, archive: Archive | None = None
) -> Clustering:
    """If an `archive` is given, such as one on Dask, the stories are read from it."""
    options = {name: value for name, value in options.items() if value is not None}
    chosen = method_of(method, options)
    if archive is None:
        given = given if given.repeatable else read(list(given))
        archive = Archive(given, from_files=bool(given.files[0]))
    with tree_of(archive, chosen) as tree:
        return Clustering(tree, method, options, given, indexer)


def method_of(name: str, options: Mapping[str, Any]) -> Retrospective:
    given = {option: value for option, value in options.items() if value is not None}
    method: Retrospective = configured(METHODS, "firststory.clustering", name, given)
    return method


@contextmanager
def tree_of(archive: Archive, method: Retrospective) -> Iterator[Tree]:
    """The run can be resumed until the block has succeeded. The tree may be used after it."""
    nothing = np.zeros(0, np.int64).copy
    grouping = method.group(archive) if len(archive) else Grouping({EVENT: nothing, STORYLINE: nothing}, nothing)
    yield Tree(archive, grouping, method.tagged_analyzer)
    grouping.clean_up()


def _saved(text: str, path: str | PathLike[str] | None) -> str:
    if path is not None:
        with atomic_write(path) as file:
            file.write(text.encode(errors="replace"))
    return text
