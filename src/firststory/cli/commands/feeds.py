import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.help import CommandGroup
from firststory.cli.output import inert, is_terminal, say, show_table, stacked, when, with_note, wrote_records
from firststory.cli.store import NO_FEEDS, Db, open_store, write_document
from firststory.core.errors import OptionError
from firststory.core.wording import joined

if TYPE_CHECKING:
    from rich.text import Text

    from firststory.monitor.feeds.offers import ChoiceError, Offer
    from firststory.monitor.feeds.subscriptions import Subscribed
    from firststory.store.records import Feed

app = typer.Typer()
feeds = typer.Typer(
    help="Add, edit and list the monitor's feeds; read and write OPML.", no_args_is_help=True, cls=CommandGroup
)
app.add_typer(feeds, name="feeds")

_HEALTH = {"ok": "green", "failing": "red", "quiet": "yellow", "new": "cyan", "paused": "dim"}
Named = Annotated[list[str], Argument(metavar="FEED", help="Ids or addresses.")]


@feeds.command()
def add(
    urls: Annotated[list[str], Argument(metavar="URL", help="RSS, Atom or JSON feeds, or sites that offer one.")],
    db: Db = None,
    title: Annotated[str, Option(metavar="TEXT", help="The feed's own unless told.")] = "",
    tag: Annotated[list[str] | None, Option(metavar="NAME", help="A tag to filter by. Repeatable.")] = None,
    full_text: Annotated[bool, Option("--full-text", help="Fetch each article too (the fulltext extra).")] = False,
) -> None:
    """Subscribe to feeds. What they have at the first poll raises no alerts."""
    from firststory.monitor.feeds.addresses import feed_url
    from firststory.monitor.feeds.offers import ChoiceError

    checked, added, refusals = list(map(feed_url, urls)), [], []
    with open_store(db, create=True) as monitor:
        subscribe = partial(monitor.feeds.add, title=title, tags=tag or (), full_text=full_text)
        for url in checked:
            try:
                added.append(subscribe(url, look=True))
            except OptionError as error:
                if isinstance(error, ChoiceError) and is_terminal() and sys.stdin.isatty():
                    added += [subscribe(error.address(offer)) for offer in _choose(error)]
                else:
                    refusals.append(error.message)
    wrote_records(added)
    for feed in added:
        outlook = f"It could not be read: {feed.error}." if feed.error else "`firststory poll` fetches it."
        say(f"Feed {feed.id} is {feed.url}. {outlook}")
    if refusals:
        raise OptionError("\n".join(refusals))


def _choose(choice: "ChoiceError") -> list["Offer"]:
    numbered = {str(number): offer for number, offer in enumerate(choice.offers, 1)}
    rows = ((number, offer.items, with_note(offer.title, offer.url)) for number, offer in numbered.items())
    show_table(["No.>", "Items>", "This site's feeds*"], rows)
    while not set(typed := typer.prompt("Which ones", "1").replace(",", " ").split()) <= numbered.keys():
        say(f"Give numbers from 1 to {len(numbered)}.")
    return [numbered[number] for number in typed]


@feeds.command()
def starter(
    groups: Annotated[
        list[str] | None, Argument(metavar="GROUP", help="Such as en/world, or de for all in German.")
    ] = None,
    db: Db = None,
) -> None:
    """List well-known public feeds by language and subject, or add some."""
    from firststory.monitor.feeds.starter import by_group, read

    if groups:
        with open_store(db, create=True) as monitor:
            _report_subscribed(monitor.feeds.add_starters(groups))
    elif not wrote_records(listed := read()):
        rows = ((group, ", ".join(one.title for one in members)) for group, members in by_group(listed).items())
        show_table(["Group", "Feeds*"], rows)
        say(f"To add a group: firststory feeds starter {listed[0].group}")


@feeds.command()
def edit(
    feed: Annotated[str, Argument(metavar="FEED", help="Its id or its address.")],
    db: Db = None,
    url: Annotated[str | None, Option("--url", metavar="URL", help="Its new address.")] = None,
    user: Annotated[str | None, Option(metavar="NAME", help="The user name that its server asks for.")] = None,
    password: Annotated[bool, Option("--password", help="Ask for a new password, or read it from stdin.")] = False,
    no_login: Annotated[bool, Option("--no-login", help="Remove its user name and password.")] = False,
    title: Annotated[str | None, Option(metavar="TEXT", help='Its name. "" brings back its own.')] = None,
    tag: Annotated[
        list[str] | None, Option(metavar="NAME", help='Replaces its tags. Repeatable, and "" leaves none.')
    ] = None,
    full_text: Annotated[bool | None, Option(help="Fetch each article too.", show_default=False)] = None,
) -> None:
    """Change a feed's address, login, title or tags. It keeps its stories."""
    if no_login and (password or user):
        raise OptionError("--no-login removes the login. Leave out either it, or --user and --password.")
    with open_store(db) as monitor:
        found = monitor.feeds.get(feed)
        user, secret = ("", "") if no_login else (user, _read_password() if password else None)
        changed = monitor.feeds.change(
            found.id, url=url, user=user, password=secret, title=title, tags=tag or None, full_text=full_text
        )
    if not wrote_records([changed]):
        show_table(["Id>", "Feed*"], [(changed.id, _described(changed))])


