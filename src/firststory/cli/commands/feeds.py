"""`firststory feeds`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli import store as m

ORDER = 100
app = typer.Typer()
feeds = typer.Typer(help="Add, remove and list the monitor's feeds; read and write OPML.", no_args_is_help=True)
app.add_typer(feeds, name="feeds")


@feeds.command()
def add(
    urls: Annotated[list[str], Argument(metavar="URL", help="RSS, Atom or JSON feeds.")],
    db: m.Db = None,
    title: Annotated[str, Option(metavar="TEXT", help="The feed's own unless told.")] = "",
    tag: Annotated[list[str] | None, Option(metavar="NAME", help="A tag to filter by. Repeatable.")] = None,
    full_text: Annotated[bool, Option("--full-text", help="Fetch each article too (the fulltext extra).")] = False,
) -> None:
    """Subscribe to feeds. What they have at the first poll raises no alerts."""
    from firststory.monitor.feeds.addresses import feed_url

    checked = list(map(feed_url, urls))
    with m.opened(db, create=True) as monitor:
        added = [monitor.feeds.add(url, title=title, tags=tag or (), full_text=full_text) for url in checked]
    m.wrote_records(added)
    for feed in added:
        m.say(f"Feed {feed.id} is {feed.url}. `firststory poll` fetches it.")


@feeds.command()
def remove(feed: Annotated[list[str], Argument(metavar="FEED", help="Ids or addresses.")], db: m.Db = None) -> None:
    """Stop polling feeds. Their stories stay, and their undecided items go."""
    with m.opened(db) as monitor:
        for found in {monitor.feeds.get(one) for one in feed}:
            m.say(f"Removed feed {found.id}, {monitor.feeds.remove(found.id).url}.")


@feeds.command("list")
def list_feeds(db: m.Db = None, output: options.Output = None) -> None:
    """Show each feed and its health."""
    with m.opened(db) as monitor:
        if not m.wrote_records(listed := monitor.feeds.all(), output):
            from firststory.cli import screens

            screens.feeds(listed)


@feeds.command("import")
def import_opml(file: Annotated[Path, Argument(metavar="FILE.opml")], db: m.Db = None) -> None:
    """Subscribe to the feeds of an OPML file. Its folders become tags."""
    with m.opened(db, create=True) as monitor:
        results = monitor.feeds.import_opml(file)
    if not m.wrote_records(results):
        from firststory.cli import screens

        rows = (
            (one.outcome, screens.noted(one.url, ", ".join(one.feed.tags) if one.feed else one.error))
            for one in results
        )
        screens.table(["Outcome", "Feed*"], rows, f"{file} lists no feeds.")
    outcomes = [one.outcome for one in results]
    counts = "; ".join(f"{outcome}: {outcomes.count(outcome)}" for outcome in ("added", "known", "refused"))
    m.say(f"Feeds {counts}. `firststory poll` fetches them, and says which do not work.")


@feeds.command("export")
def export_opml(
    db: m.Db = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE.opml")] = None,
    secrets: Annotated[bool, Option("--secrets", help="Keep the passwords and keys in addresses.")] = False,
) -> None:
    """Write the feeds as OPML."""
    with m.opened(db) as monitor:
        m.write_document(monitor.feeds.export_opml(secrets=secrets), output, monitor)
        if not secrets and any("***" in feed.url for feed in monitor.feeds.all()):
            m.say("Passwords and keys were replaced by ***. To move these feeds elsewhere, add --secrets.")
