"""`firststory status`, `check`, `backup`, `prune`, `forget` and `configure`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.output import say, show_table, when, wrote_records
from firststory.cli.store import Db, open_store
from firststory.core.errors import StoreError

app = typer.Typer()


@app.command()
def status(db: Db = None) -> None:
    """Show where the store is and what it holds."""
    with open_store(db) as monitor:
        held = monitor.status()
    if not wrote_records([held]):
        dates = f", from {when(held.first)} to {when(held.last)}" if held.stories else ""
        rows = [
            ("Stories", f"{held.stories:,}{dates}"),
            ("Events", f"{held.events:,}"),
            ("Feeds", f"{held.feeds:,}, of which {held.failing_feeds:,} failing; {held.set_aside:,} items set aside"),
            ("Alerts", f"{held.pending_alerts:,} undelivered, {held.rejected_alerts:,} rejected"),
        ]
        show_table(["Store", f"{monitor.path}*"], rows)


@app.command()
def check(db: Db = None) -> None:
    """Verify the store. It can run while the monitor does."""
    with open_store(db) as monitor:
        if problems := monitor.check():
            raise StoreError(
                "\n  ".join([f"{monitor.path} is not sound. If it is damaged, restore it from a backup.", *problems])
            )
        say(f"{monitor.path} is sound. Stories: {monitor.status().stories:,}.")


@app.command()
def backup(file: Annotated[Path, Argument(metavar="FILE")], db: Db = None) -> None:
    """Copy the store to a new file. It can run while the monitor does."""
    from firststory.monitor.reader import back_up

    back_up(db, file)
    say(f"Wrote {file}. To use it: --db {file}")


@app.command()
def prune(
    before: Annotated[str, Option(metavar="WHEN", help="A date, or so long ago: 2026-01-01, 90d.")], db: Db = None
) -> None:
    """Drop the text of old stories for good. Their titles, events, places and names stay."""
    with open_store(db) as monitor:
        say(f"Stories whose text was dropped: {monitor.prune(before):,}.")


@app.command()
def forget(
    stories: Annotated[list[str] | None, Argument(metavar="STORY", help="Numbers, ids or links.")] = None,
    db: Db = None,
    source: Annotated[str | None, Option(metavar="NAME", help="Every story of this publisher.")] = None,
) -> None:
    """Remove stories from the text, the index and the detector, for good."""
    with open_store(db) as monitor:
        say(f"Stories forgotten: {monitor.forget(stories or (), source=source):,}.")
    if source:
        say("Its new stories are still collected until you remove its feeds.")


@app.command()
def configure(
    db: Db = None,
    encoder: Annotated[str | None, Option(metavar="NAME", help="Add sentence vectors: minilm or multilingual.")] = None,
    model: options.Model = None,
    places: options.Places = None,
    granularity: options.Granularity = None,
    time_zone: Annotated[str | None, Option(metavar="NAME", help="For all times. Such as Europe/Helsinki.")] = None,
    reset: Annotated[bool, Option("--reset", help="Go back to the detector's defaults first.")] = False,
) -> None:
    """Set or show the store's time zone and its detector's options. Past decisions stand."""
    given: dict[str, Any] = {"encoder": encoder, "model": model, "places": places, "granularity": granularity}
    with open_store(db, create=True) as monitor:
        if time_zone is not None:
            monitor.set_time_zone(time_zone)
        say(f"The time zone: {monitor.time_zone}.")
        cleared = dict.fromkeys(monitor.configure() if reset else ())
        now = monitor.configure(**cleared | {name: value for name, value in given.items() if value is not None})
    say(f"The detector's options: {', '.join(f'{name} {value}' for name, value in now.items()) or 'the defaults'}.")
