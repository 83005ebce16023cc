"""The command line: parse, call the library, render. Commands import what is slow only when they run."""

import pkgutil
import sys
from importlib import import_module

import typer

from firststory.cli import commands
from firststory.errors import FirstStoryError


def build_app() -> typer.Typer:
    """Gather the `app` of every module in `commands`, in the order of their `ORDER`."""
    app = typer.Typer(
        help="Find first stories, events and storylines in news.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # rich's help screen takes three times as long
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    modules = (import_module(f"{commands.__name__}.{found.name}") for found in pkgutil.iter_modules(commands.__path__))
    for module in sorted(modules, key=lambda module: module.ORDER):
        app.add_typer(module.app)
    return app


def main() -> None:
    try:
        build_app()(prog_name="firststory")
    except FirstStoryError as error:
        sys.exit(f"firststory: {error}")
