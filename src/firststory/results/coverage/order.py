"""The order in which sources took up an event or a storyline. One is earlier only if the times leave no doubt."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Sequence
from datetime import datetime, tzinfo
from math import inf
from typing import NamedTuple

from firststory.results.coverage.copies import originals
from firststory.results.coverage.records import Uptake
from firststory.results.coverage.reports import DAY, Report


class Entry(NamedTuple):
    """One source's part in an event or a storyline."""

    reports: list[Report]
    """Its opening one, and then the others."""
    rank: int | None = 1
    """None if all its reports came before the first report."""
    tied: bool = False
    lag: float | None = None
    same_as: Report | None = None
    """Another source's report with the wording of its opening one."""
    copies: int = 0
    """Among its selected reports."""

    @property
    def opening(self) -> Report:
        return self.reports[0]

    @property
    def source(self) -> str:
        return self.opening.source

    @property
    def selected(self) -> bool:
        return any(report.selected for report in self.reports)

    @property
    def first(self) -> bool | None:
        return None if self.rank is None else False if self.rank > 1 else None if self.tied else True

    @property
    def copy(self) -> bool | None:
        return self.same_as is not None and (_is_before(self.same_as, self.opening) or None)

    @property
    def unordered(self) -> bool:
        """Two feeds that carry one story tie, but there is no order to be known."""
        return self.first is None and not (self.same_as and self.same_as.number == self.opening.number)

    def uptake(self, zone: tzinfo) -> Uptake:
        report = self.opening
        # At noon, a day is the same one in nearly every zone.
        when = None if report.time is None else datetime.fromtimestamp(report.time + report.day_only * DAY / 2, zone)
        return Uptake(
            source=report.source,
            event=report.event,
            storyline=report.storyline,
            rank=self.rank,
            tied=self.tied,
            first=self.first,
            day=when and when.date(),
            time=None if report.day_only else when,
            lag=self.lag,
            stories=len(self.reports),
            story=report.id,
            headline=report.headline,
            same_as=self.same_as and self.same_as.source,
            copy=self.copy,
        )


class Order(NamedTuple):
    entries: list[Entry]
    """By rank."""
    independent: int
    """How many of the sources have a wording of their own."""


def order_of(reports: Sequence[Report], first_reports: Container[int] = ()) -> Order:
    """`reports` are oldest first, as `grouped` gives them. The order starts at the one among the `first_reports`.

    What came before that is a preview or a stray, or else an early report that was not recognised, and has no rank.
    """
    start = next((report.earliest for report in reports if report.number in first_reports), -inf)
    by_source = defaultdict(list)
    for report in sorted(reports, key=lambda report: report.latest < start):
        by_source[report.source].append(report)
    if len(by_source) < 2:
        return Order([Entry(own, lag=minutes_between(own[0], own[0])) for own in by_source.values()], len(by_source))
    same_as, independent = _same_wordings(reports)
    ranked = [report for report in reports if report.latest >= start]
    starts: dict[str, float] = {}
    for report in ranked:
        starts[report.source] = min(report.earliest, starts.get(report.source, inf))
    sorted_starts, ends = sorted(starts.values()), sorted(by_source[source][0].latest for source in starts)
    first = min(ranked, key=lambda report: report.earliest)
    entries = []
    for source, own in by_source.items():
        copies = sum(one.selected and one in same_as and _is_before(same_as[one], one) for one in own)
        if source not in starts:
            entries.append(Entry(own, None, False, None, same_as.get(own[0]), copies))
            continue
        earlier = bisect_left(ends, starts[source])
        later = len(ends) - bisect_right(sorted_starts, own[0].latest)
        lag = minutes_between(first, own[0]) if starts[source] == own[0].earliest else None
        entries.append(Entry(own, earlier + 1, earlier + later < len(ends) - 1, lag, same_as.get(own[0]), copies))
    return Order(sorted(entries, key=lambda entry: entry.rank or inf), independent)


def minutes_between(earlier: Report, later: Report) -> float | None:
    if earlier.time is None or later.time is None or earlier.day_only or later.day_only:
        return None
    return round((later.time - earlier.time) / 60, 1)


def _is_before(one: Report, other: Report) -> bool:
    return one.latest < other.earliest


def _same_wordings(reports: Sequence[Report]) -> tuple[dict[Report, Report], int]:
    """Each report that may repeat another source's, with that one. Also the number of independent sources."""
    by_event = defaultdict(list)
    for report in reports:
        by_event[report.event].append(report)
    same_as, independent = {}, set()
    for own in by_event.values():
        for report, at in zip(own, originals(own), strict=True):
            original = own[at]
            independent.add(original.source)
            if original.source != report.source:
                same_as[report] = original
                if not _is_before(original, report):
                    same_as.setdefault(original, report)
    return same_as, len(independent)
