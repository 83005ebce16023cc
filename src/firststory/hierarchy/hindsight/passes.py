"""Run the on-line linker over an archive, forwards and then backwards, and keep all that it weighed."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, cast

import numpy as np

from firststory.analysis.evidence import Evidence
from firststory.detection.detector import Studied
from firststory.detection.layout import EVENT, NONE
from firststory.detection.linker.inspecting import OpenDetector
from firststory.detection.linker.method import Linker
from firststory.hierarchy.hindsight.facets import Facets
from firststory.hierarchy.sparse import Vectors
from firststory.kernels import Array
from firststory.story import Story

FORWARD, BACKWARD = 0, 1
LINK = np.dtype([("story", "i4"), ("other", "i4"), ("log_odds", "f4"), ("chance", "f4")])
"""A story, the nearest member of one of its candidate events, and how likely the linker thought that event."""
NOTE = np.dtype(
    [
        ("event", "i8", 2),  # this and the next: by direction
        ("storyline", "i8", 2),
        ("original", "i8"),  # the story that it repeats, or itself
        ("time", "f8"),  # in days
        ("dated", "?"),
        ("words", "f4"),
    ]
)


class Reading(NamedTuple):
    """What the two passes found. Stories are numbered oldest first."""

    notes: Array
    links: Array
    facets: dict[str, Vectors]


class _Reader(OpenDetector):
    times: Array | None = None
    """Overrules the clock for the next batch, which would not run backwards."""

    def _enter(self, stories: list[Story], evidence: Evidence) -> int:
        self._first = super()._enter(stories, evidence)
        if self.times is not None:
            self._keeper.memory.stories["time"][self._first : self._first + len(stories)] = self.times
        return self._first

    def read(self, batch: Studied, notes: Array, direction: int) -> Array:
        """Decide a batch, note its events, and return its links by position in this pass."""
        start, decisions = self.position, self.decide(batch)
        notes["event"][:, direction] = [decision.event for decision in decisions]
        notes["storyline"][:, direction] = [decision.storyline for decision in decisions]
        found = cast(Linker, self._method).last.candidates[:, EVENT]
        offered = (found["score"] > 0) & (found["odds"] > 0)
        links = np.empty(offered.sum(), LINK)
        links["story"] = start + offered.nonzero()[0]
        links["other"] = found["row"][offered] + self._keeper.state["base"]
        links["log_odds"] = np.log(found["odds"][offered])
        links["chance"] = (found["odds"] / (1 + (found["odds"] * offered).sum(axis=1, keepdims=True)))[offered]
        return links

    def keep(self, notes: Array, facets: Facets) -> None:
        """Copy what the linker stored of the last batch, before its window drops that."""
        keeper, rows = self._keeper, slice(self._first, self._keeper.rows)
        stories, digests = keeper.memory.stories[rows], keeper.memory.digests[rows]
        positions = np.arange(self.position - len(stories), self.position)
        notes["original"] = np.where(stories["original"] == NONE, positions, stories["original"])
        notes["time"], notes["dated"] = stories["time"], stories["day"] > 0
        notes["words"] = digests["title_words"] + digests["text_words"]
        features = keeper.memory.features[stories["first"][0] : stories["stop"][-1]]
        facets.add(stories, features, keeper.keys[features["term"]])


def read_both_ways(batches: Iterable[Studied], options: Mapping[str, Any]) -> Reading:
    """There must be at least one story."""
    reader, kept, links = _Reader(**options), [], []
    facets = Facets(reader.analyzer.gazetteer)
    for batch in batches:
        notes = np.zeros(len(batch.stories), NOTE)
        links.append(reader.read(batch, notes, FORWARD))
        reader.keep(notes, facets)
        kept.append((batch, notes))
    reader, last, all_notes = _Reader(**options), reader.position - 1, []
    while kept:
        batch, notes = kept.pop()
        reader.times = -notes["time"][::-1]
        found = reader.read(_reversed(batch), notes[::-1], BACKWARD)
        found["story"], found["other"] = last - found["story"], last - found["other"]
        links.append(found)
        all_notes.append(notes)
    return Reading(np.concatenate(all_notes[::-1]), np.concatenate(links), facets.vectors())


def _reversed(batch: Studied) -> Studied:
    order = np.arange(len(batch.stories))[::-1]
    return Studied(batch.stories[::-1], batch.evidence.take(order), batch.marks[order], batch.extra[order])
