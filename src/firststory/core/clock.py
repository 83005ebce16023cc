"""The stream's clock: a robust, never-decreasing function of the times that stories claim."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

MEDIAN_OF = 5
"""The clock follows the median of this many stories' times, so that no single story moves it."""
IMPLAUSIBLE_DAYS = 20 * 365
STUCK_DAYS, STUCK_STORIES = 30, 500


def running_median(recent: list[float], time: float) -> float:
    """Add a time to `recent`, keep the latest MEDIAN_OF, and return their lower median."""
    recent[:] = [*recent[1 - MEDIAN_OF :], time]
    return sorted(recent)[(len(recent) - 1) // 2]


@dataclass
class Clock:
    """Counts days from the first dated story. Only differences between its readings mean anything."""

    now: float = 0.0
    origin: float | None = None
    claims: list[float] = field(default_factory=list)
    stuck_for: int = 0

    def tick(self, time: datetime | None) -> float:
        """The effective time of the next story: what it claims, unless that is past or implausible."""
        if time is None:
            return self.now
        claim = (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp() / 86400
        if self.origin is None:
            self.origin = claim
        median = running_median(self.claims, claim)
        if len(self.claims) > MEDIAN_OF // 2:
            lead = median - self.origin - self.now
            self.stuck_for = self.stuck_for + 1 if lead < -STUCK_DAYS else 0
            wrong_start = lead < -STUCK_DAYS and self.now == 0 and len(self.claims) < MEDIAN_OF
            if abs(lead) > IMPLAUSIBLE_DAYS or self.stuck_for > STUCK_STORIES or wrong_start:
                self.origin = median - self.now  # the earlier dates were wrong, so count no time as passed
            elif lead > 0:
                self.now = median - self.origin
        effective = claim - self.origin
        return effective if self.now < effective < self.now + IMPLAUSIBLE_DAYS else self.now
