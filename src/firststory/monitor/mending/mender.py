"""Mends one stream of a store.

A full round comes after every `ROUND` stories, and its result is the *settled* grouping. Between rounds, an interim
round shows the latest stories mended too. It starts from the settled grouping, leaves that as it is and opens no event,
so no result depends on where a batch or a run ended. The detector never learns of mending.
"""

import logging
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from firststory.clustering.sparse import commonest
from firststory.core.errors import StoreError
from firststory.core.story import Decision
from firststory.detection.arrays import EVENT
from firststory.detection.detector import Detector
from firststory.detection.linker.method import Linker
from firststory.kernels.compiler import Array
from firststory.monitor.ingest.calendar import ALERT_DAYS
from firststory.monitor.mending.links import LinkCache, facets_of, links_of
from firststory.monitor.mending.regrouping import Window, regrouped
from firststory.store import events, mending
from firststory.store.database import Database
from firststory.store.mending import Progress

ROUND, KEPT = 512, 2560
"""A round reads the stories since the last one, and so many before them."""

log = logging.getLogger("firststory")


class Changes:
    """The events that gained or lost stories, or changed their storyline."""

    def __init__(self) -> None:
        self.events: set[int] = set()
        self.alertable: set[int] = set()


class Mender:
    """Use it within a write transaction, with a detector that has caught up."""

    def __init__(self, db: Database, stream: int, detector: Detector, links: LinkCache, changes: Changes) -> None:
        self._db, self._stream, self._detector, self._changes = db, stream, detector, changes
        self._links = links
        self._linker = detector.algorithm if isinstance(detector.algorithm, Linker) else None

    def room(self) -> int:
        """How many stories may be decided before the next round."""
        return max(ROUND - mending.progress(self._db, self._stream).fresh, 1)

    def place(self, decisions: Sequence[Decision], alertable: Collection[int]) -> list[tuple[int, int]]:
        """Note the batch just decided. Returns each story's event and storyline: those that its leader has now."""
        if self._linker is None:
            return [(one.event, one.storyline) for one in decisions]
        links = links_of(self._detector, decisions)
        leaders = links["leader"].tolist()
        groups, rows, placed = mending.groups_of(self._db, self._stream, list(set(leaders) - {0})), [], []
        for one, leader, record in zip(decisions, leaders, links.view(f"V{links.itemsize}").tolist(), strict=True):
            number = int(one.id)
            own = groups.get(leader) or (one.event, one.storyline) * 2
            event, storyline, *settled = groups[number] = (one.event, own[1], one.event, own[3]) if one.new else own
            rows.append((self._stream, number, *settled, int(number in alertable), record))
            placed.append((event, storyline))
        mending.add(self._db, rows)
        fresh = mending.progress(self._db, self._stream).fresh + len(rows)
        mending.set_progress(self._db, self._stream, Progress(fresh, is_shown=False))
        return placed

    def mend(self, *, interim: bool) -> None:
        """A full round if one is due, or else an `interim` one. If it fails, the stories stay where they are."""
        db, progress = self._db, mending.progress(self._db, self._stream)
        is_full = progress.fresh >= ROUND
        if not (is_full or (interim and not progress.is_shown)):
            return
        try:
            with db.savepoint():
                self._round(progress.fresh, is_full)
        except StoreError:
            raise
        except Exception as error:  # or polled items would be blamed for it, and set aside
            log.warning("The latest events were not mended: %s: %s", type(error).__name__, error)
            if is_full:
                mending.settle_as_shown(db, self._stream)
        if is_full:
            mending.keep_latest(db, self._stream, KEPT)
        mending.set_progress(db, self._stream, Progress(0 if is_full else progress.fresh, is_shown=True))

    def _round(self, fresh: int, is_full: bool) -> None:
        db, stored = self._db, mending.window(self._db, self._stream)
        if not (self._linker and stored.columns[0]):
            return
        numbers, shown, settled, alertable = np.split(np.array(stored.columns).T, [1, 3, 5], axis=1)
        numbers = numbers.ravel()
        links = self._links.of(numbers)
        fixed = np.column_stack([np.isin(ids, some) for ids, some in zip(settled.T, stored.fixed, strict=True)])
        window = Window(numbers, links, settled, fixed, fresh, partial(facets_of, self._detector))
        groups = regrouped(window, events.next_id(db) if is_full else None, self._linker.granularity)

        changed = self._show(numbers, shown, settled[:, EVENT], groups)
        if is_full:
            rows = np.column_stack([numbers, groups])[(groups != settled).any(axis=1)]
            mending.settle(db, self._stream, rows.tolist())
        is_news = (alertable.ravel() != 0) & (links["time"] >= links["time"][-1] - ALERT_DAYS)
        self._changes.events |= changed
        self._changes.alertable |= changed.intersection(groups[is_news, EVENT].tolist())

    def _show(self, numbers: Array, shown: Array, settled: Array, groups: Array) -> set[int]:
        """Write what differs from the grouping that readers see. Returns the events that changed."""
        before, after = shown[:, EVENT], groups[:, EVENT]
        moved = before != after
        # An emptied event leads to where most of its stories went.
        emptied, heirs = ~np.isin(settled, after), commonest(after, settled)
        mending.regroup(
            self._db,
            moves=np.column_stack([numbers, before, after])[moved].tolist(),
            storylines=dict(groups[(groups != shown).any(axis=1)].tolist()),
            redirects=dict(np.column_stack([settled, heirs])[emptied].tolist()),
        )
        return {*before[moved].tolist(), *after[(groups != shown).any(axis=1)].tolist()}
