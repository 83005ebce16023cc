"""A long archive is linked in overlapping time shards, each on its own. Their graphs are then joined."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from firststory.clustering.hindsight.passes import FACETS, LINK, LinkGraph
from firststory.clustering.sparse import CELL, Groups, Vectors, add_up, commonest
from firststory.clustering.spool import Spool, SpooledArrays
from firststory.kernels.compiler import Array
from firststory.kernels.keys import KeyTable, offsets

LEAD_IN = 8
"""One in so many of a shard's stories is also in the shard before it."""


def shards_of(count: int, most: int) -> list[range]:
    """As few as will do, of equal length and at most `most` stories each."""
    lead_in = most // LEAD_IN
    number = max(-(-(count - lead_in) // (most - lead_in)), 1)
    starts = [(count - lead_in) * at // number for at in range(number + 1)]
    return [range(start, following + lead_in) for start, following in pairwise(starts)]


class ArchiveGraph:
    """The `LinkGraph` of a whole archive. Its links and facets are on disk, and are read a few shards at a time.

    Of two shards that hold a story, the earlier knows more of its past and the later more of its future.
    """

    def __init__(self, graphs: Iterable[LinkGraph], shards: Sequence[range]) -> None:
        self.shards, self.size = shards, shards[-1].stop
        self.bounds = [0, *(shard.stop for shard in shards)]
        """Where each shard's own stories start, which are those after its lead-in."""
        self.leaders, self.storylines = np.empty((2, self.size), np.int64)
        self.times, self.wordings = np.empty(self.size), np.empty(self.size, np.uint64)
        self._spool, self._numbered = Spool(), 0
        self._links: list[list[SpooledArrays]] = []
        self._facets: list[dict[str, SpooledArrays]] = []
        pending = iter(graphs)
        for at in range(len(shards)):  # so that no graph is held while the next is made
            self._add(at, next(pending))

    def _add(self, at: int, graph: LinkGraph) -> None:
        shard, done = self.shards[at], self.bounds[at]
        own, lead_in = slice(done, shard.stop), done - shard.start
        self.leaders[own] = graph.leaders[lead_in:] + shard.start
        self.storylines[own] = _continued(graph.storylines, self.storylines[shard.start : done], self._numbered)
        self._numbered += graph.storylines.max() + 1
        # Each shard's clock starts at its own first story.
        self.times[own] = graph.times[lead_in:] + (self.times[done - 1] - graph.times[lead_in - 1] if done else 0)
        self.wordings[own] = graph.wordings[lead_in:]
        following = self.shards[at + 1].start if shard.stop < self.size else self.size
        story, other = graph.links["story"], graph.links["other"]
        links = graph.links[np.where(other < story, story >= lead_in, story < following - shard.start)]
        links["story"] += shard.start
        links["other"] += shard.start
        self._links.append([])
        self.add_links(at, links)
        self._facets.append({})
        for name, vectors in graph.facets.items():
            cells, bounds, _ = vectors.part(lead_in, vectors.size)
            self._facets[at][name] = SpooledArrays(self._spool, cells, bounds, graph.keys[name])

    def add_links(self, at: int, links: Array) -> None:
        self._links[at].append(SpooledArrays(self._spool, links))

    def links_near(self, at: int) -> Array:
        """Those of a shard and of its two neighbours."""
        parts = [part.load()[0] for parts in self._links[max(at - 1, 0) : at + 2] for part in parts]
        return np.concatenate(parts, dtype=LINK)

    def facet(self, name: str, stories: Array) -> tuple[Vectors, Array]:
        """The vectors of some stories, which are in order, and the key of each of their terms."""
        table, parts, lengths = KeyTable(), [np.zeros(0, CELL)], [np.zeros(0, np.int64)]
        for at, (first, stop) in enumerate(pairwise(stories.searchsorted(self.bounds))):
            if first < stop:
                cells, bounds, keys = self._facets[at][name].load()
                rows = Groups(stories[first:stop] - self.bounds[at], np.arange(stop - first + 1))
                cells, bounds, _ = add_up(Vectors(cells, bounds, len(keys)), rows)
                used, terms = np.zeros(len(keys), bool), np.zeros(len(keys), np.int32)
                used[cells["term"]] = True
                terms[used] = table.add(keys[used])[0]
                cells["term"] = terms[cells["term"]]
                parts.append(cells)
                lengths.append(np.diff(bounds))
        return Vectors(np.concatenate(parts), offsets(np.concatenate(lengths)), table.size), table.keys

    def part(self, stories: Array, links: Array) -> LinkGraph:
        """Some stories, numbered anew, with those of the `links` that lie between them. Each is its own leader."""
        rows = np.full(stories[-1] - stories[0] + 2, -1, np.int32)  # the last stands for all that lie outside
        rows[stories - stories[0]] = np.arange(len(stories))
        ours, theirs = (rows[(links[end] - stories[0]).clip(-1, len(rows) - 1)] for end in ("story", "other"))
        inside = (ours >= 0) & (theirs >= 0)
        links = links[inside]
        links["story"], links["other"] = ours[inside], theirs[inside]
        facets = {name: self.facet(name, stories)[0] for name in FACETS}
        columns = self.storylines[stories], self.times[stories], self.wordings[stories]
        return LinkGraph(np.arange(len(stories)), *columns, links, facets, {})


def _continued(own: Array, before: Array, unused: int) -> Array:
    """A shard's storylines after its lead-in. Each goes on under the number that most of its lead-in had `before`."""
    lead_in, later = np.split(own, [len(before)])
    numbers = unused + np.arange(own.max() + 1)
    numbers[lead_in] = commonest(before, lead_in)
    return numbers.take(later)
