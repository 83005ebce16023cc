"""The monitor's records, laid out for a terminal. All text goes through `inert`."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from firststory.cli.output import inert
from firststory.core.wording import counted, joined, period, shortened
from firststory.store.records import Alert, Event, Feed, StoredStory

if TYPE_CHECKING:
    from firststory.monitor.alerts.watches import Hit
    from firststory.monitor.queries.digest import Digest
    from firststory.monitor.queries.event_view import EventView
    from firststory.summaries.summary import Summary

_HEALTH = {"ok": "green", "failing": "red", "quiet": "yellow", "new": "cyan"}


def when(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else ""


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """A column whose name ends in > is of numbers, and one that ends in * may wrap."""
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for name in columns:
        wraps, numeric = name.endswith("*"), name.endswith(">")
        heading = inert(name.rstrip("*>"))
        grid.add_column(heading, justify="right" if numeric else "left", no_wrap=not wraps, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else inert(cell) for cell in row))
    _print(grid if grid.row_count else inert(empty))


def noted(main: object, note: object, style: str = "") -> Text:
    """A line, and a fainter one under it."""
    return Text("\n").join(
        [inert(shortened(str(main)), style), *([inert(shortened(str(note)), "dim")] if note else [])]
    )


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
        details = joined(feed.title and feed.url, feed.moved and f"now at {feed.moved}", ", ".join(feed.tags))
        lines = noted(feed.title or feed.url, details)
        if feed.set_aside:
            lines = Text("\n").join([lines, inert(f"Items set aside: {feed.set_aside:,}", "red")])
        return Text("\n").join([lines, inert(f"{feed.error} ({feed.failures}×)", "red")]) if feed.error else lines

    rows = (
        (feed.id, inert(feed.health, _HEALTH[feed.health]), f"{feed.stories:,}", when(feed.succeeded), described(feed))
        for feed in listed
    )
    table(["Id>", "Health", "Stories>", "Fetched (UTC)", "Feed*"], rows, "No feeds yet. Try: firststory feeds add URL")


def alerts(raised: Iterable[Alert]) -> None:
    def described(alert: Alert) -> Text:
        lines = noted(alert.title, alert.reason)
        waiting = inert(f"{'Rejected' if alert.rejected else 'Not delivered'}: {alert.error or 'not yet tried'}", "red")
        return Text("\n").join([lines, waiting]) if alert.pending or alert.rejected else lines

    rows = ((when(alert.time), alert.watch, alert.event, described(alert)) for alert in raised)
    table(["Time (UTC)", "Watch>", "Event>", "Title and reason*"], rows, "No alerts yet.")


def hits(found: Iterable["Hit"]) -> None:
    rows = ((hit.event.id, when(hit.event.first), noted(hit.headline, hit.reason)) for hit in found)
    table(["Event>", "First (UTC)", "Title and reason*"], rows, "Nothing matches.")


def event(view: "EventView") -> None:
    shown, storyline = view.event, view.storyline
    sizes = counted(shown.stories, "story"), counted(shown.sources, "independent source")
    span = f"{when(shown.first)} to {when(shown.last)} UTC"
    _print(noted(shown.title, joined(f"Event {shown.id}", *sizes, span), "bold"))
    _quotes(view.summary)
    facts = {
        "Places": "; ".join(one.place.label for one in view.places),
        "People": ", ".join(one.name for one in view.people),
        "Names": ", ".join(one.name for one in view.organisations),
        "Dates": ", ".join(f"{one.text} ({period(one.first, one.last)})" for one in view.dates),
        "Keywords": ", ".join(view.summary.keywords),
        "Sources": ", ".join(f"{one.source} ({one.stories})" for one in view.sources if one.source),
    }
    if storyline.events > 1:
        facts["Storyline"] = f"{storyline.id}, with {storyline.events} events: {storyline.title}"
    grid = Table.grid(padding=(0, 2))
    for label, value in facts.items():
        if value:
            grid.add_row(inert(label, "cyan"), inert(value))
    _print(Padding(grid, (1, 0), expand=False))
    rows = (
        (story.number, when(story.time), noted(story.headline, joined(story.source, _why(story))))
        for story in view.timeline
    )
    table(["Story>", "Time (UTC)", "Headline, source and why it is here*"], rows)


def digest(shown: "Digest") -> None:

    _print(noted(shown.title, shown.period, "bold") + Text("\n") + inert(shown.lead))
    for gap in shown.gaps:
        _print(inert(f"Gap: {gap.text}", "yellow"))
    for title, items in shown.sections():
        _print(Text("\n") + inert(title, "bold cyan"))
        for item in items:
            _print(Text("\n") + noted(item.headline, item.facts, "bold"))
            _quotes(item.summary)


def _why(story: StoredStory) -> str:
    if story.moved:
        return "moved here by a correction"
    if story.copy_of or story.revision_of:
        return f"copy of story {story.copy_of}" if story.copy_of else f"revision of story {story.revision_of}"
    return joined("first story" if story.new else story.why, "revised" if story.revisions else "")


def _quotes(summary: "Summary") -> None:
    for quote in summary.sentences:
        _print(Padding(inert(quote.text) + Text(" ") + inert(quote.source, "dim"), (0, 0, 0, 2), expand=False))


def _print(shown: object) -> None:
    Console(highlight=False).print(shown)
