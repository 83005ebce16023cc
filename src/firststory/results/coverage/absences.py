"""The sources that usually cover news like an event or a storyline, but have nothing on it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log
from statistics import median_low

from firststory.analysis.categories.taxonomy import UNKNOWN
from firststory.results.coverage.records import Absence
from firststory.results.coverage.reports import DAY, Report

COMPARED, FEWEST_COVERED = 12, 3
"""It is compared with so many others. A source usually covers such news if it has most, and at least so many."""
NEAR_DAYS = 14


def middle_of(reports: Sequence[Report]) -> float | None:
    """A time at which it was news, which no misdated story can move."""
    times = [report.time for report in reports if report.time is not None]
    return median_low(times) if times else None


def absences(
    reports: Sequence[Report], others: Iterable[Sequence[Report]], publishing: Collection[str], related: Collection[str]
) -> list[Absence]:
    """The most regular first. A small event is compared with small ones, so that nobody is expected to have it.

    Args:
        reports: Those of the event or the storyline.
        others: The reports of each other one.
        publishing: The sources with any story in the day from `middle_of(reports)`.
        related: The sources with a story in its storyline.
    """
    present, subject, middle = _sources(reports), _subject(reports), middle_of(reports)
    if subject == UNKNOWN or len(present) < 2:
        return []
    candidates = []
    for other in others:
        if len(sources := _sources(other)) > 1 and _subject(other) == subject:
            then = middle_of(other)
            apart = 0 if middle is None or then is None else abs(then - middle)
            if apart <= NEAR_DAYS * DAY:
                candidates.append((abs(log(len(sources) / len(present))), apart, sorted(sources)))
    compared = sorted(candidates)[:COMPARED]
    covered = Counter(source for *_, sources in compared for source in sources)
    return [
        Absence(source, subject, count, len(compared), source in related)
        for source, count in covered.most_common()
        if 2 * count > len(compared) and count >= FEWEST_COVERED and source in publishing and source not in present
    ]


def _sources(reports: Iterable[Report]) -> set[str]:
    return {report.source for report in reports}


def _subject(reports: Iterable[Report]) -> str:
    known = Counter(report.subject for report in reports if report.subject != UNKNOWN)
    return max(known, key=known.__getitem__, default=UNKNOWN)