def _read_password() -> str:
    """Never an argument, because other users of the machine can see those."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, err=True))
    if not (password := sys.stdin.readline().rstrip("\r\n")):
        raise OptionError("--password found no password on stdin. Pipe it in, or run the command on a terminal.")
    return password


@feeds.command()
def pause(feed: Named, db: Db = None) -> None:
    """Leave feeds out of polls until they are resumed."""
    _set_paused(feed, db, paused=True)


@feeds.command()
def resume(feed: Named, db: Db = None) -> None:
    """Poll paused feeds again."""
    _set_paused(feed, db, paused=False)


def _set_paused(named: list[str], db: Path | None, *, paused: bool) -> None:
    with open_store(db) as monitor:
        ids = sorted({monitor.feeds.get(one).id for one in named})
        wrote_records(changed := [monitor.feeds.change(id, paused=paused) for id in ids])
    for feed in changed:
        say(f"{'Paused' if paused else 'Resumed'} feed {feed.id}, {feed.name}.")


@feeds.command()
def remove(feed: Named, db: Db = None) -> None:
    """Stop polling feeds. Their stories stay, and their undecided items go."""
    with open_store(db) as monitor:
        for found in {monitor.feeds.get(one) for one in feed}:
            say(f"Removed feed {found.id}, {monitor.feeds.remove(found.id).url}.")


@feeds.command("list")
def list_feeds(
    search: Annotated[list[str] | None, Argument(metavar="WORD", help="Of a title, address, tag or health.")] = None,
    db: Db = None,
    output: options.Output = None,
) -> None:
    """Show each feed and its health."""
    with open_store(db) as monitor:
        if not wrote_records(listed := monitor.feeds.all(" ".join(search or ())), output):
            rows = (
                (
                    feed.id,
                    inert(feed.health, _HEALTH[feed.health]),
                    f"{feed.stories:,}",
                    when(feed.succeeded),
                    _described(feed),
                )
                for feed in listed
            )
            show_table(
                ["Id>", "Health", "Stories>", "Fetched", "Feed*"],
                rows,
                "No feed matches." if search else NO_FEEDS,
            )


@feeds.command("import")
def import_opml(file: Annotated[Path, Argument(metavar="FILE.opml")], db: Db = None) -> None:
    """Subscribe to the feeds of an OPML file. Its folders become tags."""
    with open_store(db, create=True) as monitor:
        _report_subscribed(monitor.feeds.import_opml(file))


def _report_subscribed(results: Sequence["Subscribed"]) -> None:
    if not wrote_records(results):
        rows = ((one.outcome, with_note(one.url, ", ".join(one.feed.tags))) for one in results if one.feed)
        show_table(["Outcome", "Feed*"], rows, "The list has no feed that can be added.")
    for one in results:
        if one.error:
            say(one.refusal)
    outcomes = [one.outcome for one in results]
    counts = "; ".join(f"{outcome}: {outcomes.count(outcome)}" for outcome in ("added", "known", "refused"))
    say(f"Feeds {counts}. `firststory poll` or `serve` fetches them, and says which do not work.")


@feeds.command("export")
def export_opml(
    db: Db = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE.opml")] = None,
    secrets: Annotated[bool, Option("--secrets", help="Keep the passwords and keys in addresses.")] = False,
) -> None:
    """Write the feeds as OPML."""
    with open_store(db) as monitor:
        write_document(monitor.feeds.export_opml(secrets=secrets), output, monitor)
        if not secrets and any("***" in feed.url for feed in monitor.feeds.all()):
            say("Passwords and keys were replaced by ***. To move these feeds elsewhere, add --secrets.")


def _described(feed: "Feed") -> "Text":
    details = joined(feed.title and feed.url, feed.moved and f"now at {feed.moved}", ", ".join(feed.tags))
    set_aside = inert(f"Items set aside: {feed.set_aside:,}", "red") if feed.set_aside else None
    error = inert(f"{feed.error} ({feed.failures}×)", "red") if feed.error else None
    waiting = inert(f"Waiting until {when(feed.waiting_until)}", "yellow") if feed.waiting_until else None
    return stacked(with_note(feed.name, details), set_aside, error, waiting)
