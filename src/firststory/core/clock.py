"""The stream's clock: a robust, never-decreasing function of the times that stories claim."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

WITNESSES = 5
"""The clock follows the median of this many claims, so that no single story moves it."""
IMPLAUSIBLE_DAYS = 20 * 365
STUCK_DAYS, STUCK_STORIES = 30, 500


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
        self.claims = [*self.claims[1 - WITNESSES :], claim]
        if len(self.claims) > WITNESSES // 2:
            agreed = sorted(self.claims)[(len(self.claims) - 1) // 2]
            lead = agreed - self.origin - self.now
            self.stuck_for = self.stuck_for + 1 if lead < -STUCK_DAYS else 0
            wrong_start = lead < -STUCK_DAYS and self.now == 0 and len(self.claims) < WITNESSES
            if abs(lead) > IMPLAUSIBLE_DAYS or self.stuck_for > STUCK_STORIES or wrong_start:
                self.origin = agreed - self.now  # the calendar was wrong; no time has passed
            elif lead > 0:
                self.now = agreed - self.origin
        effective = claim - self.origin
        return effective if self.now < effective < self.now + IMPLAUSIBLE_DAYS else self.now
