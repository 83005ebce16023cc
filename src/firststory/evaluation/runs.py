"""A detector's or a clustering's output, checked and lined up with the stream."""

from dataclasses import dataclass

import numpy as np

from firststory.core.errors import InputError
from firststory.evaluation.arrays import NONE, Array, numbered
from firststory.evaluation.columns import Columns
from firststory.evaluation.gold import Gold


@dataclass(frozen=True, eq=False)
class Run:
    """What was said about each story, in the stream's order."""

    clusters: Array
    """Numbered from 0. A story that the run put nowhere has a cluster to itself."""
    new: Array
    """1, 0, or NONE where the run did not say."""
    novelty: Array | None
    """None unless every labelled story has one."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, run: Columns, gold: Gold) -> "Run":
        field, order, name = "storyline" if gold.storylines else "event", _stream_order(run, gold), run.name
        # A first-story detector need not cluster.
        if field not in run.cells and (gold.storylines or "new" not in run.cells):
            raise InputError(f'{name} has no "{field}" field. Give each record the {field} that its story was put in.')
        labels = run.labels(field)
        clusters, distinct = numbered(labels[record] for record in order.tolist())
        alone = clusters == NONE
        clusters[alone] = len(distinct) + np.arange(alone.sum())
        novelty = run.scores("novelty")[order]
        unscored = int(np.isnan(novelty[gold.labelled]).sum())
        notes = []
        if 0 < unscored < len(gold.labelled):
            notes.append(f"{name} has no novelty for {unscored:,} of the labelled stories, so it has no minimum cost.")
        if labels.count(-1) + labels.count("-1") > 1:
            notes.append(f"{name}: the {field} -1 is scored as one cluster. If it marks outliers, write null instead.")
        return cls(clusters, run.flags("new")[order], None if unscored else novelty, tuple(notes))


def _stream_order(run: Columns, gold: Gold) -> Array:
    """The record of each story."""
    order = np.full(len(gold), NONE)
    order[places_of(run, np.arange(len(run)), first_places(run, gold), gold)] = np.arange(len(run))
    if len(missing := np.flatnonzero(order == NONE)):
        raise InputError(
            f"{run.name} has no record for {len(missing):,} of the {len(gold):,} stories of {gold.name}, starting with "
            f"the id {gold.ids[missing[0]]!r}. Run the system on the whole stream."
        )
    return order


def first_places(run: Columns, gold: Gold) -> Array:
    """Where each record's id first stands in the stream."""
    places = gold.first_places(run.cells["id"])
    if len(unknown := np.flatnonzero(places == NONE)):
        raise gold.unknown(run.cells["id"][unknown[0]], run.where(int(unknown[0])))
    return places


def places_of(run: Columns, records: Array, firsts: Array, gold: Gold, may_skip_to: int = NONE) -> Array:
    """The places of these records' stories in the stream. Records that share an id take its stories in order.

    If an id has fewer records than stories, its stories up to the place `may_skip_to` are skipped.
    """
    places = firsts[records]
    counts = np.bincount(places, minlength=len(gold))
    is_shared = (counts[places] > 1) | np.isin(places, list(gold.revisions))
    turns: dict[int, list[int]] = {}
    for at in np.flatnonzero(is_shared).tolist():
        if (first := int(places[at])) not in turns:
            stories = gold.revisions.get(first, [first])
            skipped = min(sum(place <= may_skip_to for place in stories), max(len(stories) - counts[first], 0))
            turns[first] = stories[skipped:][::-1]
        if not turns[first]:
            raise InputError(
                f"{run.where(records[at])}: the id {run.cells['id'][records[at]]!r} comes more often than in "
                f"{gold.name}. Give each story one record."
            )
        places[at] = turns[first].pop()
    return places
