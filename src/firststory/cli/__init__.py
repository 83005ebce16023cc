"""The command line: parse, call the library, render. Commands import what is slow only when they run."""

import atexit
import errno
import gc
import io
import pkgutil
import signal
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

import firststory
from firststory.cli import commands
from firststory.cli.first_run import precompiling
from firststory.cli.help import CommandGroup
from firststory.cli.output import discard_stdout
from firststory.cli.remedies import on_command_line
from firststory.core.errors import FirstStoryError
from firststory.core.wording import without_controls


def build_app() -> typer.Typer:
    """Gather the `app` of every module in `commands`."""
    app = typer.Typer(
        help="Find first stories, events and storylines in news.",
        cls=CommandGroup,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_take_version)
    for found in pkgutil.iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{found.name}").app)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print("firststory", firststory.__version__)
        raise typer.Exit


def _take_version(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    # Unwind on a kill as on Ctrl-C, so that no half-written file is left behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Libraries and batches are many objects with few cycles, so the usual pace of collection is time lost.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.setswitchinterval(0.0005)  # a thread that returns from a kernel would wait 5 ms for its turn
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a headline may have letters that the terminal lacks
    try:
        try:
            with precompiling("default"):
                build_app()(prog_name="firststory")
        finally:
            sys.stdout.flush()
    except FirstStoryError as error:
        _fail(error.worded(on_command_line))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        discard_stdout()
        sys.exit(1)
    except OSError as error:
        discard_stdout()
        remedy = " Free some space, or write somewhere else." if error.errno == errno.ENOSPC else ""
        _fail(f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.{remedy}")


def _fail(message: str) -> NoReturn:
    sys.exit("firststory: " + "\n".join(map(without_controls, message.splitlines())))
