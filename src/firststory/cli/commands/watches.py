"""`firststory watches`: list, edit, pause and remove watches and follows, and manage their addresses."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.help import CommandGroup
from firststory.cli.lessons import list_lessons
from firststory.cli.output import say, show_table, wrote_records
from firststory.cli.store import Db, open_store, with_filters
from firststory.core.errors import OptionError
from firststory.core.wording import counted, joined

if TYPE_CHECKING:
    from firststory.monitor.alerts.watches import Watch

app = typer.Typer()
watches = typer.Typer(help="List, edit, pause and remove watches and follows.", no_args_is_help=True, cls=CommandGroup)
app.add_typer(watches, name="watches")

WatchId = Annotated[int, Argument(metavar="ID")]
Bundle = Annotated[str | None, Option(metavar="WHEN", help="hourly or daily: send alerts as one message. Or none.")]
At = Annotated[str | None, Option(metavar="HH:MM", help="When a daily bundle is sent. At first, 07:00.")]
Quiet = Annotated[str | None, Option(metavar="HOURS", help="Send nothing in these, such as 22:00-07:00. Or none.")]


@watches.command("list")
def list_watches(db: Db = None, output: options.Output = None) -> None:
    """Show each watch and follow."""
    with open_store(db) as monitor:
        if not wrote_records(listed := monitor.watches.all(), output):
            rows = ((one.id, one.kind, one.sources, one.label, _sending(one)) for one in listed)
            show_table(["Id>", "Kind", "Sources>", "Label*", "Alerts*"], rows, "No watches or follows yet.")


@watches.command()
@with_filters("since", "until", "watch")
def change(
    watch: WatchId,
    db: Db = None,
    notify: Annotated[
        list[str] | None, Option(metavar="URL", help='In place of all its addresses. Repeatable; "" for none.')
    ] = None,
    sources: Annotated[int | None, Option(metavar="N", help="Only once this many independent sources report.")] = None,
    label: Annotated[str, Option(metavar="TEXT", help="What alerts and the digest call it.")] = "",
    breaking: Annotated[
        bool | None, Option("--breaking/--no-breaking", help="Only events that gather sources unusually fast.")
    ] = None,
    bundle: Bundle = None,
    at: At = None,
    quiet: Quiet = None,
    **filters: Any,
) -> None:
    """Edit a watch, and keep its alerts. What you give is replaced, and a filter given as "" is removed."""
    with open_store(db) as monitor:
        latest = max((alert.id for alert in monitor.alerts(watch=watch, limit=1)), default=0)
        settings: dict[str, Any] = filters | {"breaking": breaking, "bundle": bundle, "at": at, "quiet": quiet}
        _report(monitor.watches.change(watch, notify=notify or None, sources=sources, label=label, **settings))
        if raised := len(monitor.alerts(watch=watch, after=latest, limit=10_000)):
            say(f"That raised {counted(raised, 'alert')} that had waited for more sources.")
        monitor.deliver()


@watches.command()
def pause(watch: WatchId, db: Db = None) -> None:
    """Raise and send no alerts until you resume it. It goes on listing its stories."""
    with open_store(db) as monitor:
        _report(monitor.watches.pause(watch))


@watches.command()
def resume(watch: WatchId, db: Db = None) -> None:
    """Let a paused watch raise alerts again."""
    with open_store(db) as monitor:
        _report(monitor.watches.resume(watch))
        monitor.deliver()


@watches.command("add-address")
def add_address(
    watch: WatchId,
    notify: Annotated[list[str], Argument(metavar="URL...", help="Webhooks or Apprise addresses.")],
    db: Db = None,
    name: Annotated[str, Option(metavar="TEXT", help='What to call it, such as "Night desk".')] = "",
    replacing: Annotated[int | None, Option(metavar="N", help="Remove this address, and take over its alerts.")] = None,
) -> None:
    """Send a watch's alerts to one more address."""
    with open_store(db) as monitor:
        _report(monitor.watches.add_address(watch, notify, name=name, replacing=replacing))
        monitor.deliver()


@watches.command("remove-address")
def remove_address(
    watch: WatchId, address: Annotated[int, Argument(metavar="N", help="As `list` numbers it.")], db: Db = None
) -> None:
    """Stop sending a watch's alerts to one address."""
    with open_store(db) as monitor:
        waiting = sum(one.waiting for one in monitor.watches.get(watch).addresses if one.id == address)
        _report(monitor.watches.remove_address(watch, address))
    if waiting:
        say(f"Address {address} never got {counted(waiting, 'alert')}, as `firststory alerts` shows.")


@watches.command()
def test(
    watch: WatchId,
    address: Annotated[int | None, Argument(metavar="[N]", help="One address, as `list` numbers it.")] = None,
    db: Db = None,
) -> None:
    """Send a trial message to a watch's addresses."""
    with open_store(db) as monitor:
        if errors := monitor.watches.test(watch, address):
            remedy = f"firststory watches add-address {watch} URL --replacing {address or 'N'}"
            raise OptionError(f"{'; '.join(errors)}. To correct it: {remedy}")
    say(f"{f'Address {address}' if address else 'Every address'} of watch {watch} accepted the message.")


@watches.command()
def remove(watch: WatchId, db: Db = None) -> None:
    """Remove a watch or a follow, and its alerts."""
    with open_store(db) as monitor:
        say(f"Removed watch {watch}: {monitor.watches.remove(watch).label}")


def say_settings(watch: "Watch") -> None:
    which = joined(
        "on breaking events" if watch.breaking else "on events" if watch.sources > 1 else "",
        f"with {watch.sources} independent sources" if watch.sources > 1 else "",
        by=" ",
    )
    known = " was already saved" if watch.repeated else ""
    say(f"{watch.kind.title()} {watch.id}{known}: {watch.label}. {joined('Alerts', which, by=' ')}: {_sending(watch)}")


def _report(watch: "Watch") -> None:
    wrote_records([watch])
    say_settings(watch)


def _sending(watch: "Watch") -> str:
    where = ", ".join(f"({one.id}) {one}" for one in watch.addresses)
    sending = f"sent {watch.timing}{',' * bool(watch.quiet)} to {where}" if where else "in `firststory alerts` only"
    return f"paused. Once resumed, {sending}" if watch.paused else sending


watches.command("lessons")(list_lessons)
