"""The tree of a clustering, and its clusters."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.clustering.archive import PIECE_STORIES, Archive
from firststory.clustering.method import EVENT, STORYLINE, Grouping
from firststory.clustering.sparse import Groups, renumbered
from firststory.clustering.word_index import WordIndex
from firststory.core.errors import OptionError
from firststory.core.jinja import render
from firststory.core.records import Records
from firststory.core.story import Story, StoryId
from firststory.detection.method import check_number
from firststory.kernels.compiler import Array
from firststory.results.descriptions import Description, describe
from firststory.results.filler import leading
from firststory.summaries.publishers import Publishers

STORY, CLUSTER, ARCHIVE = "story", "cluster", "archive"
"""The levels that every tree has: a leaf, one part of a cut into k parts, and the root."""
MOST_BARS = 48
STRAY_SHARE = 0.002
"""This share of the stories at either end is left off the time axis, since their dates are often wrong."""


class Tree:
    """What the clusters of one result share. Stories are numbered oldest first."""

    def __init__(self, archive: Archive, grouping: Grouping, analyzer: Callable[[], Analyzer]) -> None:
        self.archive, self._grouping, self._make_analyzer = archive, grouping, analyzer
        self.levels = [STORY, *grouping.levels]
        """Finest first."""
        self._ids: dict[str, Array] = {}
        self.root = Cluster(self, np.arange(len(archive)), ARCHIVE, 1)
        self._summaries: dict[Cluster, Description] = {}

    def ids(self, level: str) -> Array:
        """The id of each story's cluster."""
        if level not in self.levels:
            known = ", ".join(reversed(self.levels))
            raise OptionError(f'this tree has no level "{level}". Give one of {known}, or a number of clusters.')
        if level not in self._ids:
            labels = self.archive.order if level == STORY else renumbered(self._grouping.levels[level]())
            firsts = np.unique(labels, return_index=True)[1] if level == STORYLINE else None
            self._ids[level] = labels + 1 if firsts is None else self.ids(EVENT)[firsts][labels]
        return self._ids[level]

    def count(self, level: str) -> int:
        return int(np.count_nonzero(np.bincount(self.ids(level))))

    def records(self) -> Iterator[tuple[StoryId | None, int, int]]:
        """Each story's id, event and storyline, in the order that the stories were given."""
        events, storylines, numbers = self.ids(EVENT), self.ids(STORYLINE), self.archive.order.argsort()
        for start in range(0, len(numbers), PIECE_STORIES):
            some = numbers[start : start + PIECE_STORIES]
            ids = [story.id for story in self.archive.outlines(some)]
            yield from zip(ids, events[some].tolist(), storylines[some].tolist(), strict=True)

    def leading(self, clusters: "Iterable[Cluster]", count: int, filler: bool) -> "Clusters":
        def news_among(some: list[Cluster]) -> list[Cluster]:
            self.summarize(some)
            return [one for one in some if filler or not one.summary.filler]

        return Clusters(leading(clusters, count, news_among, count))

    def summarize(self, clusters: "Iterable[Cluster]") -> None:
        """Summarise many clusters at once, which costs far less than one at a time."""
        missing = [one for one in dict.fromkeys(clusters) if one not in self._summaries]
        made = describe([one.members for one in missing], self.archive, self.analyzer)
        self._summaries.update(zip(missing, made, strict=True))

    def summary(self, cluster: "Cluster") -> Description:
        if cluster not in self._summaries:
            self.summarize([cluster])
        return self._summaries[cluster]

    def time_axis(self, most_bars: int = MOST_BARS) -> tuple[date, date, int] | None:
        """The period that every histogram spans, and its number of bars. None if it is too short to draw."""
        days = np.sort(self.archive.days[self.archive.days > 0])
        if not len(days):
            return None
        stray = int(len(days) * STRAY_SHARE)
        first, last = date.fromordinal(days[stray]), date.fromordinal(days[-1 - stray])
        length = (last - first).days + 1
        return (first, last, ceil(length / ceil(length / most_bars))) if length > 1 else None

    @cached_property
    def analyzer(self) -> Analyzer:
        return self._make_analyzer()

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self.archive)

    @cached_property
    def merges(self) -> Array:
        return self._grouping.merges()

    @cached_property
    def sizes(self) -> list[int]:
        """The number of stories under each node: first the leaves, and then the merges."""
        sizes = [1] * len(self.archive)
        for left, right, _ in self.merges.tolist():
            sizes.append(sizes[left] + sizes[right])
        return sizes

    @cached_property
    def layout(self) -> tuple[Array, Array]:
        """Each story's place when the tree is drawn, and for each place the merge that joins it to the one before."""
        count, merges = len(self.archive), self.merges.tolist()
        starts, joins = [0] * (2 * count), np.zeros(count, np.int64)
        for at, (left, right, _) in reversed(list(enumerate(merges))):
            starts[left], starts[right] = starts[count + at], starts[count + at] + self.sizes[left]
            joins[starts[right]] = at
        return np.array(starts[:count], np.int64), joins


