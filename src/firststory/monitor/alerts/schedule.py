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

from firststory.core.errors import BusyError, NotFoundError, OptionError
from firststory.core.wording import joined
from firststory.monitor.alerts import addresses, sender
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
    id: int
    name: str
    shown: str
    """Without its secrets, and with the recipients of mail."""
    sent: datetime | None
    """When it last accepted a briefing."""
    error: str
    """Why it has not accepted the latest."""

    def __str__(self) -> str:
        return joined(self.name, self.shown, by=": ")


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
    tags: addresses.Tags = {}

    def target_of(self, address: int) -> str:
        for target, (number, _) in self.tags.items():
            if number == address:
                return target
        known = ", ".join(str(number) for number, _ in self.tags.values())
        raise NotFoundError(f"the briefing has no address {address}. It has: {known or 'none'}.")


class Schedule:
    """`monitor.schedule`. `poll`, `run` and `deliver` send the briefing when it is due."""

    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self._db, self._clock = db, clock

    def get(self) -> Timetable:
        stored, zone = self._stored(), self._db.zone()
        recipients = tuple(
            Recipient(*stored.tags[target], sender.described(target), moment_or_none(one.sent, zone), one.error)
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
            stored = self._stored()
            if at is not None and (at := time_of_day(at)) != stored.at:
                served = {target: replace(one, served=self._clock()) for target, one in stored.targets.items()}
                stored = replace(stored, at=at, targets=served)
            return self._readdress(stored, stored.tags if targets is None else addresses.tagged(stored.tags, targets))

    def add_address(self, notify: Iterable[str] | str, *, name: str = "", replacing: int | None = None) -> Timetable:
        """Send the briefing to one more address, or several.

        Args:
            notify: Webhooks or Apprise addresses.
            name: What to call it, such as "Night desk".
            replacing: The id of an address to remove. The new one gets the news that it had not accepted.
        """
        added = addresses.to_add(each(notify))
        with self._db.writing():
            stored = self._stored()
            removed = None if replacing is None else stored.target_of(replacing)
            kept = [target for target in stored.targets if target != removed]
            return self._readdress(stored, addresses.tagged(stored.tags, [*kept, *added], name, added))

    def remove_address(self, address: int) -> Timetable:
        """Stop sending to the address with this id."""
        with self._db.writing():
            removed = (stored := self._stored()).target_of(address)
            return self._readdress(stored, {target: tag for target, tag in stored.tags.items() if target != removed})

    def test(self, address: int | None = None) -> list[str]:
        """Send one address, or each, its next briefing as it stands, and return the errors. The schedule goes on."""
        if not (stored := self._stored()).targets:
            raise OptionError("the briefing has no address to send to. Give it one first.")
        return [
            f"address {stored.tags[target][0]}: {failure.error}"
            for target in (stored.targets if address is None else [stored.target_of(address)])
            if (failure := self._send(target, stored.targets[target])[1])
        ]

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

    def _readdress(self, before: _Stored, tags: addresses.Tags) -> Timetable:
        """A new address goes on from where a removed one had got to, so that a corrected address misses no news."""
        now, removed = self._clock(), [one for target, one in before.targets.items() if target not in tags]
        last = min(removed, key=lambda one: one.served, default=_Progress(now, now))
        fresh = _Progress(last.subscribed, last.served, last.cursor)
        self._db.set(_SETTING, _Stored(before.at, {target: before.targets.get(target, fresh) for target in tags}, tags))
        return self.get()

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
