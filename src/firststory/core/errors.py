"""One error family. A message gives the place and the value. A remedy says which option or command puts it right."""

from collections.abc import Callable
from enum import Enum
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

_READING_OPTIONS = ("columns", "day_first", "format", "encoding")


class Option(NamedTuple):
    """An option under its Python name, with an example of a value that would help."""

    name: str
    value: str | int | list[str] | dict[str, str]


class Command(Enum):
    """What a remedy can ask the user to run. The value is the call in Python."""

    ADD_FEED = "Monitor.feeds.add(URL)"
    CLUSTER = "firststory.cluster(STORIES)"
    DIGEST = "Monitor.digest()"
    INGEST = "Monitor.ingest(FILE)"
    LIST_EVENTS = "Monitor.events()"
    LIST_EXAMPLES = "firststory.evaluation.topics(STREAM)"
    LIST_FEEDS = "Monitor.feeds.all()"
    LIST_WATCHES = "Monitor.watches.all()"
    SEARCH = "Monitor.search()"
    SET_MODEL = "Monitor.configure(model=FILE)"


Wording = Callable[[Option | Command], str]
"""How one interface names an option or a command. It gives "" for one that the interface does not have."""


class Remedy:
    """What to do, in words that suit every interface, and the options or commands of which any one does it."""

    def __init__(self, advice: str, *choices: Option | Command) -> None:
        self.advice, self.choices = advice, choices

    def worded(self, wording: Wording) -> str:
        """A sentence, or nothing if the interface has none of the choices."""
        choices = " or ".join(filter(None, map(wording, self.choices)))
        return f"{self.advice}: {choices}." if choices else ""


def in_python(choice: Option | Command) -> str:
    if isinstance(choice, Command):
        return choice.value
    argument = f"{choice.name}={choice.value!r}"
    return f"firststory.read(..., {argument})" if choice.name in _READING_OPTIONS else argument


class FirstStoryError(Exception):
    """Something that the user can put right. `str` gives its `message`, and its `remedy` in Python's words."""

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.message, self.remedy = message, remedy

    def worded(self, wording: Wording) -> str:
        return f"{self.message} {self.remedy.worded(wording)}".rstrip() if self.remedy else self.message

    def __str__(self) -> str:
        return self.worded(in_python)


class InputError(FirstStoryError, ValueError):
    """Stories, labels or a saved file that are broken, ambiguous or past a limit."""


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
