"""Cluster stories, towards a file, a pipe or a person."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rich.console import Console, Group
from rich.table import Table

from firststory.cli.output import inert, is_terminal
from firststory.clustering.archive import Archive
from firststory.clustering.method import EVENT, STORYLINE, SUB_EVENT
from firststory.core.errors import OptionError
from firststory.core.story import Story
from firststory.core.wording import period
from firststory.files import read
from firststory.files.output import atomic_write, open_records
from firststory.results.clustering import Clustering, clustering_of
from firststory.results.report import TABLE_ROWS, top_level
from firststory.results.tree import Cluster

COLUMNS = ("id", "event", "storyline")
_BARS, _MOST_BARS, _NARROW = " ▁▂▃▄▅▆▇█", 16, 76


def run_clustering(
    stories: Iterable[Story],
    method: str,
    options: Mapping[str, Any],
    archive: Archive | None,
    output: Path | None,
    tree: Path | None,
    level: str | None,
    query: str | None,
) -> None:
    """A level or a query asks for the table, even in a pipe."""
    cut = None if level is None else _parse_level(level)
    shown = cut is not None or query is not None or (is_terminal() and str(output) != "-")
    if output and tree and output.resolve() == tree.resolve():
        raise OptionError(f"--output and --tree both name {tree}. Give each a file of its own.")
    with ExitStack() as stack:
        # Files are opened first, so that a wrong path costs no waiting.
        is_page = output is not None and output.suffix.lower() in (".html", ".htm")
        page = stack.enter_context(atomic_write(output)) if output and is_page else None
        write = stack.enter_context(open_records(output, COLUMNS)) if not is_page and (output or not shown) else None
        branches = stack.enter_context(atomic_write(tree)) if tree else None
        with ExitStack() as waiting:
            if (console := Console(stderr=True)).is_terminal:
                waiting.enter_context(console.status("Clustering"))
            result = clustering_of(read(stories), method, options, archive)
            if page:
                page.write(result.to_html().encode(errors="replace"))
            if branches:
                branches.write(result.to_json().encode())
        if write:
            write(result.to_dicts())
    if shown:
        _show(result, cut, query)


def _parse_level(level: str) -> str | int:
    name = level.lower().removesuffix("s")
    if name in (STORYLINE, EVENT, SUB_EVENT):
        return name
    if level.isdecimal() and int(level) > 0:
        return int(level)
    raise OptionError(f"--level {level}: give storyline, event, sub-event or a number of clusters.")


def _show(result: Clustering, level: str | int | None, query: str | None) -> None:
    if query is not None:
        clusters: list[Cluster] = result.find(query, level or EVENT, TABLE_ROWS)
    else:
        clusters = result.cut(level or top_level(result.root))[: level if isinstance(level, int) else TABLE_ROWS]
    console = Console(highlight=False)
    console.print(
        f"Stories: [bold]{len(result):,}[/]   Events: [bold]{len({one.event for one in result}):,}[/]   "
        f"Storylines: [bold]{len({one.storyline for one in result}):,}[/]\n"
    )
    if not clusters and query is not None:
        console.print(inert(f'Nothing matches "{query}".'))
    if not clusters:
        return
    axis = result.root.tree.time_axis(_MOST_BARS) if console.width >= _NARROW else None
    table = Table(box=None, pad_edge=False, header_style="bold", padding=(0, 1, 1, 1), collapse_padding=False)
    table.add_column(clusters[0].level.capitalize(), justify="right", style="dim", no_wrap=True)
    table.add_column("Size", justify="right", no_wrap=True)
    table.add_column("What happened")
    if axis:
        table.add_column("When", style="cyan", no_wrap=True)
    for one in clusters:
        summary = one.summary
        facts = filter(None, (period(summary.first, summary.last), summary.place, ", ".join(summary.people)))
        lines = inert(summary.headline, "bold"), inert(", ".join(summary.keywords)), inert(" · ".join(facts), "dim")
        bars = [_sparkline(summary.counts(*axis))] if axis else []
        table.add_row(str(one.id), f"{one.size:,}", Group(*filter(None, lines)), *bars)
    console.print(table)


def _sparkline(counts: list[int]) -> str:
    return "".join(_BARS[-(-count * 8 // max(counts))] if count else "·" for count in counts)