@dataclass(frozen=True, eq=False, repr=False)
class Cluster:
    """A storyline, an event, or any other branch of the tree."""

    tree: Tree
    members: Array
    level: str
    id: int
    """For an event or a storyline, the id in the records. For a story, its place in the input."""

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def sources(self) -> int:
        """How many sources it has, also those that only copied."""
        origins = [(story.source, story.url) for story in self.outlines]
        publisher = Publishers(origins)
        return len({publisher(*origin) for origin in origins} - {""})

    @property
    def stories(self) -> list[Story]:
        """Oldest first."""
        return self.tree.archive.take(self.members)

    @property
    def outlines(self) -> list[Story]:
        """Its stories' ids, times and sources, for which no text has to be fetched."""
        return self.tree.archive.outlines(self.members)

    @property
    def ids(self) -> list[StoryId | None]:
        return [story.id for story in self.outlines]

    @cached_property
    def summary(self) -> Description:
        return self.tree.summary(self)

    def cut(self, level: str | int) -> "Clusters":
        """Its parts, largest first. `level` is "storyline", "event", "sub-event" or a number of parts."""
        return Clusters(self.parts(level))

    def parts(self, level: str | int) -> "Iterator[Cluster]":
        """As `cut`, but each is made when it is asked for."""
        if self.size == 1 and isinstance(level, str):  # as most clusters are
            return iter([Cluster(self.tree, self.members, level, int(self.tree.ids(level)[self.members[0]]))])
        groups, ids = self._groups(level)
        return (self._part(groups, ids, at, level) for at in np.argsort(-np.diff(groups.bounds), kind="stable"))

    def _groups(self, level: str | int) -> tuple[Groups, Array]:
        """The stories of its parts, and their ids."""
        distinct, labels = np.unique(self._ids_at(level), return_inverse=True)
        inside, bounds = Groups.of(labels)
        return Groups(self.members[inside], bounds), distinct

    def _ids_at(self, level: str | int) -> Array:
        if isinstance(level, str):
            return np.asarray(self.tree.ids(level)[self.members])
        check_number("the number of clusters", level, 1, whole=True)
        if not self.size:
            return self.members
        places, joins = self.tree.layout
        places = places[self.members]
        inner = np.sort(places)[1:]
        undone = np.sort(inner[joins[inner].argsort()[::-1][: level - 1]])
        return renumbered(undone.searchsorted(places, "right")) + 1

    def _part(self, groups: Groups, ids: Array, at: int, level: str | int) -> "Cluster":
        members = groups.members[groups.bounds[at] : groups.bounds[at + 1]]
        return Cluster(self.tree, members, level if isinstance(level, str) else CLUSTER, int(ids[at]))

    def zoom_in(self) -> "Clusters":
        """Its parts at the first level down that has several. A story has none."""
        level = next((level for level in reversed(self.tree.levels) if len(np.unique(self._ids_at(level))) > 1), None)
        return self.cut(level) if level else Clusters()

    def zoom_out(self) -> "Cluster":
        """The smallest named cluster that holds it and more, or else the root."""
        for level in self.tree.levels if self.size else ():
            ids, own = self.tree.ids(level), self._ids_at(level)
            if (own == own[0]).all() and len(members := np.flatnonzero(ids == own[0])) > self.size:
                return Cluster(self.tree, members, level, int(own[0]))
        return self.tree.root

    def find(self, query: str, level: str | int = EVENT, limit: int = 10) -> "Clusters":
        """At most `limit` of its parts at a `level` that match the words of `query`, best first."""
        check_number("limit", limit, 1, whole=True)
        groups, ids = self._groups(level)
        scores = self.tree.words.scores(query, groups)
        best = np.lexsort((-np.diff(groups.bounds), -scores))[:limit]
        return Clusters(self._part(groups, ids, at, level) for at in best if scores[at] > 0)

    def to_dict(self) -> dict[str, Any]:
        """A row of the corpus table."""
        summary = self.summary
        return {
            "level": self.level,
            "id": self.id,
            "size": self.size,
            "sources": self.sources,
            "first": summary.first,
            "last": summary.last,
            "headline": summary.headline,
            "keywords": ", ".join(summary.keywords),
            "place": summary.place,
            "people": ", ".join(summary.people),
        }

    def __eq__(self, other: object) -> bool:
        """Whether they hold the same stories of one result."""
        return isinstance(other, Cluster) and self.tree is other.tree and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> bytes:
        return self.members.tobytes()

    def __repr__(self) -> str:
        return f"<{self.level} {self.id}, size {self.size}: {self.summary.headline!r}>"

    def _repr_html_(self) -> str:
        return render("firststory.results", "card.html", cluster=self)


class Clusters(Records[Cluster]):
    """A list of clusters of one result."""

    def leading(self, count: int, *, filler: bool = False) -> "Clusters":
        """The first `count` of them. Those that are mostly filler are passed over, unless `filler` is true."""
        check_number("count", count, 1, whole=True)
        return self[0].tree.leading(self, count, filler) if self else Clusters()

    def to_dicts(self) -> list[dict[str, Any]]:
        if self:
            self[0].tree.summarize(self)
        return super().to_dicts()
