from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.help import CommandGroup
from firststory.cli.output import inert, say, show_table, stacked, when, with_note, wrote_records
from firststory.cli.store import Db, open_store, write_document
from firststory.core.wording import joined

if TYPE_CHECKING:
    from rich.text import Text

    from firststory.store.records import Feed

app = typer.Typer()
feeds = typer.Typer(
    help="Add, remove and list the monitor's feeds; read and write OPML.", no_args_is_help=True, cls=CommandGroup
)
app.add_typer(feeds, name="feeds")

_HEALTH = {"ok": "green", "failing": "red", "quiet": "yellow", "new": "cyan"}


@feeds.command()
def add(
    urls: Annotated[list[str], Argument(metavar="URL", help="RSS, Atom or JSON feeds.")],
    db: Db = None,
    title: Annotated[str, Option(metavar="TEXT", help="The feed's own unless told.")] = "",
    tag: Annotated[list[str] | None, Option(metavar="NAME", help="A tag to filter by. Repeatable.")] = None,
    full_text: Annotated[bool, Option("--full-text", help="Fetch each article too (the fulltext extra).")] = False,
) -> None:
    """Subscribe to feeds. What they have at the first poll raises no alerts."""
    from firststory.monitor.feeds.addresses import feed_url

    checked = list(map(feed_url, urls))
    with open_store(db, create=True) as monitor:
        added = [monitor.feeds.add(url, title=title, tags=tag or (), full_text=full_text) for url in checked]
    wrote_records(added)
    for feed in added:
        say(f"Feed {feed.id} is {feed.url}. `firststory poll` fetches it.")


@feeds.command()
def remove(feed: Annotated[list[str], Argument(metavar="FEED", help="Ids or addresses.")], db: Db = None) -> None:
    """Stop polling feeds. Their stories stay, and their undecided items go."""
    with open_store(db) as monitor:
        for found in {monitor.feeds.get(one) for one in feed}:
            say(f"Removed feed {found.id}, {monitor.feeds.remove(found.id).url}.")


@feeds.command("list")
def list_feeds(db: Db = None, output: options.Output = None) -> None:
    """Show each feed and its health."""
    with open_store(db) as monitor:
        if not wrote_records(listed := monitor.feeds.all(), output):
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
                "No feeds yet. Try: firststory feeds add URL",
            )


@feeds.command("import")
def import_opml(file: Annotated[Path, Argument(metavar="FILE.opml")], db: Db = None) -> None:
    """Subscribe to the feeds of an OPML file. Its folders become tags."""
    with open_store(db, create=True) as monitor:
        results = monitor.feeds.import_opml(file)
    if not wrote_records(results):
        rows = (
            (one.outcome, with_note(one.url, ", ".join(one.feed.tags) if one.feed else one.error)) for one in results
        )
        show_table(["Outcome", "Feed*"], rows, f"{file} lists no feeds.")
    outcomes = [one.outcome for one in results]
    counts = "; ".join(f"{outcome}: {outcomes.count(outcome)}" for outcome in ("added", "known", "refused"))
    say(f"Feeds {counts}. `firststory poll` fetches them, and says which do not work.")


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
    return stacked(with_note(feed.title or feed.url, details), set_aside, error)
