"""`firststory imports`."""

from typing import Annotated

import typer
from typer import Argument

from firststory.cli import options
from firststory.cli.help import CommandGroup
from firststory.cli.output import say, show_table, when, with_note, wrote_records
from firststory.cli.store import Db, Limit, open_store

app = typer.Typer()
imports = typer.Typer(help="List the files that were added, or undo one.", no_args_is_help=True, cls=CommandGroup)
app.add_typer(imports, name="imports")


@imports.command("list")
def list_imports(db: Db = None, limit: Limit = 20, output: options.Output = None) -> None:
    """Show each ingest or upload that changed the store, newest first."""
    with open_store(db) as monitor:
        listed = monitor.imports.all(limit)
    if not wrote_records(listed, output):
        rows = (
            (one.id, when(one.time), f"{one.stored:,}", f"{one.revised:,}", with_note(one.name, "undone" * one.undone))
            for one in listed
        )
        show_table(["Id>", "Time", "Stored>", "Revised>", "Files*"], rows, "No imports yet.")


@imports.command()
def undo(
    id: Annotated[int | None, Argument(metavar="ID", help="The latest unless told.")] = None, db: Db = None
) -> None:
    """Remove the stories that an import stored, and take back its revisions."""
    with open_store(db) as monitor:
        undone = monitor.imports.undo(id)
    wrote_records([undone])
    say(undone)
