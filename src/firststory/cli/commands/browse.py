"""`firststory digest`, `events`, `show`, `search` and `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer
from typer import Argument, Option

from firststory.cli import monitoring as m
from firststory.cli import options
from firststory.cli.output import is_terminal
from firststory.errors import OptionError

if TYPE_CHECKING:
    from firststory.monitor.filters import Filters

ORDER = 120
app = typer.Typer()

_DIGEST_SUFFIXES = {".md": "markdown", ".html": "html", ".htm": "html", ".json": "json", ".jsonl": "json"}


@app.command()
def digest(
    db: m.Db = None,
    since: m.Since = None,
    until: m.Until = None,
    limit: Annotated[int, Option("--limit", "-n", metavar="N", help="How many events in each section.")] = 10,
    format: Annotated[str | None, Option(metavar="NAME", help="terminal, markdown, html or json.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="A .md, .html or .json file.")] = None,
    keep_unread: Annotated[bool, Option("--keep-unread", help="Let the next digest cover this period too.")] = False,
) -> None:
    """What happened since you last read it, or since a date."""
    from firststory.monitor import markup

    by_name = _DIGEST_SUFFIXES.get(output.suffix.lower()) if output else "terminal" if is_terminal() else "json"
    writers = {"markdown": markup.to_markdown, "html": markup.to_html, "json": markup.to_json}
    if (format := format or by_name) not in writers and (output or format != "terminal"):
        raise OptionError("cannot tell how to write the digest. Give --format markdown, html or json.")
    with m.opened(db) as monitor:
        shown = monitor.digest(since, until, limit=limit)
        if format in writers:
            m.write_document(writers[format](shown), output, monitor)
        else:
            from firststory.cli import screens

            screens.digest(shown)
        if not (since or until or keep_unread):
            monitor.mark_read(shown.cursor)


@app.command()
def events(
    context: typer.Context,
    db: m.Db = None,
    text: m.Text = None,
    since: m.Since = None,
    until: m.Until = None,
    place: m.Place = None,
    name: m.Name = None,
    subject: m.Subject = None,
    source: m.Source = None,
    tag: m.Tag = None,
    watch: m.WatchFilter = None,
    storyline: Annotated[int | None, Option(metavar="ID", help="One storyline's events, oldest first.")] = None,
    sources: Annotated[int, Option(metavar="N", help="With at least this many independent sources.")] = 1,
    order: Annotated[str, Option(metavar="NAME", help="sources, latest, newest or matches.")] = "sources",
    limit: m.Limit = 25,
    offset: m.Offset = 0,
    output: options.Output = None,
) -> None:
    """List events, those with the most independent sources first."""
    filters = _filters(context)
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
def search(
    context: typer.Context,
    words: Annotated[
        list[str] | None, Argument(metavar="QUERY", help='Words, "a phrase", this OR that, -without, prefix*.')
    ] = None,
    db: m.Db = None,
    since: m.Since = None,
    until: m.Until = None,
    place: m.Place = None,
    name: m.Name = None,
    subject: m.Subject = None,
    source: m.Source = None,
    tag: m.Tag = None,
    watch: m.WatchFilter = None,
    limit: m.Limit = 25,
    offset: m.Offset = 0,
    output: options.Output = None,
) -> None:
    """Find stories, newest first."""
    filters = _filters(context)
    filters["text"] = " ".join(words or ())
    with m.opened(db) as monitor:
        page = monitor.search(limit=limit, offset=offset, **filters)
    if not m.wrote_records(page, output):
        from firststory.cli import screens

        screens.stories(page)
    m.say_what_is_left(page)


@app.command()
def export(
    context: typer.Context,
    what: Annotated[str, Argument(metavar="stories|events")],
    db: m.Db = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv, .geojson or .atom file.")
    ] = None,
    format: Annotated[str | None, Option(metavar="NAME", help="jsonl, csv, geojson or atom.")] = None,
    text: m.Text = None,
    since: m.Since = None,
    until: m.Until = None,
    place: m.Place = None,
    name: m.Name = None,
    subject: m.Subject = None,
    source: m.Source = None,
    tag: m.Tag = None,
    watch: m.WatchFilter = None,
) -> None:
    """Write stories or events as JSON Lines, CSV, GeoJSON or Atom."""
    filters = _filters(context)
    with m.opened(db) as monitor:
        if output is None and format is None and is_terminal() and what in ("stories", "events"):
            from firststory.cli import screens

            screens.stories(monitor.search(**filters)) if what == "stories" else screens.events(
                monitor.events(**filters)
            )
            m.say("That is a preview. To write them all, add -o FILE or --format jsonl.")
        else:
            monitor.export(what, output, format, **filters)


def _filters(context: typer.Context) -> "Filters":
    from firststory.monitor.filters import Filters

    given = {name: value for name, value in context.params.items() if name in Filters.__annotations__}
    return cast(Filters, given)
