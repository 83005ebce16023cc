"""Which stories of an event have the same wording, from the detector's copies and revisions."""

from collections.abc import Iterator, Sequence

from firststory.results.coverage.reports import Report


def originals(reports: Sequence[Report]) -> list[int]:
    """For each of an event's reports, which are oldest first, the position of the first with its wording."""
    first = list(range(len(reports)))

    def root(at: int) -> int:
        while first[at] != at:
            at = first[at]
        return at

    for one, other in _repeats(reports):
        earlier, later = sorted((root(one), root(other)))
        first[later] = earlier
    return [root(at) for at in range(len(reports))]


def _repeats(reports: Sequence[Report]) -> Iterator[tuple[int, int]]:
    """Also two copies of a story that is gone, and one story that came through two feeds."""
    seen: dict[int, int] = {}
    for at, report in enumerate(reports):
        for number in (report.number, report.repeats):
            if number is not None and seen.setdefault(number, at) != at:
                yield seen[number], at
