"""When a story counts as published, whether it is live or a backfill, and whether it may raise an alert."""

from dataclasses import dataclass, field
from typing import NamedTuple

from firststory.monitor.ingest.identity import Arrival

DAY = 86400
LIVE = 0
"""The lane of live stories. Each archive has a lane, and so a detector, of its own."""
LIVE_DAYS = 30
"""A story that is so much older than the live stream's present is a backfill."""
FRESH_DAYS = 3
"""A file's or a posted story that is older raises no alert."""
WITNESSES = 5
CLOCK_SLACK = 60.0
"""A stored time that is further ahead of the clock was given by a clock that has since been put back."""
_YEAR_1901 = -2_177_452_800


class Placing(NamedTuple):
    time: float
    lane: int


class Run(NamedTuple):
    """One call of `ingest`, `post` or `poll`."""

    backfill: bool = False
    alerts: bool | None = None
    previous: Placing | None = None
    in_archive: bool = False


def is_ahead(stored: float | None, now: float) -> bool:
    return stored is not None and stored > now + CLOCK_SLACK


def is_waiting(since: float, until: float, now: float) -> bool:
    """A wait that a wrong clock began is over."""
    return now < until and not is_ahead(since, now)


def believable(claimed: float | None, now: float) -> float | None:
    """Nothing for a date in the future, or for the zero of some program's calendar."""
    if claimed is None or claimed > now + DAY or abs(claimed) <= DAY or claimed < _YEAR_1901:
        return None
    return claimed


def time_on_arrival(arrival: Arrival, arrived: float) -> float:
    """Of a story that was polled or posted."""
    claimed = believable(arrival.claimed, arrived)
    return (arrival.assumed or arrived) if claimed is None else min(claimed, arrived)


def may_alert(arrival: Arrival, placing: Placing, run: Run, now: float) -> bool:
    if placing.lane != LIVE or arrival.backlog:
        return False
    if run.alerts is not None:
        return run.alerts
    return arrival.feed is not None or placing.time >= now - FRESH_DAYS * DAY


@dataclass
class Calendar:
    """Where the live stream stands. It follows the median of the last few stories, so that no single one moves it."""

    start: float | None = None
    today: float | None = None
    begun: bool = False
    """It has had a story that was no feed's backlog. Until then `start` keeps up, since a backlog may span years."""
    recent: list[float] = field(default_factory=list)
    archive: int = 0
    archive_end: float = 0.0

    def place(self, arrival: Arrival, run: Run, now: float) -> tuple[Placing, Run]:
        claimed = believable(arrival.claimed, arrival.arrived or now)
        if is_ahead(self.today, now + DAY):
            self.start, self.today, self.recent = min(self.start or now, now), now, []
        if arrival.arrived is not None:
            time = time_on_arrival(arrival, arrival.arrived)
            is_old = claimed is not None and self._is_old(time, arrival)
        elif claimed is not None:
            time, is_old = claimed, self._is_old(claimed, arrival)
        else:
            time, lane = run.previous or (now, LIVE)
            is_old = lane != LIVE
        if is_old or run.backfill:
            # A detector cannot go back in time, so an archive that is older than the last one gets a new detector.
            if not run.in_archive and (not self.archive or time < self.archive_end - LIVE_DAYS * DAY):
                self.archive += 1
            self.archive_end = time
            placing = Placing(time, self.archive)
        else:
            placing = Placing(time, LIVE)
            if claimed is not None or arrival.arrived is not None:
                self._advance(time, arrival.backlog)
        return placing, Run(run.backfill, run.alerts, placing, run.in_archive or placing.lane != LIVE)

    def _is_old(self, time: float, arrival: Arrival) -> bool:
        if self.start is None or self.today is None or (arrival.feed is not None and not arrival.backlog):
            return False
        before_the_start = arrival.arrived is None and time < self.start - FRESH_DAYS * DAY
        return before_the_start or time < self.today - LIVE_DAYS * DAY

    def _advance(self, time: float, is_backlog: bool) -> None:
        self.recent = [*self.recent[1 - WITNESSES :], time]
        agreed = sorted(self.recent)[(len(self.recent) - 1) // 2]
        self.today = agreed if self.today is None else max(self.today, agreed)
        if not self.begun:
            self.start, self.begun = self.today, not is_backlog
