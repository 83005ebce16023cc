"""Coverage's results: lists of records that convert to tidy frames, and that draw themselves."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import fields
from datetime import UTC, tzinfo
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from firststory.core.records import SHOWN_ROWS, Dicts, Records
from firststory.results.coverage import counts, plots
from firststory.results.coverage.order import order_of
from firststory.results.coverage.records import Absence, Edge, PeriodCount, Row, Share, SourceCoverage, Uptake
from firststory.results.coverage.reports import Report, grouped, with_several_sources
from firststory.results.figures import Target

if TYPE_CHECKING:
    from matplotlib.figure import Figure

R = TypeVar("R", bound=Row)
FirstReports = Callable[[list[int]], Container[int]]
"""Gives the numbers of some events' first reports."""


class Table(Records[R]):
    columns: ClassVar[tuple[str, ...]]
    """Those of its frames and CSV files, where each cell holds one value."""

    def to_pandas(self) -> Any:
        """An empty table has its columns too, so that the code that reads it needs no special case."""
        return super().to_pandas().reindex(columns=self.columns)

    def to_polars(self) -> Any:
        frame = super().to_polars()
        return frame if self else type(frame)(schema=self.columns)

    def _frame_row(self, record: R) -> Mapping[str, Any]:
        return {name: getattr(record, name) for name in self.columns}

    def _shown_rows(self) -> Dicts:
        return list(map(self._frame_row, self[:SHOWN_ROWS]))


def _columns(record: Any, *left_out: str) -> tuple[str, ...]:
    return tuple(field.name for field in fields(record) if field.name not in left_out)


class Uptakes(Table[Uptake]):
    """The source-by-event table: a row for each source in each event."""

    columns = _columns(Uptake)

    def plot(self, path: Target = None, *, events: int = 20, sources: int = 25) -> "Figure":
        """A grid of the most widely reported events and their sources, shaded by lag."""
        return plots.draw_uptakes(self, events, sources, path)


class Edges(Table[Edge]):
    """Who follows whom."""

    columns = _columns(Edge)

    def plot(self, path: Target = None, *, sources: int = 20) -> "Figure":
        """A grid of how often each source followed each other."""
        return plots.draw_edges(self, sources, path)


class Shares(Table[Share]):
    columns = _columns(Share)

    def plot(self, path: Target = None, *, sources: int = 25, topics: int = 17) -> "Figure":
        """A grid of the largest sources and their commonest subjects or countries."""
        return plots.draw_shares(self, sources, topics, path)


class Absences(Table[Absence]):
    columns = _columns(Absence)


class Spread(Table[Uptake]):
    """The sources of an event or a storyline, in the order in which they took it up."""

    columns = _columns(Uptake)

    def __init__(
        self, reports: list[Report], first_reports: Container[int], ignored_by: Iterable[Absence], zone: tzinfo = UTC
    ) -> None:
        super().__init__(entry.uptake(zone) for entry in order_of(reports, first_reports).entries)
        self.ignored_by = Absences(ignored_by)
        """The sources that usually cover such news, but not this."""

    def plot(self, path: Target = None, *, sources: int = 40) -> "Figure":
        """When each source took it up, with its headline."""
        return plots.draw_spread(self, self.ignored_by, sources, path)


class Attention(Table[PeriodCount]):
    """A row for each storyline, name, place or source in each period."""

    columns = _columns(PeriodCount)

    def __init__(self, rows: Iterable[PeriodCount], every: str) -> None:
        super().__init__(rows)
        self.every = every

    def plot(self, path: Target = None, *, shares: bool = False) -> "Figure":
        """A line for each, of its stories or of its `shares` of the period's news."""
        return plots.draw_attention(self, self.every, shares, path)


class Coverage(Table[SourceCoverage]):
    """A record for each source, those with the most events first."""

    columns = _columns(SourceCoverage, "subjects", "countries")

    def __init__(self, reports: list[Report], first_reports: FirstReports, zone: tzinfo = UTC) -> None:
        self._reports, self._zone = reports, zone
        events = grouped(reports, "event")
        firsts = first_reports(with_several_sources(events))
        self._orders = [order_of(own, firsts) for _, own in sorted(events.items())]
        super().__init__(counts.source_records(reports, self._orders))

    def by_event(self) -> Uptakes:
        """The source-by-event table: each source's first story on each event."""
        return Uptakes(entry.uptake(self._zone) for order in self._orders for entry in order.entries if entry.selected)

    def follows(self) -> Edges:
        """Who follows whom, as an edge list."""
        return Edges(counts.edges(self._orders))

    def subjects(self) -> Shares:
        """A row for each source and subject."""
        return self._shares(counts.subject_of)

    def countries(self) -> Shares:
        """A row for each source and country."""
        return self._shares(counts.countries_of)

    def plot(self, path: Target = None, *, sources: int = 30) -> "Figure":
        """What part each of the largest sources had in its events, and its lag."""
        return plots.draw_sources(self, sources, path)

    def _shares(self, topics: counts.Topics) -> Shares:
        own = counts.by_source(self._reports)
        return Shares(share for one in self for share in counts.shares(one.source, own[one.source], topics))
