"""Breaking events: those that gather independent sources faster than nearly all others in the same store."""

from bisect import bisect_left
from collections.abc import Sequence

from firststory.monitor.ingest.calendar import DAY
from firststory.store import events
from firststory.store.database import Database

BURST_HOURS = 2
FEWEST_SOURCES = 3
SHARE = 0.02
"""Of the week before, at most this share of the events were as fast. So more feeds do not mean a lower bar."""
COMPARED_DAYS = 7


class Breaking:
    """For one state of the store."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._needed: dict[float, int] = {}
        self._found: dict[int, tuple[float, int] | None] = {}

    def broke(self, event: int) -> tuple[float, int] | None:
        """When the event became breaking, if it has, and how many sources had joined it within `BURST_HOURS`."""
        if event not in self._found:
            times = events.source_times(self._db, event)
            fast = ((time, size) for time, size in zip(times, _bursts(times), strict=True) if size >= FEWEST_SOURCES)
            self._found[event] = next(((time, size) for time, size in fast if size >= self.needed(time)), None)
        return self._found[event]

    def needed(self, time: float) -> int:
        """The same all day, and from earlier days only, so that a preview agrees with the alerts."""
        if (day := time - time % DAY) not in self._needed:
            total, reported = events.source_times_in(self._db, day - COMPARED_DAYS * DAY, day, FEWEST_SOURCES)
            fastest, allowed = sorted((max(_bursts(times)) for times in reported), reverse=True), int(SHARE * total)
            is_known = 0 < allowed < len(fastest)
            self._needed[day] = max(FEWEST_SOURCES, fastest[allowed] + 1 if is_known else 0)
        return self._needed[day]


def _bursts(times: Sequence[float]) -> list[int]:
    """For each source, how many joined in the hours that end with it."""
    return [at + 1 - bisect_left(times, time - BURST_HOURS * 3600) for at, time in enumerate(times)]
