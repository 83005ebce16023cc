"""The result of an evaluation, and how it reads as text, in a notebook and as JSON."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Generic, NamedTuple

import numpy as np

from firststory.core.jinja import render
from firststory.core.records import Records
from firststory.evaluation.best_match import BestMatch, BestMatches
from firststory.evaluation.bootstrap import Bootstrap, Interval
from firststory.evaluation.gold import Gold
from firststory.evaluation.measures import Measure, Subject
from firststory.evaluation.trials import Curve

DIGITS = 4
FEW_EVENTS = 20


class Figure(NamedTuple):
    """One measure of a run. A value is NaN where the measure is undefined, as precision is when nothing is flagged."""

    measure: Measure[Any]
    value: float
    interval: Interval | None = None
    other: float | None = None
    """The value of the run that this one was compared against."""
    difference: Interval | None = None
    """The paired interval of `value - other`."""

    @property
    def verdict(self) -> str:
        """Better or worse, where the paired interval leaves out zero."""
        if self.difference is None or not self.difference.excludes_zero:
            return ""
        return "better" if (self.difference.high < 0) == self.measure.lower_is_better else "worse"

    def plain(self, value: float, rounded: bool) -> float | None:
        if math.isnan(value):
            return None
        return round(value, DIGITS + 2 * self._is_tiny) if rounded else value

    def cells(self) -> list[str]:
        cells = [self.measure.name, self._shown(self.value)]
        if self.other is not None and self.difference is not None:
            change = self._shown(self.value - self.other, "+")
            return [*cells, self._shown(self.other), change, self._range(self.difference, "+"), self.verdict]
        return cells if self.interval is None else [*cells, self._range(self.interval)]

    @property
    def _is_tiny(self) -> bool:
        # Four decimals would show most clusterings' false alarms as none. Yang gives them in per cent.
        return self.measure.name.endswith("false_alarm")

    def _shown(self, value: float, sign: str = "") -> str:
        if math.isnan(value):
            return "undefined"
        return f"{value:{sign}z.{3 if abs(value) < 0.1 else 2}%}" if self._is_tiny else f"{value:{sign}z.{DIGITS}f}"

    def _range(self, interval: Interval, sign: str = "") -> str:
        return "" if math.isnan(interval.low) else " to ".join(self._shown(end, sign) for end in interval)


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Mapping[str, float]):
    """A mapping from the names of counts and measures to their values, which are also attributes: `result.b3_f1`."""

    name: str
    gold: Gold
    counts: Mapping[str, int]
    notes: Sequence[str] = ()
    """What a reader should know before trusting the figures."""
    figures: Mapping[str, Figure] = field(default_factory=dict)
    bootstrap: Bootstrap | None = None
    against: "Evaluation | None" = None
    make_curve: Callable[[], Curve | None] | None = None
    best_matches: BestMatches | None = None

    @cached_property
    def curve(self) -> Curve | None:
        """The trade-off between misses and false alarms, if the run has scores."""
        return self.make_curve() if self.make_curve else None

    @cached_property
    def matches(self) -> Records[BestMatch]:
        """Each event with its best cluster, the largest first. Tracking and the on-line protocol have none."""
        return self.best_matches.records() if self.best_matches else Records()

    def __getitem__(self, name: str) -> float:
        return self.counts[name] if name in self.counts else self.figures[name].value

    def __getattr__(self, name: str) -> float:
        if name in vars(self).get("counts", ()) or name in vars(self).get("figures", ()):
            return self[name]
        raise AttributeError(f"this evaluation has no {name!r}. Its keys() are the measures that it has.")

    def __iter__(self) -> Iterator[str]:
        return iter([*self.counts, *self.figures])

    def __len__(self) -> int:
        return len(self.counts) + len(self.figures)

    def to_dict(self, rounded: bool = False) -> dict[str, Any]:
        """Plain values for JSON, with None for what is undefined."""
        record: dict[str, Any] = dict(self.counts)
        record.update((name, figure.plain(figure.value, rounded)) for name, figure in self.figures.items())
        for name, figure in self.figures.items():
            if figure.interval is not None:
                record.setdefault("intervals", {})[name] = [figure.plain(end, rounded) for end in figure.interval]
            if figure.other is not None and figure.difference is not None:
                record.setdefault("against", {})[name] = {
                    "value": figure.plain(figure.other, rounded),
                    "difference": figure.plain(figure.value - figure.other, rounded),
                    "interval": [figure.plain(end, rounded) for end in figure.difference],
                }
        return record

    @property
    def title(self) -> str:
        counts = ", ".join(f"{name} {count:,}" for name, count in self.counts.items())
        return f"{self.name}{f' against {self.against.name}' if self.against else ''}: {counts}"

    def table(self) -> tuple[list[str], list[tuple[str, list[list[str]]]]]:
        """The headings, and the rows of each group of measures."""
        headings = ["measure", "value"]
        if self.bootstrap:
            interval = f"{self.bootstrap.confidence * 100:g}% interval"
            headings += ["other", "change", interval, ""] if self.against else [interval]
        groups = groupby(self.figures.values(), lambda figure: figure.measure.group)
        return headings, [(group, [figure.cells() for figure in figures]) for group, figures in groups]

    def __repr__(self) -> str:
        headings, groups = self.table()
        every_row = [headings, *(row for _, rows in groups for row in rows)]
        widths = [max(map(len, column)) for column in zip(*every_row, strict=True)]

        def line(cells: list[str]) -> str:
            padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
            return ("  " + "  ".join(padded)).rstrip()

        body = (text for group, rows in groups for text in (group, *map(line, rows)))
        return "\n".join([self.title, line(headings), *body, *(f"Note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        headings, groups = self.table()
        return render("firststory.evaluation", "evaluation.html", result=self, headings=headings, groups=groups)


def short_names(results: Sequence[Evaluation]) -> list[str]:
    """Without the folders of their files, if that leaves them distinct."""
    names = [Path(result.name).name for result in results]
    return names if len(set(names)) == len(names) else [result.name for result in results]


@dataclass(frozen=True)
class Entry(Generic[Subject]):
    """A run that is ready to be measured."""

    subject: Subject
    events: int
    """How many events or topics there are to resample."""
    unmeasured: Evaluation
    """The result, without its figures."""


def measured(
    entry: Entry[Subject],
    measures: Sequence[Measure[Subject]],
    intervals: bool | Bootstrap = False,
    against: Entry[Subject] | None = None,
) -> Evaluation:
    """Score a run, with intervals if they are wanted or if there is another run to compare it with."""
    once = np.ones(entry.events)
    figures = [Figure(measure, float(measure.score(entry.subject, once))) for measure in measures]
    result = entry.unmeasured
    if intervals or against:
        bootstrap = intervals if isinstance(intervals, Bootstrap) else Bootstrap()
        draws = bootstrap.draws(measures, entry.subject, entry.events)
        figures = [f._replace(interval=bootstrap.interval(row)) for f, row in zip(figures, draws, strict=True)]
        notes = list(result.notes)
        if entry.events < FEW_EVENTS:
            notes.append(f"The intervals are too narrow to trust: the events to resample number only {entry.events}.")
        other = None if against is None else measured(against, measures)
        if against is not None and other is not None:
            differences = draws - bootstrap.draws(measures, against.subject, entry.events)
            figures = [
                figure._replace(other=other[figure.measure.name], difference=bootstrap.interval(row))
                for figure, row in zip(figures, differences, strict=True)
            ]
            notes += other.notes
        result = replace(result, bootstrap=bootstrap, against=other, notes=notes)
    return replace(result, figures={figure.measure.name: figure for figure in figures})
