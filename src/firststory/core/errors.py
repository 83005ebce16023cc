"""One error family. A message gives the place, the value and the remedy."""

from importlib import import_module
from types import ModuleType

_READING_OPTIONS = {
    "--map": 'columns={"FIELD": "COLUMN"}',
    "--day-first": "day_first=True or False",
    "--format": 'format="NAME"',
    "--encoding": 'encoding="NAME"',
}


class FirstStoryError(Exception):
    """Something that the user can put right. The command line prints it without a traceback."""


class InputError(FirstStoryError, ValueError):
    """Stories, labels or a saved file that are broken, ambiguous or past a limit."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        # A note shows in a traceback, and not on the command line.
        if options := [option for flag, option in _READING_OPTIONS.items() if f" {flag}" in message]:
            self.add_note(f"In Python, pass firststory.read(your_input, {', '.join(options)}) in place of your input.")


class OptionError(FirstStoryError, ValueError):
    """An option that is unknown, out of range or at odds with another."""


class NotFoundError(FirstStoryError, LookupError):
    """A story, event or place that was asked for and is not there."""


class MissingExtraError(FirstStoryError, ImportError):
    """A feature whose optional packages or model are not installed."""


class StoreError(FirstStoryError):
    """A store that is foreign, newer, damaged or cannot be written."""


class BusyError(StoreError):
    """A store that another writer has held for too long. Trying again may work."""


class NoSpaceError(StoreError):
    """A store that cannot be written because its disk is full or failing."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a package that one of firststory's extras provides, or say how to get it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'{module} is not installed. Add the "{extra}" extra: in a firststory checkout, pip install ".[{extra}]"'
        ) from error
