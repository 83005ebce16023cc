"""`firststory watch`, `follow`, `watches` and `alerts`."""

from typing import Annotated

import typer
from typer import Argument, Option

from firststory.cli import monitoring as m
from firststory.cli import options
from firststory.errors import OptionError

ORDER = 130
app = typer.Typer()
watches = typer.Typer(help="List, readdress and remove watches and follows.", no_args_is_help=True)
app.add_typer(watches, name="watches")

Label = Annotated[str, Option(metavar="TEXT", help="What alerts and the digest call it.")]
WatchId = Annotated[int, Argument(metavar="ID")]


@app.command()
def watch(
    subject: Annotated[str | None, Argument(metavar="SUBJECT", help='Such as "the metal industry".')] = None,
    db: m.Db = None,
    place: m.Place = None,
    name: m.Name = None,
    about: Annotated[str | None, Option("--subject", metavar="WORDS", help="The same as SUBJECT.")] = None,
    text: m.Text = None,
    source: m.Source = None,
    tag: m.Tag = None,
    sources: m.Sources = 1,
    notify: m.Notify = None,
    label: Label = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Show what it would have raised, and add nothing.")] = False,
    days: Annotated[float, Option(metavar="N", help="How many of the store's last days a dry run covers.")] = 7,
) -> None:
    """Be alerted to anything new in a place, about a name or on a subject."""
    subject = " ".join(filter(None, [subject, about]))
    filters = {"place": place, "name": name, "subject": subject, "text": text, "source": source, "tag": tag}
    with m.opened(db, create=not dry_run) as monitor:
        if dry_run:
            if not m.wrote_records(
                hits := monitor.watches.preview(days=days, sources=sources, limit=10_000, **filters)
            ):
                from firststory.cli import screens

                rows = (
                    (hit.event.id, screens.when(hit.event.first), screens.noted(hit.event.title, hit.reason))
                    for hit in hits
                )
                screens.table(["Event>", "First (UTC)", "Title and reason*"], rows)
            m.say(f"Alerts that it would have raised in the store's last {days:g} days: {len(hits):,}.")
            return
        added = monitor.watches.add(sources=sources, notify=notify or (), label=label, **filters)
    m.wrote_records([added])
    m.say(f"Watch {added.id}: {added.label}. Alerts go to {', '.join(added.notify) or '`firststory alerts` only'}.")
    if subject:
        from firststory.monitor.subjects import explained

        m.say(f"It looks for: {explained(subject)}.")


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
    m.say(f"Follow {followed.id}: {followed.label}")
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
def notify(watch: WatchId, urls: Annotated[list[str] | None, Argument(metavar="URL")] = None, db: m.Db = None) -> None:
    """Replace a watch's Apprise addresses. Undelivered alerts go to the new ones."""
    with m.opened(db) as monitor:
        changed = monitor.watches.set_notify(watch, urls or ())
        monitor.deliver()
    m.say(f"The alerts of watch {watch} go to {', '.join(changed.notify) or '`firststory alerts` only'}.")


@watches.command()
def remove(watch: WatchId, db: m.Db = None) -> None:
    """Remove a watch or a follow, and its alerts."""
    with m.opened(db) as monitor:
        m.say(f"Removed watch {watch}: {monitor.watches.remove(watch).label}")


@app.command()
def alerts(
    db: m.Db = None,
    watch: m.WatchFilter = None,
    limit: m.Limit = 25,
    offset: m.Offset = 0,
    output: options.Output = None,
) -> None:
    """The alerts that were raised, newest first, and whether they were delivered."""
    with m.opened(db) as monitor:
        page = monitor.alerts(watch=watch, limit=limit, offset=offset)
    if not m.wrote_records(page, output):
        from firststory.cli import screens

        rows = []
        for one in page:
            waiting = f". Not delivered: {one.error or 'not yet tried'}" * bool(one.pending)
            rows.append((screens.when(one.time), one.watch, one.event, screens.noted(one.title, one.reason + waiting)))
        screens.table(["Time (UTC)", "Watch>", "Event>", "Title and reason*"], rows, "No alerts yet.")
    m.say_what_is_left(page)
