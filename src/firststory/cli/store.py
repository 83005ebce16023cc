"""What the monitor's commands share: their options, opening the store, and their reports."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import firststory
from firststory.cli.output import say, show_table, when, with_note
from firststory.core.errors import OptionError

if TYPE_CHECKING:
    from firststory.monitor.ingest.results import Ingested
    from firststory.monitor.pipeline import PollReport
    from firststory.store.records import Page, StoredStory

Db = Annotated[
    Path | None,
    Option("--db", metavar="PATH", envvar="FIRSTSTORY_DB", help="The store. In your data folder unless told."),
]
Limit = Annotated[int, Option("--limit", "-n", metavar="N", help="How many to show.")]
Offset = Annotated[int, Option(metavar="N", help="How many to skip.")]
Every = Annotated[str, Option(metavar="TIME", help="How long after a poll a feed is due again.")]
NO_FEEDS = "No feeds yet. Try `firststory feeds add URL`, or `firststory feeds starter` for some well-known ones."
QUERY = 'Words, "a phrase", this OR that, -without, prefix* and (groups), all within one pair of quotes.'
_FILTERS = {
    "text": ("QUERY", QUERY),
    "since": ("WHEN", "From a date (2026-03-09), or so long ago (12h, 3d, 2w)."),
    "until": ("WHEN", "Up to a time, or to the end of a day."),
    "place": ("NAME", 'A country, a group or any other place: Portugal, EU, "Lisbon, Ohio", "Europe, not Ukraine".'),
    "name": ("NAME", 'Naming a person or an organisation: Nvidia, "Nvidia or Intel", "not Musk".'),
    "subject": ("WORDS", 'About a subject or an industry, such as sport or "the metal industry".'),
    "kind": ("KIND", "report, comment, roundup, filler or any. Unless told, filler never alerts or comes first."),
    "source": ("NAME", 'From a publisher: BBC, bbc.co.uk, "not dailymail.co.uk".'),
    "tag": ("NAME", "With a tag of the story or of its feed."),
    "watch": ("ID", "Matched by a watch or a follow."),
    "feed": ("ID", "Carried by a feed."),
}
_REPEATABLE = {"text", "place", "name", "subject", "kind", "source", "tag"}


def with_filters(*left_out: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the filters as options. They reach it as its `**filters`."""

    def add_options(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            for name in given.keys() & _REPEATABLE:
                given[name] = _any_of(name, given[name]) if given[name] else None
            command(**given)
            _say_hints(given["db"], {name: given.get(name) for name in ("place", "name", "source", "tag")})

        own = [one for one in signature(command).parameters.values() if one.kind != one.VAR_KEYWORD]
        for name, (metavar, explanation) in _FILTERS.items():
            if name not in left_out:
                kind: Any = list[str] if name in _REPEATABLE else int if name in ("watch", "feed") else str
                option = Annotated[kind | None, Option(f"--{name}", metavar=metavar, help=explanation)]
                own.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option))
        run.__signature__ = Signature(own)  # type: ignore[attr-defined]
        return run

    return add_options


def _say_hints(db: Path | None, filters: dict[str, Any]) -> None:
    if any(filters.values()):
        with open_store(db) as monitor:
            for choice in monitor.place_choices(filters["place"]):
                say(f"{choice} {choice.offer}")
            for hint in monitor.hints(**filters):
                say(hint)


def _any_of(name: str, values: list[str]) -> str:
    """Join the values of a repeated option into one filter, which matches any of them."""
    if len(values) < 2:
        return "".join(values)
    from firststory.monitor.queries.terms import OR, any_of

    if name == "text":
        return OR.join(f"({value})" for value in values)
    return OR.join(values) if name in ("subject", "kind") else any_of(values)


def open_store(db: Path | None, *, create: bool = False, keeps_running: bool = False) -> "firststory.Monitor":
    """Only a command that adds something starts a store, so that a mistyped path is not taken for an empty one."""
    return firststory.Monitor(db, create=create, upgrade_in_background=keeps_running)


def say_what_is_left(page: "Page[Any]") -> None:
    if page.partial:
        say("So many stories match that only the latest were considered. Narrow the period to see earlier events.")
    if page.next_offset:
        say(f"There are more: --offset {page.next_offset}, or a higher --limit.")


def show_stories(found: Iterable["StoredStory"]) -> None:
    rows = ((story.number, story.event, when(story.time), with_note(story.headline, story.source)) for story in found)
    show_table(["Story>", "Event>", "Time", "Headline*"], rows, "No stories match.")


def report_ingest(ingested: "Ingested") -> None:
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
    if ingested.import_id:
        replacing = f", in place of import {ingested.replaced}" * bool(ingested.replaced)
        say(f"This is import {ingested.import_id}{replacing}. To undo it: firststory imports undo {ingested.import_id}")
    if beside := ingested.beside:
        say(f"Import {beside} read other stories from this file, and stays until you undo it.")


def report_poll(polled: "PollReport") -> None:
    for result in polled.feeds:
        feed = result.feed
        if result.outcome == "waiting":
            say(f"Feed {feed.id}, {feed.url}: waiting until {when(feed.waiting_until)}, as its server asked.")
        elif result.error:
            say(f"Feed {feed.id}, {feed.url}: {result.error}.")
    if polled.error:
        say(polled.error)
    if polled.ingested.stored or polled.ingested.revised or (polled.feeds and not polled.error):
        report_ingest(polled.ingested)
    for item in polled.set_aside:
        say(f'Feed {item.feed}: "{item.title}" could not be decided, and was set aside: {item.error}.')
    for error in polled.rejected:
        say(f"Gave up on {error}.")
    for error in polled.undelivered:
        say(f"An alert was not delivered: {error}. It will be tried again.")
    if polled.briefings:
        say(f"Briefings sent: {polled.briefings}.")
    for error in polled.briefing_errors:
        say(f"The briefing was not delivered: {error}. It will be tried again.")


def interval_of(every: str) -> float:
    from firststory.monitor.queries.filters import duration

    if not (found := duration(every)):
        raise OptionError(f"--every {every}: write it like 90s, 15m or 2h.")
    return found.total_seconds()


def write_document(text: str, output: Path | None, monitor: "firststory.Monitor") -> None:
    from firststory.files.output import atomic_write

    monitor.refuse_overwriting(output)
    with atomic_write(output) if output and str(output) != "-" else nullcontext(sys.stdout.buffer) as file:
        file.write(text.encode())
        file.flush()
