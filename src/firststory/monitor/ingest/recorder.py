"""Records what an import does, in the transaction of each batch, so that even an interrupted one can be undone."""

from typing import TYPE_CHECKING

from firststory.monitor.ingest.planner import REVISED, STORED
from firststory.store.database import Database
from firststory.store.imports import groupings, log

if TYPE_CHECKING:
    from firststory.monitor.ingest.writer import PreparedBatch, Written


class Recorder:
    def __init__(
        self, db: Database, start: log.Start, resumed: int, replaced: int, beside: int, alerted: frozenset[int]
    ) -> None:
        self._db, self._start, self._resumed = db, start, resumed
        self.replaced, self.beside, self.alerted = replaced, beside, alerted
        self._found: set[int] = set()
        self._has_saved = False
        self.id = 0
        """0 until something is stored or revised: a run that changes nothing leaves no record."""

    def before(self, batch: "PreparedBatch") -> None:
        """Call it before each batch is written."""
        if batch.analysis is not None and not self._has_saved:
            groupings.save(self._db, self._start.cursor)
            self._has_saved = True

    def note(self, batch: "PreparedBatch", written: "Written") -> None:
        outcomes = written.plan.outcomes
        stored = [number for outcome, number in outcomes if outcome == STORED]
        revised = [
            (number, batch.keys[at].version) for at, (outcome, number) in enumerate(outcomes) if outcome == REVISED
        ]
        self._found.update(number for outcome, number in outcomes if outcome != STORED)
        if self.id or stored or revised:
            self.id = self.id or self._resumed or log.add(self._db, self._start)
            log.note(self._db, self.id, stored, self._found, revised)
            self._found.clear()
