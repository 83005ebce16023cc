"""Yang's retrospective evaluation: each event is judged by the one cluster that matches it best."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from firststory.core.records import Records
from firststory.core.story import StoryId
from firststory.evaluation.arrays import NONE, Array, first_of_each
from firststory.evaluation.contingency import Tables
from firststory.evaluation.gold import Gold
from firststory.evaluation.hierarchies import Candidates


@dataclass(frozen=True, slots=True, eq=False)
class BestMatch:
    """An event and its best cluster."""

    event: StoryId
    shared: int
    precision: float
    recall: float
    f1: float
    event_places: Array = field(repr=False)
    """Where the event's stories stand in the stream, from 0."""
    cluster_places: Array = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        sizes = {"stories": len(self.event_places), "cluster_stories": len(self.cluster_places), "shared": self.shared}
        return {"event": self.event, **sizes, "precision": self.precision, "recall": self.recall, "f1": self.f1}


class BestMatches:
    """The cluster with the highest F1 for each event; of two that tie, the smaller."""

    def __init__(self, candidates: Candidates, gold: Gold, counted: Array) -> None:
        self._candidates, self._gold, self._counted = candidates, gold, counted
        events, clusters, shared = candidates.overlaps.T
        sizes = candidates.sizes[clusters]
        ranked = np.lexsort((sizes, -shared / (gold.sizes[events] + sizes)))
        best = ranked[first_of_each(events[ranked])]
        # Sets of ids need not cover the stream, so an event may have no cluster at all.
        self._clusters = np.full(len(gold.labels), NONE)
        hits, found = np.zeros((2, len(gold.labels)))
        matched = events[best]
        self._clusters[matched], hits[matched], found[matched] = clusters[best], shared[best], sizes[best]
        self.tables = Tables.of(hits, found - hits, gold.sizes - hits, counted.sum() - gold.sizes - found + hits)

    def records(self) -> Records[BestMatch]:
        """The largest events first."""
        gold, hits = self._gold, self.tables.cells[:, 0]
        rates = np.column_stack([self.tables.each("precision"), self.tables.each("recall"), self.tables.each("f1")])
        records = Records[BestMatch]()
        for event in np.argsort(-gold.sizes, kind="stable"):
            cluster = self._clusters[event]
            places = np.empty(0, np.int64) if cluster == NONE else np.sort(self._candidates.members(cluster))
            precision, recall, f1 = rates[event].tolist()
            counted = places[self._counted[places]]
            records.append(
                BestMatch(gold.labels[event], int(hits[event]), precision, recall, f1, gold.members[event], counted)
            )
        return records
