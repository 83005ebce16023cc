"""Owns a detector's arrays: makes room in them, and drops what has left the window.

What has expired is decided by position alone. When it is actually dropped changes no result.
"""

from collections.abc import Mapping

import numpy as np

from firststory.analysis.evidence import DIGEST
from firststory.core.story import StoryId
from firststory.detection import arrays as at
from firststory.detection import index
from firststory.detection.arrays import NONE, Memory, Scratch
from firststory.detection.snapshot import as_type
from firststory.kernels.compiler import Array, grown
from firststory.kernels.keys import KeyTable

_LEAST_TERMS, _LEAST_SURPLUS, _LEAST_POSTINGS = 1 << 18, 2048, 1 << 16
_SAVED_OF_TERMS = ("count", "expires", "low", "high")
_ROWS_AT_ONCE = 1 << 18
_GROWTH = 8
"""Of the arrays that fill from the front. Their spare pages cost nothing until written, whereas copying does."""


class Workspace:
    def __init__(self, window: int) -> None:
        dtypes = (at.STATE, at.TERM_ROW, at.POSTING, at.FEATURE, at.STORY, DIGEST, at.GROUP)
        self.memory = Memory(*(np.zeros(1, dtype) for dtype in dtypes))
        self.scratch = Scratch(*(np.zeros(1, dtype) for dtype in ("f4", "i4", "f4", "i4", "i4", "i4", "f4")))
        self.state = self.memory.state[0]
        self.state["window"], self.state["next_event"], self.state["index_is_stale"] = window, 1, True
        self.ids: list[StoryId | None] = []
        """By story row."""
        self._table = KeyTable()
        self._terms_after_sweep = 0

    @property
    def rows(self) -> int:
        return int(self.state["position"] - self.state["base"])

    @property
    def oldest_row(self) -> int:
        return index.oldest_row(self.memory)

    @property
    def keys(self) -> Array:
        """By term row."""
        return self._table.keys

    def term_rows(self, keys: Array) -> Array:
        rows, _ = self._table.add(keys)
        if self._table.size > len(self.memory.terms):
            self.memory = self.memory._replace(terms=grown(self.memory.terms, self._table.size))
        return rows

    def make_room(self, stories: int, entries: int, longest: int) -> None:
        """Call it after `term_rows`, with the size of the batch and the most entries that one story has."""
        memory, scratch, rows = self.memory, self.scratch, self.rows + stories
        self.memory = memory._replace(
            features=grown(memory.features, self.state["features"] + entries, _GROWTH),
            stories=grown(memory.stories, rows, _GROWTH),
            digests=grown(memory.digests, rows, _GROWTH),
            groups=grown(memory.groups, self.state["groups"] + 2 * stories),
        )
        sizes = (rows, rows + 1, rows, rows, len(memory.terms), longest, longest + at.REASONS)
        self.scratch = Scratch(*map(grown, scratch, sizes))

    def rebuild_index(self) -> None:
        indexed = np.count_nonzero(self.memory.features["flags"][: self.state["features"]] & at.INDEXED)
        if len(self.memory.postings) < (room := 5 * indexed // 2 + _LEAST_POSTINGS):
            self.memory = self.memory._replace(postings=np.empty(room, at.POSTING))
        index.rebuild(self.memory._replace(terms=self.memory.terms[: self._table.size]))

    def compact_if_due(self) -> None:
        surplus = self.oldest_row > max(self.state["window"] // 12, _LEAST_SURPLUS)
        # Either kind of tidying costs a rebuild of the index, so a sweep that can share one comes sooner.
        sweep = self._table.size > (1.15 if surplus else 2) * max(self._terms_after_sweep, _LEAST_TERMS)
        if surplus or sweep:
            self._drop_old_stories()
        if sweep:
            self._drop_void_terms()

    def _drop_old_stories(self) -> None:
        memory, state, old, rows = self.memory, self.state, self.oldest_row, self.rows
        if not old:
            return
        cut = memory.stories[old]["first"]
        _slide(memory.features, cut, state["features"])
        _slide(memory.stories, old, rows)
        _slide(memory.digests, old, rows)
        del self.ids[:old]
        state["base"], state["features"], state["index_is_stale"] = state["base"] + old, state["features"] - cut, True
        stories = memory.stories[: self.rows]
        stories["first"] -= cut
        stories["stop"] -= cut
        live = np.unique(stories["group"][stories["group"] != NONE])
        renumbered = np.full(state["groups"] + 1, NONE, np.int32)  # its last element renumbers NONE
        renumbered[live] = np.arange(len(live))
        groups = memory.groups[live]
        groups["storyline"], stories["group"] = renumbered[groups["storyline"]], renumbered[stories["group"]]
        memory.groups[: len(live)], state["groups"] = groups, len(live)

    def _drop_void_terms(self) -> None:
        """Only after `_drop_old_stories`, so that no feature refers to a void term."""
        terms, features = self.memory.terms, self.memory.features[: self.state["features"]]
        live = terms["expires"][: self._table.size] > self.state["position"]
        self._terms_after_sweep = int(live.sum())
        if not live.all():
            renumbered = np.maximum(live.cumsum(dtype=np.int32) - 1, 0)
            for part in np.array_split(features["term"], 1 + len(features) // _ROWS_AT_ONCE):
                part[:] = renumbered[part]
            _compact(terms, live)
            keys, self._table = self._table.keys[live], KeyTable()  # so that two tables are never held at once
            self._table, self.state["index_is_stale"] = KeyTable(keys), True

    def arrays(self) -> dict[str, Array]:
        """All that `restore` needs, but for `ids`."""
        self._drop_old_stories()
        self._drop_void_terms()
        memory, terms = self.memory, self.memory.terms[: self._table.size]
        return {
            "state": memory.state,
            "keys": self._table.keys,
            **{f"terms.{field}": terms[field] for field in _SAVED_OF_TERMS},
            "features": memory.features[: self.state["features"]],
            "stories": memory.stories[: self.rows],
            "digests": memory.digests[: self.rows],
            "groups": memory.groups[: self.state["groups"]],
        }

    def restore(self, arrays: Mapping[str, Array], ids: list[StoryId | None]) -> None:
        self.term_rows(arrays["keys"])
        size = self._terms_after_sweep = self._table.size
        for field in _SAVED_OF_TERMS:
            self.memory.terms[field][:size] = arrays[f"terms.{field}"]
        self.memory.state[:] = as_type(arrays["state"], at.STATE)
        saved = ("features", "stories", "digests", "groups")
        stored = {name: as_type(arrays[name], getattr(self.memory, name).dtype) for name in saved}
        self.memory = self.memory._replace(**stored)
        self.ids, self.state["index_is_stale"] = ids, True


def _compact(array: Array, kept: Array) -> None:
    """Move the kept rows to the front and zero the rest. A part at a time, since this is when memory peaks."""
    done = 0
    for start in range(0, len(kept), _ROWS_AT_ONCE):
        rows = array[start:].compress(kept[start : start + _ROWS_AT_ONCE])
        array[done : done + len(rows)], done = rows, done + len(rows)
    array[done : len(kept)] = 0


def _slide(array: Array, start: int, stop: int) -> None:
    raw = array.view(np.uint8)  # bytes move in place; records would be copied field by field
    raw[: (stop - start) * array.itemsize] = raw[start * array.itemsize : stop * array.itemsize]
