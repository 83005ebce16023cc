"""`firststory coverage` and `attention`, on files or on the store."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import firststory
from firststory.cli import options
from firststory.cli.options import Inputs, Reading, with_option_groups
from firststory.cli.output import record_writer, say, show_table, when, with_note
from firststory.cli.store import Db, open_store, with_filters
from firststory.core.errors import OptionError
from firststory.core.wording import counted, joined, shortened

if TYPE_CHECKING:
    from firststory.results.coverage.tables import Attention, Coverage, Spread, Table

app = typer.Typer()

TABLES = {"sources": None, "events": "by_event", "follows": "follows", "subjects": "subjects", "countries": "countries"}
SHOWN_ROWS = 100
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw it too, in a .png, .svg or .pdf file.")]


@dataclass(kw_only=True)
class Files(Reading):
    """Files to use in place of the store, and how to group their stories."""

    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE...]", help="Stories, grouped as `cluster` does. Without any, the store is read."),
    ] = None
    encoder: options.Encoder = None
    model: options.Model = None
    granularity: options.Granularity = None


@app.command()
@with_option_groups
@with_filters()
def coverage(
    inputs: Files,
    db: Db = None,
    table: Annotated[
        str, Option(metavar="NAME", help="sources, events (source by event), follows (edges), subjects or countries.")
    ] = "sources",
    event: Annotated[int | None, Option(metavar="ID", help="Show how one event spread.")] = None,
    storyline: Annotated[int | None, Option(metavar="ID", help="Show how one storyline spread.")] = None,
    ignored: Annotated[
        bool, Option("--ignored", help="List the sources that ignored that event or storyline.")
    ] = False,
    feeds: Annotated[bool, Option("--feeds", help="Compare the store's feeds in place of publishers.")] = False,
    output: options.Output = None,
    plot: Plot = None,
    **filters: Any,
) -> None:
    """Show who reported events first, who followed, and who ignored them."""
    if table not in TABLES:
        raise OptionError(f'there is no table "{table}". Choose one of: {", ".join(TABLES)}.')
    is_spread = event is not None or storyline is not None
    if is_spread and (table != "sources" or feeds or any(filters.values())):
        raise OptionError(
            "--event and --storyline show all of its sources. Leave out --table, --feeds and the filters."
        )
    if ignored and (plot or not is_spread):
        raise OptionError("--ignored needs --event or --storyline. The plot of those names the same sources.")
    if feeds and inputs.files:
        raise OptionError("--feeds compares the store's feeds. Leave out the files.")
    with _opened(inputs, db, filters, output, plot) as (news, given):
        if is_spread:
            spread = news.spread(event, storyline=storyline)
            if not _wrote(spread.ignored_by if ignored else spread, output, plot):
                _show_rows(spread.ignored_by) if ignored else _show_spread(spread)
            return
        found = news.coverage(**given, **{"by": "feed"} if feeds else {})
        chosen = getattr(found, method)() if (method := TABLES[table]) else found
        if not _wrote(chosen, output, plot):
            _show_sources(found) if chosen is found else _show_rows(chosen)
    if any(one.unordered for one in found):
        say(
            "In `unordered` events the order is unknown: times tie, are only days or are missing, "
            "or the source has only stories from before the first report."
        )


@app.command()
@with_option_groups
@with_filters("name", "place", "source")
def attention(
    inputs: Files,
    db: Db = None,
    storylines: Annotated[list[int] | None, Option("--storyline", metavar="ID", help="A storyline.")] = None,
    names: Annotated[list[str] | None, Option("--name", metavar="NAME", help="A person or an organisation.")] = None,
    places: Annotated[list[str] | None, Option("--place", metavar="NAME", help="A country or another place.")] = None,
    sources: Annotated[list[str] | None, Option("--source", metavar="NAME", help="A publisher.")] = None,
    every: Annotated[str | None, Option(metavar="STEP", help="hour, day, week or month.")] = None,
    shares: Annotated[bool, Option("--shares", help="Show and draw shares of the period's news.")] = False,
    output: options.Output = None,
    plot: Plot = None,
    **filters: Any,
) -> None:
    """Count the stories on storylines, names, places or sources over time. Repeat those options to compare several."""
    with _opened(inputs, db, filters, output, plot) as (news, given):
        found = news.attention(storylines=storylines, names=names, places=places, sources=sources, every=every, **given)
        if not _wrote(found, output, plot, shares=shares):
            _show_attention(found, shares)


@contextmanager
def _opened(
    inputs: Files, db: Path | None, filters: dict[str, Any], output: Path | None, plot: Path | None
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The result of `cluster` or the monitor, which answer the same calls, and the filters to pass to it."""
    from firststory.results.figures import check_target

    if plot:
        check_target(plot)
    given = {name: value for name, value in filters.items() if value}
    grouping: dict[str, Any] = {"encoder": inputs.encoder, "model": inputs.model, "granularity": inputs.granularity}
    if not inputs.files:
        if inputs != Files(files=inputs.files):
            raise OptionError(
                "the options for reading and grouping stories need files. The store has its own settings."
            )
        with open_store(db) as monitor:
            monitor.refuse_overwriting(output)
            yield monitor, given
    elif db is not None and db != Path(os.environ.get("FIRSTSTORY_DB", "")):
        raise OptionError("give files or --db, not both.")
    elif given:
        raise OptionError(f"--{next(iter(given))} filters the store. Ingest the files first, and give --db.")
    else:
        reading = {name: value for name, value in vars(inputs).items() if name not in grouping}
        yield firststory.cluster(chain.from_iterable(Inputs(**reading).batches(output)), **grouping), {}


