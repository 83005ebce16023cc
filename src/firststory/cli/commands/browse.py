"""`firststory digest`, `events`, `show`, `search` and `export`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli import store as m
from firststory.cli.output import is_terminal
from firststory.core.errors import OptionError

ORDER = 120
app = typer.Typer()


@app.command()
@m.filtered()
def digest(
    db: m.Db = None,
    limit: Annotated[int, Option("--limit", "-n", metavar="N", help="How many events in each section.")] = 10,
    format: Annotated[str | None, Option(metavar="NAME", help="terminal, markdown, html or json.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="A .md, .html or .json file.")] = None,
    keep_unread: Annotated[bool, Option("--keep-unread", help="Let the next digest cover this period too.")] = False,
    **filters: Any,
) -> None:
    """What happened since you last read it. With filters, a report that marks nothing as read."""
    from firststory.monitor.queries.digest import writer_for

    if not format and (output is None or str(output) == "-"):
        format = "terminal" if is_terminal() and not output else "json"
    write = None if format == "terminal" and not output else writer_for(format, output)
    with m.opened(db) as monitor:
        shown = monitor.digest(limit=limit, **filters)
        if write:
            m.write_document(write(shown), output, monitor)
        else:
            from firststory.cli import screens

            screens.digest(shown)
        if not shown.stories:
            m.say_why_nothing_matched(monitor, filters)
        if not (keep_unread or any(filters.values())):
            monitor.mark_read(shown.cursor)


@app.command()
@m.filtered()
def events(
    db: m.Db = None,
    storyline: Annotated[int | None, Option(metavar="ID", help="One storyline's events, oldest first.")] = None,
    sources: Annotated[int, Option(metavar="N", help="With at least this many independent sources.")] = 1,
    order: Annotated[str, Option(metavar="NAME", help="matches, sources, latest or newest.")] = "matches",
    limit: m.Limit = 25,
    offset: m.Offset = 0,
    output: options.Output = None,
    **filters: Any,
) -> None:
    """List events, the most widely reported first."""
    if storyline is not None and any(filters.values()):
        raise OptionError("--storyline lists all of its events. Leave out the other filters.")
    with m.opened(db) as monitor:
        if storyline is None:
            page = monitor.events(order=order, sources=sources, limit=limit, offset=offset, **filters)
        else:
            page = monitor.storyline(storyline, limit=limit, offset=offset)[1]
        if not m.wrote_records(page, output):
            from firststory.cli import screens

            screens.events(page)
        if not page:
            m.say_why_nothing_matched(monitor, filters)
    m.say_what_is_left(page)


@app.command()
def show(
    event: Annotated[int, Argument(metavar="EVENT")], db: m.Db = None, limit: m.Limit = 100, offset: m.Offset = 0
) -> None:
    """One event: its timeline, places, people and sources, and why each story joined."""
    with m.opened(db) as monitor:
        view = monitor.show(event, limit=limit, offset=offset)
    if view.event.id != event:
        m.say(f"Event {event} was merged into event {view.event.id}.")
    if not m.wrote_records([view]):
        from firststory.cli import screens

        screens.event(view)
    if view.next_offset:
        m.say(f"There are more stories: --offset {view.next_offset}")


@app.command()
@m.filtered("text")
def search(
    words: Annotated[list[str] | None, Argument(metavar="QUERY", help=m.QUERY)] = None,
    db: m.Db = None,
    limit: m.Limit = 25,
    offset: m.Offset = 0,
    output: options.Output = None,
    **filters: Any,
) -> None:
    """Find stories, newest first."""
    with m.opened(db) as monitor:
        page = monitor.search(text=" ".join(words or ()), limit=limit, offset=offset, **filters)
        if not m.wrote_records(page, output):
            from firststory.cli import screens

            screens.stories(page)
        if not page:
            m.say_why_nothing_matched(monitor, filters)
    m.say_what_is_left(page)


@app.command()
@m.filtered()
def export(
    what: Annotated[str, Argument(metavar="stories|events")],
    db: m.Db = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv, .geojson or .atom file.")
    ] = None,
    format: Annotated[str | None, Option(metavar="NAME", help="jsonl, csv, geojson or atom.")] = None,
    **filters: Any,
) -> None:
    """Write stories or events as JSON Lines, CSV, GeoJSON or Atom."""
    with m.opened(db) as monitor:
        if output or format or not is_terminal() or what not in ("stories", "events"):
            monitor.export(what, output, format, **filters)
            return
        from firststory.cli import screens

        if what == "stories":
            screens.stories(monitor.search(**filters))
        else:
            screens.events(monitor.events(**filters))
    m.say("That is a preview. To write them all, add -o FILE or --format jsonl.")
