"""The place that a typed name is taken for, and the others that it could as well mean."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from firststory.core.errors import NotFoundError
from firststory.monitor.configuration import gazetteer_of
from firststory.store.database import Database

if TYPE_CHECKING:
    from firststory.analysis.places import Place

MOST_OTHERS = 3
_KINDS = {"admin": "state or province", "city": "town or city"}


class PlaceChoice(NamedTuple):
    """What an ambiguous name was taken for."""

    typed: str
    taken: "Place"
    others: dict[str, "Place"]
    """Each by a text that means it."""

    @property
    def offer(self) -> str:
        """What to type for the others."""
        named = (f'"{text}"' if text == one.label else f"{text} ({one.label})" for text, one in self.others.items())
        return f"For another of that name, write {' or '.join(named)}."

    def __str__(self) -> str:
        return f"{self.typed} is taken to be the {_KINDS.get(self.taken.kind, self.taken.kind)} {self.taken.label}."


def namesakes(db: Database, place: str) -> list["Place"]:
    """What a name is taken for in this store, and then the alternatives."""
    from firststory.analysis.places.typed_names import meanings

    return meanings(gazetteer_of(db), place)


def text_for(place: "Place", find: Callable[[str], list["Place"]]) -> str:
    """What to type for a place: its label, or its id if `find` takes the label for another."""
    with suppress(NotFoundError):
        if find(place.label)[0].id == place.id:
            return place.label
    return place.id


def choices(db: Database, names: list[str]) -> list[PlaceChoice]:
    """One for each of these names that is ambiguous."""
    return [
        PlaceChoice(name, taken, {text_for(other, partial(namesakes, db)): other for other in others[:MOST_OTHERS]})
        for name in names
        if ":" not in name
        for taken, *others in [namesakes(db, name)]
        if others
    ]
