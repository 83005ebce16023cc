"""When a watch's alerts are sent: at once, hourly or daily, and never in its quiet hours.

It is worked out at sending, so a change of these settings also applies to the alerts that wait.
"""

import re
from collections.abc import Mapping
from datetime import datetime, time, timedelta, tzinfo
from math import inf

from firststory.core.errors import OptionError
from firststory.core.wording import shortened
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.ingest.calendar import CLOCK_SLACK
from firststory.store.records import moment, seconds_of

BUNDLES = ("none", "hourly", "daily")
_HOUR = 3600


def bundle_of(typed: str) -> str:
    bundle = " ".join(typed.lower().split())
    if (bundle := "none" if bundle in ("", "at once") else bundle) not in BUNDLES:
        raise OptionError(f'alerts cannot be bundled "{shortened(typed, 60)}". Choose from: {", ".join(BUNDLES)}.')
    return bundle


def time_of_day(typed: str) -> str:
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3])(?:[:.]([0-5][0-9]))?", typed.strip())):
        raise OptionError(f'cannot read "{shortened(typed, 60)}" as a time of day. Write it like 07:00 or 18:30.')
    return f"{found[1]:0>2}:{found[2] or '00'}"


def quiet_hours(typed: str) -> str:
    """Such as "22:00-07:00", or nothing."""
    if typed.strip().lower() in ("", "none"):
        return ""
    ends = re.split(r"[-–—]| to ", typed)
    if len(ends) != 2 or len(set(ends := [time_of_day(re.sub(r"^\s*24\b", "0", end)) for end in ends])) != 2:
        raise OptionError(f'cannot read "{shortened(typed, 60)}" as quiet hours. Write two times, like 22:00-07:00.')
    return "-".join(ends)


def around(at: str, now: float, zone: tzinfo) -> tuple[float, float]:
    """When a time of day last came, and when it next will. One that summer time skips or repeats comes once."""
    days = (moment(now, zone).date() + timedelta(days=step) for step in range(-2, 3))
    times = [seconds_of(datetime.combine(day, time.fromisoformat(at)), zone) for day in days]
    return max(one for one in times if one <= now), min(one for one in times if one > now)


def held(rules: Mapping[int, Rule], now: float, zone: tzinfo) -> dict[int, tuple[float, float]]:
    """By watch, the times between which its alerts were raised if they must still wait."""
    periods = {}
    for watch, rule in rules.items():
        if rule.paused or _is_quiet(rule, now, zone):
            periods[watch] = -1e12, 1e12
        elif rule.bundle != "none":
            # An alert from the future was timed by a clock that has been put back.
            periods[watch] = bundled_until(rule, now, zone), now + CLOCK_SLACK
    return periods


def bundled_until(rule: Rule, now: float, zone: tzinfo) -> float:
    """The alerts that were raised up to this time go out together."""
    woke = around(rule.quiet[-5:], now, zone)[0] if rule.quiet else -inf
    if rule.bundle == "hourly":
        return max(woke, now - (now + (moment(now, zone).utcoffset() or timedelta()).total_seconds()) % _HOUR)
    if rule.bundle == "daily":
        due = around(rule.at, now, zone)[0]
        return max(due, woke) if _is_quiet(rule, due, zone) else due
    return woke


def described(bundle: str, at: str, quiet: str) -> str:
    """Such as "hourly, except 22:00–07:00"."""
    when = {"none": "at once", "hourly": "hourly", "daily": f"daily at {at}"}[bundle]
    return f"{when}, except {quiet.replace('-', '–')}" if quiet else when


def _is_quiet(rule: Rule, now: float, zone: tzinfo) -> bool:
    if not rule.quiet:
        return False
    start, end = rule.quiet.split("-")
    return around(start, now, zone)[0] > around(end, now, zone)[0]
