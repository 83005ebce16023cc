"""What the monitor's commands share: their options, and opening the store."""

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from firststory.cli.output import is_terminal, printable
from firststory.core.errors import OptionError
from firststory.core.records import Record

if TYPE_CHECKING:
    from firststory.monitor import Monitor
    from firststory.monitor.ingest.inputs import Ingested
    from firststory.monitor.service import PollReport
    from firststory.store.records import Page

Db = Annotated[
    Path | None,
    Option("--db", metavar="PATH", envvar="FIRSTSTORY_DB", help="The store. In your data folder unless told."),
]
Limit = Annotated[int, Option("--limit", "-n", metavar="N", help="How many to show.")]
Offset = Annotated[int, Option(metavar="N", help="How many to skip.")]
Sources = Annotated[int, Option(metavar="N", help="Only once this many independent sources report it.")]
Notify = Annotated[
    list[str] | None, Option(metavar="URL", help="Send alerts to a webhook or an Apprise address. Repeatable.")
]
Every = Annotated[str, Option(metavar="TIME", help="How long after a poll a feed is due again.")]
Stories = Annotated[list[str], Argument(metavar="STORY", help="Numbers, as `show` gives them, or ids or links.")]
QUERY = 'Words, "a phrase", this OR that, -without, prefix* and (groups), all within one pair of quotes.'
_FILTERS = {
    "text": ("QUERY", QUERY),
    "since": ("WHEN", "From a date (2026-03-09), or so long ago (12h, 3d, 2w)."),
    "until": ("WHEN", "Up to a time, or to the end of a day."),
    "place": ("NAME", 'In a place or any part of it: Portugal, "Lisbon, Ohio".'),
    "name": ("NAME", "Naming a person or an organisation."),
    "subject": ("WORDS", 'About a subject, such as "the metal industry".'),
    "source": ("NAME", "From one publisher, such as bbc.co.uk."),
    "tag": ("NAME", "With a tag of the story or of its feed."),
    "watch": ("ID", "Matched by a watch or a follow."),
}
_EITHER = {"text", "place", "name", "subject", "source", "tag"}


def filtered(*left_out: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the filters as options. They reach it as its `**filters`."""

    def add_options(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_filters(**given: Any) -> None:
            for name in given.keys() & _EITHER:
                given[name] = _either(name, given[name] or [])
            command(**given)

        own = [one for one in signature(command).parameters.values() if one.kind != one.VAR_KEYWORD]
        for name, (metavar, explanation) in _FILTERS.items():
            if name not in left_out:
                kind: Any = list[str] if name in _EITHER else int if name == "watch" else str
                option = Annotated[kind | None, Option(f"--{name}", metavar=metavar, help=explanation)]
                own.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option))
        with_filters.__signature__ = Signature(own)  # type: ignore[attr-defined]
        return with_filters

    return add_options


def _either(name: str, values: list[str]) -> str:
    """The filter that any one of its values passes."""
    if name == "text" and len(values) > 1:
        values = [f"({value})" for value in values]
    return " OR ".join(values)


def opened(db: Path | None, *, create: bool = False) -> "Monitor":
    """Only a command that adds something starts a store, so that a mistyped path is not taken for an empty one."""
    from firststory.monitor import Monitor

    return Monitor(db, create=create)


def say(text: object) -> None:
    print(printable(text), file=sys.stderr)


def wrote_records(records: Sequence[Record], output: Path | None = None) -> bool:
    """Write them unless a person is looking, who wants a table."""
    from firststory.files.output import open_records

    if output is None and is_terminal():
        return False
    rows: list[dict[str, Any]] = [record.to_dict() for record in records]
    with open_records(output, list(rows[0]) if rows else []) as write:
        write(rows)
    return True


def say_what_is_left(page: "Page[Any]") -> None:
    if page.partial:
        say("So many stories match that only the latest were considered. Narrow the period to see earlier events.")
    if page.next_offset:
        say(f"There are more: --offset {page.next_offset}, or a higher --limit.")


def say_why_nothing_matched(monitor: "Monitor", filters: dict[str, Any]) -> None:
    from firststory.core.wording import period

    if source := filters.get("source"):
        if not monitor.search(source=source, limit=1):
            say(f'No story has the source "{source}". Write it in full, as `firststory search` shows it.')
    elif filters.get("since") or filters.get("until"):
        held = monitor.status()
        if held.first and held.last:
            say(f"The store's stories are dated {period(held.first.date(), held.last.date())}.")


def report(ingested: "Ingested") -> None:
    for alert in ingested.alerts:
        say(f"ALERT  {alert.title} [event {alert.event}; watch {alert.watch}: {alert.reason}]")
    counts = (
        ("first stories", ingested.first_stories),
        ("backfilled", ingested.backfilled),
        ("revisions", ingested.revised),
        ("already known", ingested.repeated),
        ("alerts", len(ingested.alerts)),
    )
    say(f"Stories stored: {ingested.stored:,}" + "".join(f"; {label}: {n:,}" for label, n in counts if n) + ".")


def report_poll(polled: "PollReport") -> None:
    for result in polled.feeds:
        if result.error:
            waits = "is left alone, as it asked after " if result.outcome == "waiting" else ""
            say(f"Feed {result.feed.id}, {result.feed.url}: {waits}{result.error}.")
    if polled.error:
        say(polled.error)
    if polled.ingested.stored or polled.ingested.revised or (polled.feeds and not polled.error):
        report(polled.ingested)
    for item in polled.set_aside:
        say(f'Feed {item.feed}: "{item.title}" could not be decided, and was set aside: {item.error}.')
    for error in polled.rejected:
        say(f"Gave up on {error}.")
    for error in polled.undelivered:
        say(f"An alert was not delivered: {error}. It will be tried again.")


def interval(every: str) -> float:
    from firststory.monitor.queries.filters import duration

    if not (found := duration(every)):
        raise OptionError(f"--every {every}: write it like 90s, 15m or 2h.")
    return found.total_seconds()


def write_document(text: str, output: Path | None, monitor: "Monitor") -> None:
    from firststory.files.output import atomic_write

    monitor.refuse_overwriting(output)
    with atomic_write(output) if output and str(output) != "-" else nullcontext(sys.stdout.buffer) as file:
        file.write(text.encode())
        file.flush()
