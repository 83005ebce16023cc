"""`firststory merge`, `split`, `move`, `rename`, `undo` and `corrections`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from firststory.cli.output import say, show_table, when, with_note, wrote_records
from firststory.cli.store import Db, open_store
from firststory.core.wording import joined

if TYPE_CHECKING:
    from rich.text import Text

    from firststory.store.records import Correction

app = typer.Typer()

Stories = Annotated[list[str], Argument(metavar="STORY", help="Numbers, as `show` gives them, or ids or links.")]


@app.command()
def merge(
    events: Annotated[list[int], Argument(metavar="EVENT")],
    db: Db = None,
    into: Annotated[int | None, Option(metavar="EVENT", help="The one that remains. The first unless told.")] = None,
) -> None:
    """Make one event of several. The others' ids then lead to it."""
    with open_store(db) as monitor:
        _done(monitor.corrections.merge(events, into=events[0] if into is None else into))


@app.command()
def split(stories: Stories, db: Db = None) -> None:
    """Make a new event of some of an event's stories."""
    with open_store(db) as monitor:
        _done(monitor.corrections.split(stories))


@app.command()
def move(stories: Stories, to: Annotated[int, Option(metavar="EVENT")], db: Db = None) -> None:
    """Move stories to another event."""
    with open_store(db) as monitor:
        _done(monitor.corrections.move(stories, to=to))


@app.command()
def rename(
    event: Annotated[int, Argument(metavar="EVENT")], title: Annotated[str, Argument(metavar="TITLE")], db: Db = None
) -> None:
    """Give an event a title of your own."""
    with open_store(db) as monitor:
        _done(monitor.corrections.rename(event, title))


@app.command()
def undo(correction: Annotated[int | None, Argument(metavar="CORRECTION")] = None, db: Db = None) -> None:
    """Take back a merge, split, move or rename: the latest unless told."""
    with open_store(db) as monitor:
        undone = monitor.corrections.undo(correction)
    wrote_records([undone])
    say(f"Undone: {undone.description}.")


@app.command()
def corrections(db: Db = None) -> None:
    """List the corrections that were made."""
    with open_store(db) as monitor:
        if not wrote_records(listed := monitor.corrections.all()):
            rows = ((one.id, when(one.time), _told(one), "undone" if one.undone else "") for one in listed)
            show_table(["Id>", "Time", "Correction*", ""], rows, "No corrections yet.")


def _told(correction: "Correction") -> "Text":
    return with_note(correction.description, joined("; ".join(correction.headlines), correction.title, by=" → "))


def _done(correction: "Correction") -> None:
    wrote_records([correction])
    say(f"{correction.description}. To take it back: firststory undo {correction.id}")
