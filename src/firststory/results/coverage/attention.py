"""Stories counted by period, for several things side by side."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, NamedTuple, TypeAlias, TypeVar

from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story
from firststory.results.coverage.records import PeriodCount
from firststory.results.coverage.reports import DAY

STEPS = {"hour": 3600, "day": DAY, "week": 7 * DAY, "month": 30 * DAY}
MOST_SERIES, USUAL_SERIES = 50, 5
USUAL_PERIODS, MOST_PERIODS = 100, 10_000
LONGEST_GAP = 60
"""After this many periods without a story the rows skip ahead, so that one wrong date does not add thousands."""

T = TypeVar("T", str, int)
Matcher: TypeAlias = Callable[[str, str], tuple[str, list[int]]]
"""From "name", "place" or "source" and a value, to its label and the positions of its stories."""
Indexer: TypeAlias = Callable[[Sequence[Story], Any], Matcher]
"""Takes stories and the user's own places."""


class Series(NamedTuple):
    kind: str
    key: str
    label: str
    times: Sequence[float]


def asked(given: T | Iterable[T] | None) -> list[T]:
    """One thing or several, each once."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    found = list(dict.fromkeys(one for one in several if one is not None and str(one).strip()))
    if len(found) > MOST_SERIES:
        raise OptionError(f"cannot compare {len(found):,} of a kind. Give at most {MOST_SERIES}.")
    return found


def step_for(every: str | None, times: Sequence[float]) -> str:
    """By default, the shortest step that covers nearly all the times in a readable number of periods."""
    if every is None:
        ordered, stray = sorted(times), len(times) // 50
        span = ordered[-1 - stray] - ordered[stray] if times else 0
        steps = list(STEPS)[all(time % 900 == 0 for time in times) :]  # dates without times have no hours
        return next((step for step in steps if span <= USUAL_PERIODS * STEPS[step]), "month")
    if every not in STEPS:
        raise OptionError(f'cannot count by "{every}". Choose one of: {", ".join(STEPS)}.')
    return every


def period_counts(series: Sequence[Series], times: Sequence[float], step: str, zone: tzinfo) -> list[PeriodCount]:
    """`times` are those of all the news. Each series gets a row for every period, with zeros."""
    totals = _counted(times, step, zone)
    periods = _with_gaps(sorted(totals), step, zone)
    if len(periods) > MOST_PERIODS:
        raise InputError(f"that is {len(periods):,} {step}s, and the most is {MOST_PERIODS:,}. Count by a longer step.")
    rows = []
    for kind, key, label, own in series:
        counts = _counted(own, step, zone)
        for start in periods:
            share = round(counts[start] / totals[start], 4) if totals[start] else None
            rows.append(PeriodCount(start.astimezone(zone), kind, key, label, counts[start], totals[start], share))
    return rows


def _counted(times: Iterable[float], step: str, zone: tzinfo) -> Counter[datetime]:
    counts = Counter[datetime]()
    for quarter, count in Counter(time // 900 for time in times).items():  # every zone's hours start on one
        counts[_start(quarter * 900, step, zone)] += count
    return counts


def _start(time: float, step: str, zone: tzinfo) -> datetime:
    """In UTC, where the hour that is repeated in autumn differs from the one before."""
    start = datetime.fromtimestamp(time, zone).replace(minute=0, second=0, microsecond=0)
    if step != "hour":
        days = {"day": 0, "week": start.weekday(), "month": start.day - 1}[step]
        start = start.replace(hour=0, fold=0) - timedelta(days=days)
    return start.astimezone(UTC)


def _with_gaps(starts: Sequence[datetime], step: str, zone: tzinfo) -> list[datetime]:
    periods = list(starts[:1])
    for start in starts[1:]:
        if (start - periods[-1]).total_seconds() <= LONGEST_GAP * STEPS[step]:
            # Half a step more, because days and months differ in length.
            while (following := _start(periods[-1].timestamp() + 1.5 * STEPS[step], step, zone)) < start:
                periods.append(following)
        periods.append(start)
    return periods
