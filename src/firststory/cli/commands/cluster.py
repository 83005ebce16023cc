from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from firststory.cli import options
from firststory.cli.first_run import precompiling
from firststory.cli.options import Inputs, with_option_groups
from firststory.cli.output import inert, is_terminal, show_table, show_text, stacked
from firststory.core.errors import OptionError
from firststory.core.wording import period

if TYPE_CHECKING:
    from firststory.results.tree import Cluster, Tree

app = typer.Typer()

COLUMNS = ("id", "event", "storyline")
_BARS, _MOST_BARS, _NARROW = " ▁▂▃▄▅▆▇█", 16, 76


@dataclass
class MethodOptions:
    shard_size: Annotated[
        int | None, Option(metavar="N", help="default: stories read together. 100,000 unless told.")
    ] = None
    clusters: Annotated[int | None, Option(metavar="K", help="gac: make K top-level clusters, as storylines.")] = None
    bucket_size: Annotated[int | None, Option(metavar="N", help="gac: clusters a bucket. 400 unless told.")] = None
    reduction: Annotated[
        float | None, Option(metavar="X", help="gac: the share of a bucket left by a pass. 0.5 unless told.")
    ] = None
    recluster_every: Annotated[
        int | None, Option(metavar="N", help="gac: passes between re-clusterings, or 0 for none. 5 unless told.")
    ] = None
    window: Annotated[int | None, Option(metavar="N", help="incr: stories to look back. 2000 unless told.")] = None
    threshold: Annotated[
        float | None, Option(metavar="X", help="gac, incr: the least cosine that joins. 0.2 and 0.23 unless told.")
    ] = None
    terms: Annotated[
        int | None, Option(metavar="K", help="gac, incr: terms kept in a vector. 100 and 125 unless told.")
    ] = None
    weighting: Annotated[str | None, Option(metavar="SMART", help="gac, incr: term weights. ltc unless told.")] = None
    background: Annotated[
        bool | None, Option(help="gac, incr: add the shipped word counts to IDF. On unless told.")
    ] = None
    stop_words: Annotated[bool | None, Option(help="gac, incr: drop function words. On unless told.")] = None
    stemming: Annotated[bool | None, Option(help="gac, incr: stem words. On unless told.")] = None


@app.command()
@with_option_groups
def cluster(
    inputs: Inputs,
    method_options: MethodOptions,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write a .html page, or records as .jsonl, .json, .csv or .tsv."),
    ] = None,
    tree: Annotated[Path | None, Option(metavar="FILE", help="Write the whole tree, with summaries, as JSON.")] = None,
    level: Annotated[
        str | None,
        Option(metavar="NAME", help="Show storylines, events, sub-events, or the tree cut into a number of clusters."),
    ] = None,
    find: Annotated[str | None, Option(metavar="WORDS", help="Show the clusters that match these words.")] = None,
    filler: Annotated[bool, Option("--filler", help="Let the table and the page show filler too.")] = False,
    method: Annotated[str, Option(metavar="NAME", help="default, gac or incr.")] = "default",
    encoder: options.Encoder = None,
    model: options.Model = None,
    granularity: options.Granularity = None,
    places: options.Places = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find out what happened in an archive: group its stories with hindsight."""
    options.refuse_overwriting(tree, inputs.files)
    batches = inputs.batches(output)
    from rich.console import Console

    from firststory.clustering.archive import Archive
    from firststory.files.output import atomic_write, open_records
    from firststory.results.clustering import method_of, tree_of
    from firststory.results.report import page
    from firststory.results.tree_file import json_pieces

    chosen = {"encoder": encoder, "model": model, "granularity": granularity, "places": places, **vars(method_options)}
    remote = None if scheduler is None else inputs.on_workers(scheduler)
    cut = None if level is None else _parse_level(level)
    # A level or a search asks for the table, even in a pipe.
    shown = cut is not None or find is not None or (is_terminal() and str(output) != "-")
    if output and tree and output.resolve() == tree.resolve():
        raise OptionError(f"--output and --tree both name {tree}. Give each a file of its own.")
    with ExitStack() as run, ExitStack() as stack:  # the run can be resumed until its files are in place
        # Files are opened first, so that a wrong path costs no waiting.
        is_page = output is not None and output.suffix.lower() in (".html", ".htm")
        html = stack.enter_context(atomic_write(output)) if output and is_page else None
        write = stack.enter_context(open_records(output, COLUMNS)) if not is_page and (output or not shown) else None
        branches = stack.enter_context(atomic_write(tree)) if tree else None
        with precompiling(method), ExitStack() as waiting:
            if (console := Console(stderr=True)).is_terminal:
                waiting.enter_context(console.status("Clustering"))
            configured = method_of(method, chosen)
            archive = Archive(chain.from_iterable(batches), from_files=True) if remote is None else remote
            result = run.enter_context(tree_of(archive, configured))
            if html:
                html.write(page(result.root, method, filler).encode(errors="replace"))
            if branches:
                branches.writelines(map(str.encode, json_pieces(result)))
        if write:
            write(dict(zip(COLUMNS, record, strict=True)) for record in result.records())
    if shown:
        _show(result, cut, find, filler)


def _parse_level(level: str) -> str | int:
    from firststory.clustering.method import EVENT, STORYLINE, SUB_EVENT

    name = level.lower().removesuffix("s")
    if name in (STORYLINE, EVENT, SUB_EVENT):
        return name
    if level.isdecimal() and int(level) > 0:
        return int(level)
    raise OptionError(f"--level {level}: give storyline, event, sub-event or a number of clusters.")


def _show(tree: "Tree", level: str | int | None, query: str | None, filler: bool) -> None:
    from rich.console import Console

    from firststory.clustering.method import EVENT, STORYLINE
    from firststory.results.report import TABLE_ROWS, top_level

    if query is not None:
        clusters: list[Cluster] = tree.root.find(query, level or EVENT, TABLE_ROWS)
    elif isinstance(level, int):
        clusters = tree.root.cut(level)
    else:
        clusters = tree.leading(tree.root.parts(level or top_level(tree.root)), TABLE_ROWS, filler)
    show_text(
        f"Stories: [bold]{tree.root.size:,}[/]   Events: [bold]{tree.count(EVENT):,}[/]   "
        f"Storylines: [bold]{tree.count(STORYLINE):,}[/]\n"
    )
    if not clusters and query is not None:
        show_text(inert(f'Nothing matches "{query}".'))
    if not clusters and query is None and tree.root.size:
        show_text("All of it is filler, which --filler shows.")
    if not clusters:
        return
    axis = tree.time_axis(_MOST_BARS) if Console().width >= _NARROW else None
    rows = []
    for one in clusters:
        summary = one.summary
        facts = filter(None, (period(summary.first, summary.last), summary.place, ", ".join(summary.people)))
        lines = inert(summary.headline, "bold"), inert(", ".join(summary.keywords)), inert(" · ".join(facts), "dim")
        bars = [inert(_sparkline(summary.counts(*axis)), "cyan")] if axis else []
        rows.append((inert(one.id, "dim"), f"{one.size:,}", stacked(*lines), *bars))
    columns = [f"{clusters[0].level.capitalize()}>", "Size>", "What happened*", *(["When"] if axis else [])]
    show_table(columns, rows, spaced=True)


def _sparkline(counts: list[int]) -> str:
    return "".join(_BARS[-(-count * 8 // max(counts))] if count else "·" for count in counts)
