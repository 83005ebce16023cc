"""What a person sees of a detection run: its largest events."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from heapq import nlargest

from rich.console import Console
from rich.table import Table

from firststory.cli.output import inert
from firststory.core.story import Decision, Story
from firststory.core.wording import period

SHOWN_EVENTS = 15
_MOST_TALLIED = 250_000


@dataclass(slots=True)
class _Event:
    headline: str
    stories: int = 0
    first: date | None = None
    last: date | None = None


class Overview:
    def __init__(self) -> None:
        self._events: dict[int, _Event] = {}  # the one that grew last comes last
        self._stories = self._first_stories = self._repeats = 0

    def add(self, stories: Sequence[Story], decisions: Sequence[Decision]) -> None:
        for story, decision in zip(stories, decisions, strict=True):
            event = self._events.pop(decision.event, None) or _Event(story.headline)
            self._events[decision.event] = event
            event.stories += 1
            if story.time:
                day = story.time.date()
                event.first, event.last = min(event.first or day, day), max(event.last or day, day)
            self._first_stories += decision.new
            self._repeats += decision.copy_of is not None or decision.revision_of is not None
        self._stories += len(stories)
        if len(self._events) > 2 * _MOST_TALLIED:  # so that memory does not follow the file
            self._events = dict(self._largest()) | dict(list(self._events.items())[-_MOST_TALLIED:])

    def _largest(self) -> list[tuple[int, _Event]]:
        return nlargest(SHOWN_EVENTS, self._events.items(), key=lambda item: (item[1].stories, -item[0]))

    def show(self) -> None:
        console = Console(highlight=False)
        console.print(
            f"Stories: [bold]{self._stories:,}[/]   First stories: [bold]{self._first_stories:,}[/]   "
            f"Copies and revisions: [bold]{self._repeats:,}[/]\n"
        )
        table = Table(box=None, pad_edge=False, header_style="bold")
        table.add_column("Event", justify="right", style="dim", no_wrap=True)
        table.add_column("Stories", justify="right", no_wrap=True)
        table.add_column("Dates", style="cyan", no_wrap=True)
        table.add_column("First story")
        for number, event in self._largest():
            table.add_row(str(number), f"{event.stories:,}", period(event.first, event.last), inert(event.headline))
        if self._events:
            console.print(table)
