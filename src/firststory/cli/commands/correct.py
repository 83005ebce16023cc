"""`firststory merge`, `split`, `move`, `rename`, `undo` and `corrections`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from firststory.cli import store as m

if TYPE_CHECKING:
    from firststory.store.records import Correction

ORDER = 140
app = typer.Typer()


@app.command()
def merge(
    events: Annotated[list[int], Argument(metavar="EVENT")],
    db: m.Db = None,
    into: Annotated[int | None, Option(metavar="EVENT", help="The one that remains. The first unless told.")] = None,
) -> None:
    """Make one event of several. The others' ids then lead to it."""
    with m.opened(db) as monitor:
        _done(monitor.corrections.merge(events, into=events[0] if into is None else into))


@app.command()
def split(stories: m.Stories, db: m.Db = None) -> None:
    """Make a new event of some of an event's stories."""
    with m.opened(db) as monitor:
        _done(monitor.corrections.split(stories))


@app.command()
def move(stories: m.Stories, to: Annotated[int, Option(metavar="EVENT")], db: m.Db = None) -> None:
    """Move stories to another event."""
    with m.opened(db) as monitor:
        _done(monitor.corrections.move(stories, to=to))


@app.command()
def rename(
    event: Annotated[int, Argument(metavar="EVENT")], title: Annotated[str, Argument(metavar="TITLE")], db: m.Db = None
) -> None:
    """Give an event a title of your own."""
    with m.opened(db) as monitor:
        _done(monitor.corrections.rename(event, title))


@app.command()
def undo(correction: Annotated[int | None, Argument(metavar="CORRECTION")] = None, db: m.Db = None) -> None:
    """Take back a merge, split, move or rename: the latest unless told."""
    with m.opened(db) as monitor:
        undone = monitor.corrections.undo(correction)
    m.wrote_records([undone])
    m.say(f"Undone: {undone.description}.")


@app.command()
def corrections(db: m.Db = None) -> None:
    """List the corrections that were made."""
    with m.opened(db) as monitor:
        if not m.wrote_records(listed := monitor.corrections.all()):
            from firststory.cli import screens

            rows = ((one.id, screens.when(one.time), one.description, "undone" if one.undone else "") for one in listed)
            screens.table(["Id>", "Time (UTC)", "Correction*", ""], rows, "No corrections yet.")


def _done(correction: "Correction") -> None:
    m.wrote_records([correction])
    m.say(f"{correction.description}. To take it back: firststory undo {correction.id}")
