"""How a person names a story."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from firststory.core.errors import Command, NotFoundError, OptionError, Remedy
from firststory.store import stories
from firststory.store.database import Database

StoryRef: TypeAlias = int | str
"""A story's number, or as text its number, the id that it came with, or its link. "#7" and "id:7" leave no doubt."""


def story_number(db: Database, story: StoryRef) -> int:
    text = str(story).strip()
    digits = text.removeprefix("#")
    found = set(stories.events_of(db, [int(digits)])) if digits.isdecimal() and len(digits) < 18 else set()
    if isinstance(story, str) and not (text.startswith("#") and digits.isdecimal()):
        found.update(stories.with_id_or_url(db, text.removeprefix("id:")))
    if not found:
        raise NotFoundError(f"there is no story {text}.", Remedy("Look up its number", Command.SEARCH))
    if len(found) > 1:
        listed = " or ".join(f"'#{number}'" for number in sorted(found))
        raise OptionError(f"{text} could mean several stories. Give its number in the store: {listed}.")
    return found.pop()


def each(given: object) -> list[Any]:
    """One or several."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
