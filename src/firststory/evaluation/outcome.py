"""A run and its gold labels. Each comparison of the two is worked out once, when a measure first asks for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firststory.evaluation.arrays import NONE, Array, first_of_each
from firststory.evaluation.best_match import BestMatches
from firststory.evaluation.contingency import Tables
from firststory.evaluation.gold import Gold
from firststory.evaluation.hierarchies import Candidates, of_partition
from firststory.evaluation.partitions import Overlap
from firststory.evaluation.runs import Run
from firststory.evaluation.trials import Trials


@dataclass(frozen=True, eq=False)
class Outcome:
    gold: Gold
    run: Run
    hierarchy: Candidates | None = None
    exhaustive: bool = False
    """Whether an unlabelled story is known to be about none of the events. Only the best matches use this."""

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap(self._events, self.run.clusters[self.gold.labelled])

    @cached_property
    def matches(self) -> BestMatches:
        """Over the hierarchy if there is one, and otherwise over the run's partition."""
        counted = self.gold.counted(self.exhaustive)
        return BestMatches(self.hierarchy or of_partition(self.run.clusters, self.gold, counted), self.gold, counted)

    @cached_property
    def first_stories(self) -> Trials:
        """Among labelled stories only. A run without flags calls the first of each cluster new."""
        labelled = self.gold.labelled
        flags = self._flags(otherwise=first_of_each(self.run.clusters[labelled]))
        scores = None if self.run.novelty is None else self.run.novelty[labelled]
        return Trials(len(self.gold.labels), self._events, first_of_each(self._events), flags, scores)

    @cached_property
    def makkonen_detection(self) -> Tables:
        """An unlabelled story is never a first story, but one that opens a cluster hides the labelled one after it."""
        flags = self._flags(otherwise=first_of_each(self.run.clusters)[self.gold.labelled])
        return Tables.tally(self._events, len(self.gold.labels), first_of_each(self._events), flags)

    @cached_property
    def makkonen_tracking(self) -> Tables:
        """A story that joins a cluster is right if an earlier story of its event was the first labelled one there.

        Two unlabelled stories together do not count. One of them with a labelled story is wrong, whichever came first.
        """
        events, clusters, labelled = self.gold.events, self.run.clusters, self.gold.labelled
        first_labelled = labelled[first_of_each(clusters[labelled])]
        first_of_cluster = np.full(clusters.max() + 1, len(events))
        first_of_cluster[clusters[first_labelled]] = first_labelled
        cluster_start = first_of_cluster[clusters]
        # The event that each story was assigned to, as things stood when it arrived.
        assigned = np.where(cluster_start < np.arange(len(events)), np.append(events, NONE)[cluster_start], NONE)
        charged = np.where(events == NONE, assigned, events)
        found = ~first_of_each(clusters) & (charged != NONE)
        right = found & (assigned == events)
        hits, wrong = (np.bincount(charged[kind], minlength=len(self.gold.labels)) for kind in (right, found & ~right))
        return Tables.of(hits, wrong, self.gold.sizes - 1 - hits, np.zeros(len(hits)))

    @property
    def _events(self) -> Array:
        return self.gold.events[self.gold.labelled]

    def _flags(self, otherwise: Array) -> Array:
        new = self.run.new[self.gold.labelled]
        return np.where(new == NONE, otherwise, new == 1)
