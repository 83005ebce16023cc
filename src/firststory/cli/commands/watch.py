"""`firststory watch`, `follow` and `alerts`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.commands.watches import At, Bundle, Quiet, say_settings
from firststory.cli.lessons import teach
from firststory.cli.output import inert, say, show_table, stacked, when, with_note, wrote_records
from firststory.cli.store import Db, Limit, Offset, open_store, say_what_is_left, show_stories, with_filters
from firststory.core.errors import OptionError

if TYPE_CHECKING:
    from rich.text import Text

    from firststory.store.records import Alert

app = typer.Typer()

Sources = Annotated[int, Option(metavar="N", help="Only once this many independent sources report it.")]
Notify = Annotated[
    list[str] | None, Option(metavar="URL", help="Send alerts to a webhook or an Apprise address. Repeatable.")
]
Label = Annotated[str, Option(metavar="TEXT", help="What alerts and the digest call it.")]


@app.command()
@with_filters("since", "until", "watch", "feed")
def watch(
    about: Annotated[str | None, Argument(metavar="SUBJECT", help='Such as "the metal industry".')] = None,
    db: Db = None,
    sources: Sources = 1,
    notify: Notify = None,
    label: Label = "",
    breaking: Annotated[bool, Option("--breaking", help="Only events that gather sources unusually fast.")] = False,
    bundle: Bundle = None,
    at: At = None,
    quiet: Quiet = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what it would have raised, and add nothing.")] = False,
    days: Annotated[float, Option(metavar="N", help="How many of the store's last days a dry run covers.")] = 7,
    **filters: Any,
) -> None:
    """Get alerts on anything new in a place, about a name or on a subject."""
    filters["subject"] = " ".join(filter(None, [about, filters["subject"]]))
    with open_store(db, create=not dry_run) as monitor:
        if dry_run:
            hits = monitor.watches.preview(days=days, sources=sources, breaking=breaking, limit=10_000, **filters)
            if not wrote_records(hits):
                rows = ((hit.event.id, when(hit.event.first), with_note(hit.headline, hit.reason)) for hit in hits)
                show_table(["Event>", "First", "Title and reason*"], rows, "Nothing matches.")
            say(f"Alerts that it would have raised in the store's last {days:g} days: {len(hits):,}.")
        else:
            added = monitor.watches.add(
                sources=sources,
                notify=notify or (),
                label=label,
                breaking=breaking,
                bundle=bundle,
                at=at,
                quiet=quiet,
                **filters,
            )
            wrote_records([added])
            say_settings(added)
        if filters["subject"]:
            from firststory.monitor.queries.subjects import explained

            say(f"It looks for: {explained(filters['subject'])}.")


@app.command()
def follow(
    event: Annotated[int | None, Argument(metavar="EVENT", help="An event to follow.")] = None,
    db: Db = None,
    example: Annotated[list[str] | None, Option(metavar="STORY", help="A story on the topic. Repeatable.")] = None,
    text: Annotated[list[str] | None, Option("--text", metavar="TEXT", help="Pasted text on the topic.")] = None,
    rejected: Annotated[list[str] | None, Option("--not", metavar="STORY", help="Not this story. Repeatable.")] = None,
    update: Annotated[int | None, Option(metavar="ID", help="Give --example and --not to an existing follow.")] = None,
    undo: Annotated[list[str] | None, Option(metavar="STORY", help="With --update: take back what it taught.")] = None,
    sources: Sources = 1,
    notify: Notify = None,
    label: Label = "",
) -> None:
    """Follow an event, example stories or pasted text, and see at once what is on the topic."""
    if update is not None and (event is not None or text or notify or label or sources != 1):
        raise OptionError("--update takes only --example, --not and --undo. To change more, start a new follow.")
    if undo and update is None:
        raise OptionError("--undo needs the follow's id. Give it with --update.")
    with open_store(db, create=bool(text)) as monitor:
        examples, negatives = example or (), rejected or ()
        if update is None:
            followed = monitor.watches.follow(
                event=event,
                examples=examples,
                texts=text or (),
                rejected=negatives,
                sources=sources,
                notify=notify or (),
                label=label,
            )
        else:
            followed = teach(monitor, update, examples, negatives, undo or ())
        found = monitor.search(watch=followed.id, limit=50)
    if not wrote_records(found):
        show_stories(found)
    if found.next_offset:
        say(f"There are more: firststory search --watch {followed.id} --offset {found.next_offset}")
    say_settings(followed)
    say(f"To drop a story and its like: firststory follow --update {followed.id} --not STORY")


@app.command()
def alerts(
    db: Db = None,
    watch: Annotated[int | None, Option(metavar="ID", help="Of one watch or follow.")] = None,
    limit: Limit = 25,
    offset: Offset = 0,
    output: options.Output = None,
) -> None:
    """List the alerts that were raised, newest first, and whether they were delivered."""
    with open_store(db) as monitor:
        page = monitor.alerts(watch=watch, limit=limit, offset=offset)
    if not wrote_records(page, output):
        rows = ((when(alert.time), alert.watch, alert.event, _described(alert)) for alert in page)
        show_table(["Time", "Watch>", "Event>", "Title and reason*"], rows, "No alerts yet.")
    say_what_is_left(page)


def _described(alert: "Alert") -> "Text":
    delivery = inert(alert.delivery, "red" if alert.is_failing else "dim") if alert.delivery else None
    return stacked(with_note(alert.development or alert.title, alert.reason), delivery)
