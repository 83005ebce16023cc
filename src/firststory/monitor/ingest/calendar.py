"""When a story counts as published, whether it is live or a backfill, and whether it may raise an alert."""

from dataclasses import dataclass, field
from typing import NamedTuple

from firststory.core.clock import running_median
from firststory.monitor.ingest.identity import Arrival, key_of

DAY = 86400
LIVE = 0
"""The number of the live stream. Each backfilled archive is another stream, with a detector of its own."""
LIVE_DAYS = 30
"""A story that is this many days behind the live stream is a backfill."""
ALERT_DAYS = 3
"""An ingested or posted story that is older than this raises no alert."""
CLOCK_SLACK = 60.0
"""If a stored time is more seconds than this in the future, the system's clock has been put back."""
_YEAR_1901 = -2_177_452_800


class StreamTime(NamedTuple):
    """The stream that a story joins, and its effective time."""

    time: float
    stream: int


class Run(NamedTuple):
    """One call of `ingest`, `post` or `poll`."""

    backfill: bool = False
    alerts: bool | None = None
    alerted: frozenset[int] = frozenset()
    """If it replaces an import: the keys of the titles and texts that have had their alert."""
    previous: StreamTime | None = None
    in_archive: bool = False


def is_ahead(stored: float | None, now: float) -> bool:
    return stored is not None and stored > now + CLOCK_SLACK


def is_waiting(since: float, until: float, now: float) -> bool:
    """Whether a wait goes on. One that began in the future was timed by a wrong clock, and is over."""
    return now < until and not is_ahead(since, now)


def back_off(first: float, longest: float, failures: int) -> float:
    """The seconds to wait, which double with each failure."""
    return float(min(first * 2 ** min(failures - 1, 20), longest))


def plausible_time(claimed: float | None, now: float) -> float | None:
    """The claimed time, unless it is in the future or a placeholder such as 1 January 1970."""
    if claimed is None or claimed > now + DAY or abs(claimed) <= DAY or claimed < _YEAR_1901:
        return None
    return claimed


def time_on_arrival(arrival: Arrival, arrived: float) -> float:
    """The effective time of a story that was polled or posted."""
    claimed = plausible_time(arrival.claimed, arrived)
    return (arrival.assumed or arrived) if claimed is None else min(claimed, arrived)


def may_alert(arrival: Arrival, when: StreamTime, run: Run, now: float) -> bool:
    if when.stream != LIVE or arrival.backlog:
        return False
    if run.alerted and not run.alerted.isdisjoint(map(key_of, (arrival.story.title, arrival.story.text))):
        return False
    if run.alerts is not None:
        return run.alerts
    return arrival.feed is not None or when.time >= now - ALERT_DAYS * DAY


@dataclass
class Calendar:
    """The live stream's first and present time. It follows a running median, so that no single story moves it."""

    start: float | None = None
    today: float | None = None
    begun: bool = False
    """True after the first story that is not a feed's backlog, which may span years. Until then `start` is `today`."""
    recent: list[float] = field(default_factory=list)
    archive: int = 0
    archive_end: float = 0.0

    def place(self, arrival: Arrival, run: Run, now: float) -> tuple[StreamTime, Run]:
        claimed = plausible_time(arrival.claimed, arrival.arrived or now)
        if is_ahead(self.today, now + DAY):
            self.start, self.today, self.recent = min(self.start or now, now), now, []
        if arrival.arrived is not None:
            time = time_on_arrival(arrival, arrival.arrived)
            is_old = claimed is not None and self._is_old(time, arrival)
        elif claimed is not None:
            time, is_old = claimed, self._is_old(claimed, arrival)
        else:
            time, stream = run.previous or (now, LIVE)
            is_old = stream != LIVE
        if is_old or run.backfill:
            # A detector cannot go back in time, so an archive that is older than the last one gets a new detector.
            if not run.in_archive and (not self.archive or time < self.archive_end - LIVE_DAYS * DAY):
                self.archive += 1
            self.archive_end = time
            when = StreamTime(time, self.archive)
        else:
            when = StreamTime(time, LIVE)
            if claimed is not None or arrival.arrived is not None:
                self._advance(time, arrival.backlog)
        return when, Run(run.backfill, run.alerts, run.alerted, when, run.in_archive or when.stream != LIVE)

    def _is_old(self, time: float, arrival: Arrival) -> bool:
        if self.start is None or self.today is None or (arrival.feed is not None and not arrival.backlog):
            return False
        before_the_start = arrival.arrived is None and time < self.start - ALERT_DAYS * DAY
        return before_the_start or time < self.today - LIVE_DAYS * DAY

    def _advance(self, time: float, is_backlog: bool) -> None:
        median = running_median(self.recent, time)
        self.today = median if self.today is None else max(self.today, median)
        if not self.begun:
            self.start, self.begun = self.today, not is_backlog
