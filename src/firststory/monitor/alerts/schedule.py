"""The daily briefing: when it is due, and how far each address has got.

It is written when it is sent, from the address's own cursor. So an address that was down misses no news, and the
store keeps no text that `forget` would have to find.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import msgspec
from msgspec.structs import replace

from firststory.core.errors import BusyError, OptionError
from firststory.monitor.alerts import sender
from firststory.monitor.alerts.outbox import AT_ONCE, MOST_REJECTIONS, Delivered, backs_off
from firststory.monitor.alerts.sender import Failure, Fault, Sender
from firststory.monitor.alerts.timing import around, time_of_day
from firststory.monitor.ingest.calendar import is_ahead
from firststory.monitor.queries.references import each
from firststory.store.database import Database
from firststory.store.records import Plain, moment, moment_or_none

MORNING = "07:00"
_SETTING = "briefing"


@dataclass(frozen=True, slots=True)
class Recipient(Plain):
    address: str
    """Without its secrets."""
    sent: datetime | None
    """When it last accepted a briefing."""
    error: str
    """Why it has not accepted the latest."""


@dataclass(frozen=True, slots=True)
class Timetable(Plain):
    at: str
    """The time of day, such as "07:00"."""
    time_zone: str
    next: datetime | None
    """None if there is nobody to send to."""
    recipients: tuple[Recipient, ...]


class _Progress(msgspec.Struct, frozen=True):
    subscribed: float
    served: float
    """No briefing that fell due up to this time is still owed."""
    cursor: int | None = None
    sent: float | None = None
    attempts: int = 0
    tried: float | None = None
    error: str = ""


class _Stored(msgspec.Struct):
    at: str = MORNING
    targets: dict[str, _Progress] = {}


class Schedule:
    """`monitor.schedule`. `poll`, `run` and `deliver` send the briefing when it is due."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def get(self) -> Timetable:
        stored, zone = self._stored(), self._db.zone()
        recipients = tuple(
            Recipient(sender.hidden(target), moment_or_none(one.sent, zone), one.error)
            for target, one in stored.targets.items()
        )
        coming = moment(around(stored.at, self._clock(), zone)[1], zone) if recipients else None
        return Timetable(stored.at, str(zone), coming, recipients)

    def set(self, *, at: str | None = None, notify: Iterable[str] | str | None = None) -> Timetable:
        """Replace the settings that are given, and keep the other.

        Args:
            at: The time of day in the store's time zone. At first it is "07:00".
            notify: Webhooks or Apprise addresses. An empty list stops the briefing.
        """
        targets = None if notify is None else sender.checked(each(notify))
        with self._db.writing():
            before, now = self._stored(), self._clock()
            after = _Stored(before.at if at is None else time_of_day(at))
            for target in before.targets if targets is None else targets:
                progress = before.targets.get(target, _Progress(now, now))
                after.targets[target] = progress if after.at == before.at else replace(progress, served=now)
            self._db.set(_SETTING, after)
        return self.get()

    def test(self) -> list[str]:
        """Send each address its next briefing as it stands, and return the errors. The schedule goes on unchanged."""
        if not (targets := self._stored().targets):
            raise OptionError("the briefing has no address to send to. Give it one first.")
        return [failure.error for target, one in targets.items() if (failure := self._send(target, one)[1])]

    def is_due(self) -> bool:
        return bool(self._due())

    def send_due(self) -> Delivered:
        errors: list[str] = []
        if self._due():
            # If another program holds the lock, it is sending them.
            with suppress(BusyError), self._db.locked("briefing", wait=False), ThreadPoolExecutor(AT_ONCE) as pool:
                errors += pool.map(lambda due: self._deliver(*due), self._due().items())
        return Delivered(errors.count(""), tuple(filter(None, errors)))

    def _stored(self) -> _Stored:
        return msgspec.convert(self._db.setting(_SETTING, {}), _Stored)

    def _due(self) -> dict[str, _Progress]:
        stored, now = self._stored(), self._clock()
        latest = around(stored.at, now, self._db.zone())[0]
        return {
            target: one
            for target, one in stored.targets.items()
            if (one.served < latest or is_ahead(one.served, now)) and not backs_off(one.tried, one.attempts, now)
        }

    def _send(self, target: str, progress: _Progress) -> tuple[int, Failure | None]:
        """Also gives the cursor that the briefing reaches."""
        from firststory.monitor.queries import briefing

        digest = briefing.daily(self._db, progress.cursor, progress.subscribed, self._clock())
        return digest.cursor, Sender(target).send_digest(digest)

    def _deliver(self, target: str, before: _Progress) -> str:
        """The error, if any."""
        cursor, failure = self._send(target, before)
        now = self._clock()
        if failure is None:
            after = _Progress(before.subscribed, now, cursor, now)
        elif failure.fault is Fault.MESSAGE and before.attempts + 1 >= MOST_REJECTIONS:
            after = replace(before, served=now, attempts=0, error=failure.error)  # tomorrow's will cover today too
        else:
            after = replace(before, attempts=before.attempts + 1, tried=now, error=failure.error)
        with self._db.writing():
            if target in (stored := self._stored()).targets:
                stored.targets[target] = after
                self._db.set(_SETTING, stored)
        return after.error