def _wrote(table: Any, output: Path | None, plot: Path | None, **drawing: bool) -> bool:
    """False if the records are for a terminal."""
    if plot:
        table.plot(plot, **drawing)
    with record_writer(output, table.columns) as write:
        if write:
            write(record.to_dict() for record in table)
    return write is not None


def _show_sources(found: "Coverage") -> None:
    from firststory.results.coverage.wording import duration

    counts = ["stories", "events", "shared", "firsts", *["unordered"] * any(one.unordered for one in found)]
    counts += ["exclusives", "copies"]
    rows = ((one.source, *(f"{getattr(one, name):,}" for name in counts), duration(one.lag)) for one in found)
    show_table(["Source*", *(f"{name.capitalize()}>" for name in counts), "Lag>"], rows, "No stories match.")


def _show_spread(spread: "Spread") -> None:
    from firststory.results.coverage.wording import habit, origin, standing

    rows = (
        (
            f"{one.rank or ''}{'=' * one.tied}",
            with_note(when(one.time) or one.day or "undated", standing(one)),
            with_note(one.headline, joined(one.source, origin(one), counted(one.stories, "story"))),
        )
        for one in spread
    )
    show_table(["Rank>", "Time", "Headline*"], rows, "It has only filler, or no story that names its source.")
    if spread.ignored_by:
        print()
        show_table(["Ignored by", "Usually*"], ((one.source, habit(one)) for one in spread.ignored_by))


def _show_attention(found: "Attention", shares: bool) -> None:
    labels = {(one.kind, one.key): shortened(one.label, 50) for one in found}
    rows: dict[object, list[str]] = {}
    for one in found:
        start = when(one.period) if found.every == "hour" else str(one.period.date())
        cell = ("" if one.share is None else f"{one.share:.1%}") if shares else f"{one.stories:,}"
        rows.setdefault(one.period.timestamp(), [start, f"{one.total:,}"]).append(cell)
    columns = [found.every.capitalize(), "All>", *(f"{label}*" for label in labels.values())]
    show_table(columns, rows.values(), "No stories match.")


def _show_rows(table: "Table[Any]") -> None:
    columns = [name for name in table.columns if name not in ("storyline", "day", "tied", "story", "stories", "copy")]
    rows = (["" if (cell := getattr(one, name)) is None else cell for name in columns] for one in table[:SHOWN_ROWS])
    show_table([f"{name.replace('_', ' ').capitalize()}*" for name in columns], rows, "There are none.")
    if len(table) > SHOWN_ROWS:
        say(f"Those are {SHOWN_ROWS} of {len(table):,} rows. To write them all, add -o FILE.")
