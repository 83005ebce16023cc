"""`firststory digest`, `events`, `show`, `entity`, `search` and `export`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.output import inert, is_terminal, say, show_table, show_text, when, with_note, wrote_records
from firststory.cli.store import (
    QUERY,
    Db,
    Limit,
    Offset,
    open_store,
    say_what_is_left,
    show_stories,
    with_filters,
    write_document,
)
from firststory.core.errors import OptionError
from firststory.core.wording import counted, joined, period

if TYPE_CHECKING:
    from firststory.monitor import Monitor
    from firststory.monitor.queries.digest import Digest, Paragraph
    from firststory.monitor.queries.entity_view import EntityView
    from firststory.monitor.queries.event_view import EventView
    from firststory.store.records import Event, StoredStory
    from firststory.summaries.summary import Quote

app = typer.Typer()


@app.command()
@with_filters()
def digest(
    db: Db = None,
    limit: Annotated[int, Option("--limit", "-n", metavar="N", help="How many top storylines.")] = 10,
    complete: Annotated[bool, Option("--complete", help="List every event that passes the filters.")] = False,
    format: Annotated[str | None, Option(metavar="NAME", help="terminal, markdown, html or json.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="A .md, .html or .json file.")] = None,
    keep_unread: Annotated[bool, Option("--keep-unread", help="Let the next digest cover this period too.")] = False,
    **filters: Any,
) -> None:
    """Show what has happened since your last digest. With filters, it is a report that marks nothing as read."""
    from firststory.monitor.queries.digest import writer_for

    if not format and (output is None or str(output) == "-"):
        format = "terminal" if is_terminal() and not output else "json"
    write = None if format == "terminal" and not output else writer_for(format, output)
    with open_store(db) as monitor:
        shown = monitor.digest(limit=limit, complete=complete, **filters)
        if write:
            write_document(write(shown), output, monitor)
        else:
            _show_digest(shown)
        if not shown.stories:
            _say_why_nothing_matched(monitor, filters)
        if not (keep_unread or complete or any(filters.values())):
            monitor.mark_read(shown.cursor)


@app.command()
@with_filters()
def events(
    db: Db = None,
    storyline: Annotated[int | None, Option(metavar="ID", help="One storyline's events, oldest first.")] = None,
    sources: Annotated[int, Option(metavar="N", help="With at least this many independent sources.")] = 1,
    order: Annotated[str, Option(metavar="NAME", help="matches, sources, latest or newest.")] = "matches",
    limit: Limit = 25,
    offset: Offset = 0,
    output: options.Output = None,
    **filters: Any,
) -> None:
    """List events, the most widely reported first."""
    if storyline is not None and any(filters.values()):
        raise OptionError("--storyline lists all of its events. Leave out the other filters.")
    with open_store(db) as monitor:
        if storyline is None:
            page = monitor.events(order=order, sources=sources, limit=limit, offset=offset, **filters)
        else:
            page = monitor.storyline(storyline, limit=limit, offset=offset)[1]
        if not wrote_records(page, output):
            _show_events(page)
        if not page:
            _say_why_nothing_matched(monitor, filters)
    say_what_is_left(page)


@app.command()
def show(
    event: Annotated[int, Argument(metavar="EVENT")], db: Db = None, limit: Limit = 100, offset: Offset = 0
) -> None:
    """Show one event: its timeline, places, people and sources, and why each story joined."""
    with open_store(db) as monitor:
        view = monitor.show(event, limit=limit, offset=offset)
    if view.event.id != event:
        say(f"Event {event} was merged into event {view.event.id}.")
    if not wrote_records([view]):
        _show_event(view)
    if view.next_offset:
        say(f"There are more stories: --offset {view.next_offset}")


@app.command()
def entity(
    words: Annotated[list[str], Argument(metavar="NAME", help="In any spelling.")],
    db: Db = None,
    order: Annotated[str, Option(metavar="NAME", help="matches, sources, latest or newest.")] = "newest",
    limit: Limit = 25,
    offset: Offset = 0,
) -> None:
    """Show a person or an organisation: its events, and who appears with it."""
    with open_store(db) as monitor:
        view = monitor.entity(" ".join(words), order=order, limit=limit, offset=offset)
    if not wrote_records([view]):
        _show_entity(view)
    if view.next_offset:
        say(f"There are more events: --offset {view.next_offset}")


@app.command()
@with_filters("text")
def search(
    words: Annotated[list[str] | None, Argument(metavar="QUERY", help=QUERY)] = None,
    db: Db = None,
    limit: Limit = 25,
    offset: Offset = 0,
    output: options.Output = None,
    **filters: Any,
) -> None:
    """Find stories, newest first."""
    with open_store(db) as monitor:
        page = monitor.search(text=" ".join(words or ()), limit=limit, offset=offset, **filters)
        if not wrote_records(page, output):
            show_stories(page)
        if not page:
            _say_why_nothing_matched(monitor, filters)
    say_what_is_left(page)


@app.command()
@with_filters()
def export(
    what: Annotated[str, Argument(metavar="stories|events")],
    db: Db = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv, .geojson or .atom file.")
    ] = None,
    format: Annotated[str | None, Option(metavar="NAME", help="jsonl, csv, geojson or atom.")] = None,
    **filters: Any,
) -> None:
    """Write stories or events as JSON Lines, CSV, GeoJSON or Atom."""
    with open_store(db) as monitor:
        if output or format or not is_terminal() or what not in ("stories", "events"):
            monitor.export(what, output, format, **filters)
            return
        if what == "stories":
            show_stories(monitor.search(**filters))
        else:
            _show_events(monitor.events(**filters))
    say("That is a preview. To write them all, add -o FILE or --format jsonl.")


def _say_why_nothing_matched(monitor: "Monitor", filters: dict[str, Any]) -> None:
    if source := filters.get("source"):
        if not monitor.search(source=source, limit=1):
            say(f'No story has the source "{source}". Write it in full, as `firststory search` shows it.')
    elif filters.get("since") or filters.get("until"):
        held = monitor.status()
        if held.first and held.last:
            say(f"The store's stories are dated {period(held.first.date(), held.last.date())}.")


def _show_events(found: Iterable["Event"]) -> None:
    rows = (
        (
            event.id,
            event.sources,
            event.stories,
            when(event.first),
            with_note(event.title, event.place and event.place.label),
        )
        for event in found
    )
    show_table(["Event>", "Sources>", "Stories>", "First", "Title*"], rows, "No events match.")


def _show_facts(facts: dict[str, str]) -> None:
    from rich.padding import Padding
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    for label, value in facts.items():
        if value:
            grid.add_row(inert(label, "cyan"), inert(value))
    show_text(Padding(grid, (1, 0), expand=False))


def _show_entity(view: "EntityView") -> None:
    kind, span = "Person" if view.person else "Organisation", period(view.first.date(), view.last.date())
    show_text(with_note(view.name, joined(kind, counted(view.stories, "story"), span), "bold"))
    lists = {"With": view.people, "Organisations": view.organisations, "Namesakes": view.namesakes}
    facts = {label: ", ".join(f"{one.name} ({one.count})" for one in names) for label, names in lists.items()}
    _show_facts({"Also written": ", ".join(text for text in view.spellings if text != view.name)} | facts)
    _show_events(view.events)


def _show_event(view: "EventView") -> None:
    shown, storyline = view.event, view.storyline
    sizes = counted(shown.stories, "story"), counted(shown.sources, "independent source")
    span = f"{when(shown.first)} to {when(shown.last)}"
    show_text(with_note(shown.title, joined(f"Event {shown.id}", *sizes, span), "bold"))
    _show_quotes(view.summary.sentences)
    facts = {
        "Places": "; ".join(one.place.label for one in view.places),
        "People": ", ".join(one.name for one in view.people),
        "Organisations": ", ".join(one.name for one in view.organisations),
        "Dates": ", ".join(f"{one.text} ({period(one.first, one.last)})" for one in view.dates),
        "Keywords": ", ".join(view.summary.keywords),
        "Sources": ", ".join(f"{one.source} ({one.stories})" for one in view.sources if one.source),
        "Mended": " ".join(map(str, view.mended)),
    }
    if storyline.events > 1:
        facts["Storyline"] = f"{storyline.id}, with {storyline.events} events: {storyline.title}"
    _show_facts(facts)
    rows = (
        (story.number, when(story.time), with_note(story.headline, joined(story.source, _why(story, shown))))
        for story in view.timeline
    )
    show_table(["Story>", "Time", "Headline, source and why it is here*"], rows)


def _show_digest(shown: "Digest") -> None:
    show_text(with_note(shown.title, shown.period, "bold"), inert(joined(shown.lead, shown.omission, by=" ")))
    for gap in shown.gaps:
        show_text(inert(f"Gap: {gap.text}", "yellow"))
    for heading, note, paragraphs in shown.parts():
        show_text("", inert(heading, "bold cyan") + " " + inert(note, "dim"))
        for paragraph in paragraphs:
            _show_paragraph(paragraph)


def _show_paragraph(one: "Paragraph") -> None:
    from rich.padding import Padding

    facts = joined(one.facts, f"event {one.event}")
    if one.number:
        show_text("", with_note(f"{one.number}. {one.headline}", facts, "bold"))
    else:
        show_text(Padding(inert(f"- {one.headline}") + " " + inert(facts, "dim"), (0, 0, 0, 2), expand=False))
    _show_quotes(one.quotes, 2 if one.number else 4)
    for line in one.lines:
        _show_paragraph(line)


def _why(story: "StoredStory", event: "Event") -> str:
    if story.number == event.first_story:
        return joined("first report", "revised" if story.revisions else "")
    if story.moved:
        return "moved here after it arrived"
    if story.copy_of or story.revision_of:
        return f"copy of story {story.copy_of}" if story.copy_of else f"revision of story {story.revision_of}"
    return joined("arrived as a new event" if story.new else story.why, "revised" if story.revisions else "")


def _show_quotes(quotes: Iterable["Quote"], indent: int = 2) -> None:
    from rich.padding import Padding

    for quote in quotes:
        show_text(Padding(inert(quote.text) + " " + inert(quote.source, "dim"), (0, 0, 0, indent), expand=False))
