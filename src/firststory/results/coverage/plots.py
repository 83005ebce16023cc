"""A plot for each of coverage's tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from math import nan
from typing import TYPE_CHECKING, Any, TypeVar

from firststory.core.errors import InputError, OptionError, import_extra
from firststory.core.story import Story
from firststory.core.wording import counted, one_line, shortened
from firststory.results.coverage import wording
from firststory.results.coverage.records import Absence, Edge, PeriodCount, Share, SourceCoverage, Uptake
from firststory.results.coverage.reports import DAY
from firststory.results.figures import BLUE, GREY, INK, Target, mark_dates, new_figure, saved, text_style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RED, AMBER, PALE = "#d1495b", "#e0a93b", "#d5d9de"
LINES = (BLUE, RED, "#e08e0b", "#3a9a5b", "#8e5ea2", "#a0623a", "#d46aa8", GREY)
MOST_ROWS = 100
ROW_INCHES = 0.27
K = TypeVar("K")


def draw_sources(records: Sequence[SourceCoverage], most: int, path: Target) -> "Figure":
    shown = _leading([one for one in records if one.events], most)
    figure, rows = new_figure(path, 11, 1.5 + ROW_INCHES * len(shown)), range(len(shown))
    events, firsts, lags = figure.subplots(1, 3, sharey=True, width_ratios=(2, 1, 1))
    parts = list(map(wording.parts_of, shown))
    for at, (label, colour) in enumerate(zip(wording.PARTS.values(), (BLUE, RED, AMBER, PALE), strict=True)):
        if any(widths := [own[at] for own in parts]):
            events.barh(rows, widths, 0.7, [sum(own[:at]) for own in parts], color=colour, label=label)
    events.xaxis.get_major_locator().set_params(integer=True)
    bars = firsts.barh(rows, [one.firsts / max(one.shared, 1) for one in shown], 0.7, color=RED)
    firsts.bar_label(bars, [f"{one.firsts} of {one.shared}" for one in shown], padding=3, size=8, color=GREY)
    bars = lags.barh(rows, [one.lag or 0 for one in shown], 0.7, color=GREY)
    lags.bar_label(bars, [wording.duration(one.lag) or "unknown" for one in shown], padding=3, size=8, color=GREY)
    for axes, title in ((events, "Events"), (firsts, "First, of its shared events"), (lags, "Median lag")):
        _plain(axes, title)
        if axes is not events:
            axes.set(xticks=[], xlim=(0, 1.35 * axes.get_xlim()[1]))
    _name_rows(events, [one.source for one in shown])
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return saved(figure, path)


def draw_uptakes(uptakes: Sequence[Uptake], most_events: int, most_sources: int, path: Target) -> "Figure":
    events = _commonest(Counter(one.event for one in uptakes), most_events)
    shown = [one for one in uptakes if one.event in events]
    counts, winners = Counter(one.source for one in shown), {one.source for one in shown if one.first}
    sources = _leading(sorted(counts, key=lambda source: (source not in winners, -counts[source])), most_sources)
    labels = [f"{shortened(_title([one for one in shown if one.event == event]), 56)}  #{event}" for event in events]
    hours = {(one.event, one.source): one.lag / 60 for one in shown if one.lag is not None}
    title = "★ first   ? order unknown   • later, by an unknown time"
    figure, axes, image = _grid(path, events, sources, hours, labels, title, cmap=_blues(1, 0.15), vmin=0, vmax=24)
    for one in shown:
        mark = "★" if one.first else "?" if one.first is None else "•" if one.lag is None else ""
        if mark and one.source in sources:
            colour = INK if one.lag is None else "white"
            axes.text(sources.index(one.source), events.index(one.event), mark, ha="center", va="center", c=colour)
    if hours:
        figure.colorbar(image, label="Hours behind the first report", extend="max", shrink=0.7).outline.set_visible(
            False
        )
    return saved(figure, path)


def draw_edges(edges: Sequence[Edge], most: int, path: Target) -> "Figure":
    weights = Counter[str]()
    for edge in edges:
        weights.update({edge.source: edge.weight, edge.target: edge.weight})
    sources, cells = _commonest(weights, most), {(edge.source, edge.target): edge.weight for edge in edges}
    title = "Events in which the row's source followed the column's"
    return _numbered_grid(path, sources, sources, cells, title)


def draw_shares(shares: Sequence[Share], most_sources: int, most_topics: int, path: Target) -> "Figure":
    sources, stories = _leading(list(dict.fromkeys(one.source for one in shares)), most_sources), Counter[str]()
    for one in shares:
        stories[one.topic] += one.stories
    cells = {(one.source, one.topic): round(100 * one.share) for one in shares}
    return _numbered_grid(path, sources, _commonest(stories, most_topics), cells, "Per cent of each source's stories")


def draw_spread(uptakes: Sequence[Uptake], absences: Sequence[Absence], most: int, path: Target) -> "Figure":
    ranked = [one for one in uptakes if one.rank]
    shown = _leading(ranked, most)
    figure = new_figure(path, 12, 1.4 + ROW_INCHES * len(shown))
    axes = figure.subplots()
    rows = {one.source: row for row, one in enumerate(shown)}
    by_lag = all(one.lag is not None for one in shown)
    places = [(one.lag or 0) / 60 if by_lag else one.rank or 0 for one in shown]
    for row, one in enumerate(shown):
        colour = RED if one.first else AMBER if one.first is None else BLUE
        axes.plot(places[row], row, "o", color=colour, mfc="white" if one.copy else colour, zorder=3, clip_on=False)
        if one.same_as in rows:
            ends = [places[rows[one.same_as]], places[row]], [rows[one.same_as], row]
            axes.plot(*ends, color=GREY, lw=0.8, drawstyle="steps-pre")  # a straight line would cross other sources
    if by_lag:
        axes.set_xscale("symlog", linthresh=1)
        ticks = [hours for hours in (0, 1, 3, 6, 12, 24, 72, 168, 720, 8760) if hours <= max(*places, 1)]
        axes.set_xticks(ticks, [f"{hours} h" if hours < 48 else f"{hours // 24} d" for hours in ticks])
        axes.set(xlim=(-0.1, 1.15 * max(*places, 1)))
        axes.minorticks_off()
    else:
        axes.set_xticks(sorted(set(places))[:: len(set(places)) // 10 + 1])
    _name_rows(axes, [f"{one.source}  ({wording.standing(one)})" for one in shown])
    headlines = axes.secondary_yaxis("right")
    headlines.set_yticks(range(len(shown)), [shortened(one_line(one.headline), 80) for one in shown], **text_style())
    headlines.tick_params(length=0)
    headlines.spines[:].set_visible(False)
    axes.grid(alpha=0.25)
    note = "Time behind the first report." if by_lag else "Rank, since not all have a time of day."
    _plain(axes, note + " A ring is a copy." * any(one.copy for one in shown))
    notes = [f"And {counted(len(ranked) - len(shown), 'later source')}."] * (len(ranked) > len(shown))
    if before := len(uptakes) - len(ranked):
        notes.append(f"{counted(before, 'source')} had only stories from before the first report.")
    if absences:
        notes.append(shortened("Usually cover such news, but not this: " + ", ".join(x.source for x in absences), 150))
    figure.supxlabel(one_line(" ".join(notes)), **text_style())
    return saved(figure, path)


def draw_attention(counts: Sequence[PeriodCount], every: str, shares: bool, path: Target) -> "Figure":
    [earliest], series = _leading(counts, 1), defaultdict(list)
    for one in counts:
        series[one.kind, one.key].append(one)
    figure = new_figure(path, 11, 4.2 + 0.11 * len(series))
    axes, lines = figure.subplots(), []
    styles = cycle([{"color": colour, "linestyle": dashes} for dashes in ("-", "--", ":") for colour in LINES])
    for own in series.values():
        # matplotlib puts its ticks on UTC's days, so each period is drawn at its wall-clock time.
        days = [(one.period.timestamp() + _offset(one)) / DAY for one in own]
        values = [(nan if one.share is None else 100 * one.share) if shares else one.stories for one in own]
        lines += axes.plot(days, values, marker="o" if len(own) < 40 else "", markersize=4, **next(styles))
    mark_dates(axes, 11, earliest.period.tzname() or "")
    axes.set_ylim(bottom=0)
    axes.yaxis.get_major_locator().set_params(integer=True)
    axes.grid(alpha=0.25)
    _plain(axes, f"Per cent of each {every}'s stories" if shares else f"Stories per {every}")
    labels = [shortened(one_line(own[0].label), 70) for own in series.values()]
    for text in figure.legend(lines, labels, loc="outside lower center", ncols=2, frameon=False).get_texts():
        text.set(**text_style())
    return saved(figure, path)


def _title(uptakes: Sequence[Uptake]) -> str:
    """The most telling of their headlines. The earliest is often not."""
    from firststory.summaries.choice import choose  # these load NumPy, which the tables can do without
    from firststory.summaries.sample import Sample, to_read

    read = to_read([Story(title=one.headline, time=one.time, source=one.source) for one in uptakes])
    return read[choose(Sample.of(read, ["report"] * len(read), len(uptakes))).title].headline


def _offset(one: PeriodCount) -> float:
    return offset.total_seconds() if (offset := one.period.utcoffset()) else 0


def _leading(items: Sequence[K], most: int) -> list[K]:
    if not 1 <= most <= MOST_ROWS:
        raise OptionError(f"cannot draw {most:,} rows or columns. Give a number from 1 to {MOST_ROWS}.")
    if not items:
        raise InputError("the table is empty, so there is nothing to draw.")
    return list(items[:most])


def _commonest(counts: Counter[K], most: int) -> list[K]:
    return _leading([key for key, _ in counts.most_common()], most)


def _plain(axes: Any, title: str) -> None:
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=9)
    axes.set_title(title, loc="left", size=9, color=GREY)


def _name_rows(axes: Any, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), [shortened(one_line(label), 70) for label in labels], **text_style())
    axes.set_ylim(len(labels) - 0.5, -0.5)


def _blues(start: float, end: float) -> Any:
    matplotlib = import_extra("matplotlib", "plots")
    shades = matplotlib.colormaps["Blues"]([start + (end - start) * step / 63 for step in range(64)])
    return matplotlib.colors.ListedColormap(shades)


def _grid(
    path: Target,
    rows: Sequence[K],
    columns: Sequence[str],
    cells: Mapping[tuple[K, str], float],
    labels: Iterable[str],
    title: str,
    **shading: object,
) -> tuple[Any, Any, Any]:
    """The figure, its axes and the shaded cells. A cell without a value stays white."""
    names = list(labels)
    width = 2.5 + 0.07 * min(max(map(len, names)), 70) + 0.33 * max(len(columns), 8)
    figure = new_figure(path, width, 2.2 + ROW_INCHES * len(rows))
    axes = figure.subplots()
    values = [[cells.get((row, column), nan) for column in columns] for row in rows]
    edges = ([at - 0.5 for at in range(len(side) + 1)] for side in (columns, rows))
    image = axes.pcolormesh(*edges, values, edgecolors="white", lw=1, **shading)
    slanted = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", **text_style()}
    axes.set_xticks(range(len(columns)), [shortened(one_line(column), 28) for column in columns], **slanted)
    _name_rows(axes, names)
    _plain(axes, title)
    return figure, axes, image


def _numbered_grid(
    path: Target, rows: Sequence[str], columns: Sequence[str], cells: Mapping[tuple[str, str], int], title: str
) -> "Figure":
    shown = {(y, x): cells.get((row, column), 0) for y, row in enumerate(rows) for x, column in enumerate(columns)}
    most = max(*shown.values(), 1)
    figure, axes, _ = _grid(path, rows, columns, cells, rows, title, cmap=_blues(0.03, 0.95), vmin=0, vmax=most)
    for (y, x), value in shown.items():
        if value:
            axes.text(x, y, value, ha="center", va="center", size=7.5, color="white" if value > 0.55 * most else INK)
    return saved(figure, path)
