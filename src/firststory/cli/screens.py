"""The monitor's records, laid out for a terminal. All text goes through `inert`."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from firststory.cli.output import inert
from firststory.store.records import Event, Feed, StoredStory

if TYPE_CHECKING:
    from firststory.hierarchy.summaries import Summary
    from firststory.monitor.digest import Digest
    from firststory.monitor.views import EventView

_HEALTH = {"ok": "green", "failing": "red", "quiet": "yellow", "new": "cyan"}


def when(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else ""


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """A column whose name ends in > is of numbers, and one that ends in * may wrap."""
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for name in columns:
        wraps, numeric = name.endswith("*"), name.endswith(">")
        grid.add_column(name.rstrip("*>"), justify="right" if numeric else "left", no_wrap=not wraps, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else inert(cell) for cell in row))
    _print(grid if grid.row_count else inert(empty))


def noted(main: object, note: object, style: str = "") -> Text:
    """A line, and a fainter one under it."""
    return Text("\n").join([inert(main, style), *([inert(note, "dim")] if note else [])])


def events(found: Iterable[Event]) -> None:
    rows = (
        (
            event.id,
            event.sources,
            event.stories,
            when(event.first),
            noted(event.title, event.place and event.place.label),
        )
        for event in found
    )
    table(["Event>", "Sources>", "Stories>", "First (UTC)", "Title*"], rows, "No events match.")


def stories(found: Iterable[StoredStory]) -> None:
    rows = ((story.number, story.event, when(story.time), noted(story.headline, story.source)) for story in found)
    table(["Story>", "Event>", "Time (UTC)", "Headline*"], rows, "No stories match.")


def feeds(listed: Iterable[Feed]) -> None:
    def described(feed: Feed) -> Text:
        details = [feed.url * bool(feed.title), ", ".join(feed.tags)]
        lines = noted(feed.title or feed.url, " · ".join(filter(None, details)))
        return Text("\n").join([lines, inert(f"{feed.error} ({feed.failures}×)", "red")]) if feed.error else lines

    rows = (
        (feed.id, inert(feed.health, _HEALTH[feed.health]), f"{feed.stories:,}", when(feed.succeeded), described(feed))
        for feed in listed
    )
    table(["Id>", "Health", "Stories>", "Fetched (UTC)", "Feed*"], rows, "No feeds yet. Try: firststory feeds add URL")


def event(view: "EventView") -> None:
    from firststory.monitor.digest import counted

    shown = view.event
    sizes = f"{counted(shown.stories, 'story')} · {counted(shown.sources, 'independent source')}"
    _print(noted(shown.title, f"Event {shown.id} · {sizes} · {when(shown.first)} to {when(shown.last)} UTC", "bold"))
    _quotes(view.summary)
    storyline = view.storyline
    facts = {
        "Places": "; ".join(one.place.label for one in view.places),
        "People": ", ".join(one.name for one in view.people),
        "Names": ", ".join(one.name for one in view.organisations),
        "Dates": ", ".join(
            f"{one.text} ({one.first}{f' to {one.last}' * (one.last > one.first)})" for one in view.dates
        ),
        "Keywords": ", ".join(view.summary.keywords),
        "Sources": ", ".join(
            one.source + f" ({one.stories})" * (one.stories > 1) for one in view.sources if one.source
        ),
        "Storyline": f"{storyline.id}, with {storyline.events} events: {storyline.title}" * (storyline.events > 1),
    }
    grid = Table.grid(padding=(0, 2))
    for label, value in facts.items():
        if value:
            grid.add_row(inert(label, "cyan"), inert(value))
    _print(Padding(grid, (1, 0), expand=False))
    rows = (
        (story.number, when(story.time), noted(story.headline, " · ".join(filter(None, [story.source, _why(story)]))))
        for story in view.timeline
    )
    table(["Story>", "Time (UTC)", "Headline, source and why it is here*"], rows)


def digest(shown: "Digest") -> None:
    from firststory.monitor import markup

    _print(noted(shown.lead, markup.period(shown), "bold"))
    for gap in shown.gaps:
        _print(inert(f"Gap: {gap.text}", "yellow"))
    for title, items in markup.sections(shown):
        _print(Text("\n") + inert(title, "bold cyan"))
        for item in items:
            _print(Text("\n") + noted(item.event.title, markup.facts(item), "bold"))
            _quotes(item.summary)


def _why(story: StoredStory) -> str:
    if story.moved:
        return "moved here by a correction"
    if story.copy_of or story.revision_of:
        return f"copy of story {story.copy_of}" if story.copy_of else f"revision of story {story.revision_of}"
    return ("first story" if story.new else story.why) + " · revised" * bool(story.revisions)


def _quotes(summary: "Summary") -> None:
    for quote in summary.sentences:
        _print(Padding(inert(quote.text) + Text(" ") + inert(quote.source, "dim"), (0, 0, 0, 2), expand=False))


def _print(shown: object) -> None:
    Console(highlight=False).print(shown)
