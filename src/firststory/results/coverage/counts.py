"""What each source did over all events, and whom it followed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import median

from firststory.analysis.categories.taxonomy import UNKNOWN
from firststory.results.coverage.order import Entry, Order, minutes_between
from firststory.results.coverage.records import Edge, Share, SourceCoverage
from firststory.results.coverage.reports import Report

Topics = Callable[[Report], Iterable[str]]


def subject_of(report: Report) -> list[str]:
    return [] if report.subject == UNKNOWN else [report.subject]


def countries_of(report: Report) -> tuple[str, ...]:
    return report.countries


def by_source(reports: Iterable[Report]) -> dict[str, list[Report]]:
    """The selected reports of each source, with filler."""
    found = defaultdict(list)
    for report in reports:
        if report.selected and report.source:
            found[report.source].append(report)
    return found


def source_records(reports: Iterable[Report], orders: Iterable[Order]) -> list[SourceCoverage]:
    """Those with the most events first."""
    shared, unshared = defaultdict[str, list[Entry]](list), defaultdict[str, list[Entry]](list)
    for order in orders:
        for entry in order.entries:
            if entry.selected:
                (shared if order.independent > 1 else unshared)[entry.source].append(entry)
    records = [_record(source, own, shared[source], unshared[source]) for source, own in by_source(reports).items()]
    return sorted(records, key=lambda one: (-one.events, one.source))


def _record(source: str, reports: Sequence[Report], shared: list[Entry], unshared: list[Entry]) -> SourceCoverage:
    stories = sum(report.counts for report in reports)
    return SourceCoverage(
        source=source,
        stories=stories,
        events=len(shared) + len(unshared),
        shared=len(shared),
        firsts=sum(entry.first is True for entry in shared),
        lag=_median(entry.lag for entry in shared),
        unordered=sum(entry.unordered for entry in shared),
        exclusives=sum(entry.first is True for entry in unshared),
        copies=sum(entry.copies for entry in (*shared, *unshared)),
        filler=len(reports) - stories,
        subjects={one.topic: one.share for one in shares(source, reports, subject_of)},
        countries={one.topic: one.share for one in shares(source, reports, countries_of)},
    )


def shares(source: str, reports: Iterable[Report], topics: Topics) -> list[Share]:
    """Largest first."""
    news = [report for report in reports if report.counts]
    counts = sorted(Counter(topic for one in news for topic in topics(one)).items(), key=lambda x: (-x[1], x[0]))
    return [Share(source, topic, count, round(count / len(news), 4)) for topic, count in counts]


def edges(orders: Iterable[Order]) -> list[Edge]:
    """Heaviest first. In each event a source follows one other at most: the one that it copied, or else the first."""
    followed = defaultdict(list)
    for order in orders:
        leader = order.entries[0]
        for entry in order.entries:
            ahead = entry.same_as if entry.copy else leader.opening if leader.first and entry.rank else None
            if ahead and ahead.source != entry.source and entry.selected:
                followed[entry.source, ahead.source].append((minutes_between(ahead, entry.opening), bool(entry.copy)))
    found = (
        Edge(source, target, len(times), _median(lag for lag, _ in times), sum(copy for _, copy in times))
        for (source, target), times in followed.items()
    )
    return sorted(found, key=lambda edge: (-edge.weight, edge.source, edge.target))


def _median(lags: Iterable[float | None]) -> float | None:
    known = [lag for lag in lags if lag is not None]
    return round(median(known), 1) if known else None
