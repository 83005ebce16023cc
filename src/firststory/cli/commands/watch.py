"""`firststory watch`, `follow`, `watches` and `alerts`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.help import CommandGroup
from firststory.cli.output import inert, say, show_table, stacked, when, with_note, wrote_records
from firststory.cli.store import Db, Limit, Offset, open_store, say_what_is_left, show_stories, with_filters
from firststory.core.errors import OptionError

if TYPE_CHECKING:
    from rich.text import Text

    from firststory.monitor.alerts.watches import Watch
    from firststory.store.records import Alert

app = typer.Typer()
watches = typer.Typer(help="List, change, test and remove watches and follows.", no_args_is_help=True, cls=CommandGroup)
app.add_typer(watches, name="watches")

Sources = Annotated[int, Option(metavar="N", help="Only once this many independent sources report it.")]
Notify = Annotated[
    list[str] | None, Option(metavar="URL", help="Send alerts to a webhook or an Apprise address. Repeatable.")
]
Label = Annotated[str, Option(metavar="TEXT", help="What alerts and the digest call it.")]
WatchId = Annotated[int, Argument(metavar="ID")]


@app.command()
@with_filters("since", "until", "watch", "feed")
def watch(
    about: Annotated[str | None, Argument(metavar="SUBJECT", help='Such as "the metal industry".')] = None,
    db: Db = None,
    sources: Sources = 1,
    notify: Notify = None,
    label: Label = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Show what it would have raised, and add nothing.")] = False,
    days: Annotated[float, Option(metavar="N", help="How many of the store's last days a dry run covers.")] = 7,
    **filters: Any,
) -> None:
    """Get alerts on anything new in a place, about a name or on a subject."""
    filters["subject"] = " ".join(filter(None, [about, filters["subject"]]))
    with open_store(db, create=not dry_run) as monitor:
        if dry_run:
            hits = monitor.watches.preview(days=days, sources=sources, limit=10_000, **filters)
            if not wrote_records(hits):
                rows = ((hit.event.id, when(hit.event.first), with_note(hit.headline, hit.reason)) for hit in hits)
                show_table(["Event>", "First", "Title and reason*"], rows, "Nothing matches.")
            say(f"Alerts that it would have raised in the store's last {days:g} days: {len(hits):,}.")
        else:
            added = monitor.watches.add(sources=sources, notify=notify or (), label=label, **filters)
            wrote_records([added])
            _say_settings(added)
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
    sources: Sources = 1,
    notify: Notify = None,
    label: Label = "",
) -> None:
    """Follow an event, example stories or pasted text, and see at once what is on the topic."""
    if update is not None and (event is not None or text or notify or label or sources != 1):
        raise OptionError("--update takes only --example and --not. To change more, start a new follow.")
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
            followed = monitor.watches.teach(update, examples=examples, rejected=negatives)
        found = monitor.search(watch=followed.id, limit=50)
    if not wrote_records(found):
        show_stories(found)
    if found.next_offset:
        say(f"There are more: firststory search --watch {followed.id} --offset {found.next_offset}")
    _say_settings(followed)
    say(f"To drop a story and its like: firststory follow --update {followed.id} --not STORY")


@watches.command("list")
def list_watches(db: Db = None, output: options.Output = None) -> None:
    """Show each watch and follow."""
    with open_store(db) as monitor:
        if not wrote_records(listed := monitor.watches.all(), output):
            rows = ((one.id, one.kind, one.sources, one.label, ", ".join(one.notify)) for one in listed)
            show_table(["Id>", "Kind", "Sources>", "Label*", "Alerts go to*"], rows, "No watches or follows yet.")


@watches.command()
def change(
    watch: WatchId,
    db: Db = None,
    notify: Annotated[
        list[str] | None, Option(metavar="URL", help='In place of its addresses. Repeatable; "" for none.')
    ] = None,
    sources: Annotated[int | None, Option(metavar="N", help="Only once this many independent sources report.")] = None,
    label: Label = "",
) -> None:
    """Change a watch's addresses, sources or label. Undelivered alerts go to the new addresses."""
    with open_store(db) as monitor:
        _say_settings(monitor.watches.change(watch, notify=notify or None, sources=sources, label=label))
        monitor.deliver()


@watches.command()
def test(watch: WatchId, db: Db = None) -> None:
    """Send a trial message to a watch's addresses."""
    with open_store(db) as monitor:
        if errors := monitor.watches.test(watch):
            raise OptionError(f"{'; '.join(errors)}. To correct it: firststory watches change {watch} --notify URL")
    say(f"Every address of watch {watch} accepted the message.")


@watches.command()
def remove(watch: WatchId, db: Db = None) -> None:
    """Remove a watch or a follow, and its alerts."""
    with open_store(db) as monitor:
        say(f"Removed watch {watch}: {monitor.watches.remove(watch).label}")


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


def _say_settings(watch: "Watch") -> None:
    which = f"Alerts on events with {watch.sources} independent sources" if watch.sources > 1 else "Alerts"
    where = ", ".join(watch.notify) or "`firststory alerts` only"
    say(f"{watch.kind.title()} {watch.id}: {watch.label}. {which} go to {where}")


def _described(alert: "Alert") -> "Text":
    trouble = inert(f"{'Rejected' if alert.rejected else 'Not delivered'}: {alert.error or 'not yet tried'}", "red")
    return stacked(with_note(alert.title, alert.reason), trouble if alert.pending or alert.rejected else None)
