"""`firststory watch`, `follow`, `watches` and `alerts`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli import store as m
from firststory.core.errors import OptionError

if TYPE_CHECKING:
    from firststory.monitor.alerts.watches import Watch

ORDER = 130
app = typer.Typer()
watches = typer.Typer(help="List, change, test and remove watches and follows.", no_args_is_help=True)
app.add_typer(watches, name="watches")

Label = Annotated[str, Option(metavar="TEXT", help="What alerts and the digest call it.")]
WatchId = Annotated[int, Argument(metavar="ID")]


@app.command()
@m.filtered("since", "until", "watch")
def watch(
    about: Annotated[str | None, Argument(metavar="SUBJECT", help='Such as "the metal industry".')] = None,
    db: m.Db = None,
    sources: m.Sources = 1,
    notify: m.Notify = None,
    label: Label = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Show what it would have raised, and add nothing.")] = False,
    days: Annotated[float, Option(metavar="N", help="How many of the store's last days a dry run covers.")] = 7,
    **filters: Any,
) -> None:
    """Be alerted to anything new in a place, about a name or on a subject."""
    filters["subject"] = " ".join(filter(None, [about, filters["subject"]]))
    with m.opened(db, create=not dry_run) as monitor:
        if dry_run:
            hits = monitor.watches.preview(days=days, sources=sources, limit=10_000, **filters)
            if not m.wrote_records(hits):
                from firststory.cli import screens

                screens.hits(hits)
            m.say(f"Alerts that it would have raised in the store's last {days:g} days: {len(hits):,}.")
        else:
            added = monitor.watches.add(sources=sources, notify=notify or (), label=label, **filters)
            m.wrote_records([added])
            _say_settings(added)
        if filters["subject"]:
            from firststory.monitor.queries.subjects import explained

            m.say(f"It looks for: {explained(filters['subject'])}.")
        if filters["place"]:
            from firststory.monitor.queries.filters import alternatives

            for taken, *others in map(monitor.find_place, alternatives(filters["place"])):
                if others:
                    m.say(f'The place is the {taken.kind} {taken.label}. For the other, write "{others[0].label}".')


@app.command()
def follow(
    event: Annotated[int | None, Argument(metavar="EVENT", help="An event to follow.")] = None,
    db: m.Db = None,
    example: Annotated[list[str] | None, Option(metavar="STORY", help="A story on the topic. Repeatable.")] = None,
    text: Annotated[list[str] | None, Option("--text", metavar="TEXT", help="Pasted text on the topic.")] = None,
    rejected: Annotated[list[str] | None, Option("--not", metavar="STORY", help="Not this story. Repeatable.")] = None,
    update: Annotated[int | None, Option(metavar="ID", help="Give --example and --not to an existing follow.")] = None,
    sources: m.Sources = 1,
    notify: m.Notify = None,
    label: Label = "",
) -> None:
    """Follow an event, example stories or pasted text, and see at once what is on the topic."""
    if update is not None and (event is not None or text or notify or label or sources != 1):
        raise OptionError("--update takes only --example and --not. To change more, start a new follow.")
    with m.opened(db, create=bool(text)) as monitor:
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
    if not m.wrote_records(found):
        from firststory.cli import screens

        screens.stories(found)
    if found.next_offset:
        m.say(f"There are more: firststory search --watch {followed.id} --offset {found.next_offset}")
    _say_settings(followed)
    m.say(f"To drop a story and its like: firststory follow --update {followed.id} --not STORY")


@watches.command("list")
def list_watches(db: m.Db = None, output: options.Output = None) -> None:
    """Show each watch and follow."""
    with m.opened(db) as monitor:
        if not m.wrote_records(listed := monitor.watches.all(), output):
            from firststory.cli import screens

            rows = ((one.id, one.kind, one.sources, one.label, ", ".join(one.notify)) for one in listed)
            screens.table(["Id>", "Kind", "Sources>", "Label*", "Alerts go to*"], rows, "No watches or follows yet.")


@watches.command()
def change(
    watch: WatchId,
    db: m.Db = None,
    notify: Annotated[
        list[str] | None, Option(metavar="URL", help='In place of its addresses. Repeatable; "" for none.')
    ] = None,
    sources: Annotated[int | None, Option(metavar="N", help="Only once this many independent sources report.")] = None,
    label: Label = "",
) -> None:
    """Change a watch's addresses, sources or label. Undelivered alerts go to the new addresses."""
    with m.opened(db) as monitor:
        _say_settings(monitor.watches.change(watch, notify=notify or None, sources=sources, label=label))
        monitor.deliver()


@watches.command()
def test(watch: WatchId, db: m.Db = None) -> None:
    """Send a trial message to a watch's addresses."""
    with m.opened(db) as monitor:
        if errors := monitor.watches.test(watch):
            raise OptionError(f"{'; '.join(errors)}. To correct it: firststory watches change {watch} --notify URL")
    m.say(f"Every address of watch {watch} accepted the message.")


@watches.command()
def remove(watch: WatchId, db: m.Db = None) -> None:
    """Remove a watch or a follow, and its alerts."""
    with m.opened(db) as monitor:
        m.say(f"Removed watch {watch}: {monitor.watches.remove(watch).label}")


@app.command()
def alerts(
    db: m.Db = None,
    watch: Annotated[int | None, Option(metavar="ID", help="Of one watch or follow.")] = None,
    limit: m.Limit = 25,
    offset: m.Offset = 0,
    output: options.Output = None,
) -> None:
    """The alerts that were raised, newest first, and whether they were delivered."""
    with m.opened(db) as monitor:
        page = monitor.alerts(watch=watch, limit=limit, offset=offset)
    if not m.wrote_records(page, output):
        from firststory.cli import screens

        screens.alerts(page)
    m.say_what_is_left(page)


def _say_settings(watch: "Watch") -> None:
    which = f"Alerts on events with {watch.sources} independent sources" if watch.sources > 1 else "Alerts"
    where = ", ".join(watch.notify) or "`firststory alerts` only"
    m.say(f"{watch.kind.title()} {watch.id}: {watch.label}. {which} go to {where}")
