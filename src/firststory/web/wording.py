"""Times and messages, worded for a page. Nothing here makes markup."""

from datetime import UTC, date, datetime, timedelta

from firststory.core.wording import counted, day, period
from firststory.store.records import Dates


def hour(time: datetime) -> str:
    """Empty for exactly midnight, which is how a date without a time is stored."""
    return f"{time:%H:%M}" if time.hour or time.minute or time.second else ""


def day_and_hour(time: datetime) -> str:
    return f"{day(time)}, {hour(time)}".removesuffix(", ")


def from_now(time: datetime) -> str:
    now = datetime.now(UTC)
    minutes = abs(now - time) // timedelta(minutes=1)
    if minutes >= 24 * 60 or not hour(time):
        return day_and_hour(time).replace(f" {now.year}", "")
    if not minutes:
        return "just now"
    distance = f"{minutes} min" if minutes < 60 else f"{minutes // 60} h"
    return f"{distance} ago" if time < now else f"in {distance}"


def days_meant(dates: Dates) -> str:
    first, last = dates.first, dates.last
    ends_a_month = last == date.max or (last + timedelta(days=1)).day == 1
    if first.day == 1 and ends_a_month and first.year == last.year and last.month - first.month in (0, 11):
        return f"{first:%B} {first.year}" if first.month == last.month else str(first.year)
    return period(first, last)


def length(seconds: float) -> str:
    """As it reads after "per" or "every": hour, 15 minutes."""
    whole, units = max(round(seconds), 1), {86400: "day", 3600: "hour", 60: "minute", 1: "second"}
    size = next(size for size in units if whole % size == 0)
    return counted(whole // size, units[size]).removeprefix("1 ")


def sentence(message: str) -> str:
    """The library's messages begin in lower case, and some with a name or an address, which must stay as it is."""
    message = message.encode(errors="replace").decode()
    return message[:1].upper() + message[1:] if message.partition(" ")[0].isalpha() else message


def instant(time: datetime) -> str:
    """As a filter takes it."""
    return f"{time:%Y-%m-%dT%H:%M}" if time.tzinfo is UTC else time.isoformat(timespec="minutes")


def any_of(counts: dict[str, int]) -> str:
    """Such as "; 2 failed", for each count that is not zero."""
    return "".join(f"; {count:,} {label}" for label, count in counts.items() if count)
