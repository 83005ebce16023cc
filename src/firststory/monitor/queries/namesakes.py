"""The place that a typed name is taken for, and the others that it could as well mean."""

import re
from contextlib import suppress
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
    """The best-known place with this name or id, and any elsewhere that is large enough to be meant as well."""
    gazetteer, name = gazetteer_of(db), place.strip()
    if not (rows := gazetteer.search(name) or gazetteer.search(re.sub("(?i)^the ", "", name))):
        raise NotFoundError(f'no place is called "{name}". Check the spelling, or search for it as a name.')
    best = gazetteer[rows[0]]
    if len(name) == 2 and name == best.name.upper():  # "EU" is not the town of Eu
        raise NotFoundError(f'no place is abbreviated "{name}". Give its countries, or search for it as a name.')
    apart = (row for row in rows if not (gazetteer.contains(row, rows[0]) or gazetteer.contains(rows[0], row)))
    return [best, *(one for one in map(gazetteer.__getitem__, apart) if _could_be_meant(one, best))]


def _could_be_meant(other: "Place", best: "Place") -> bool:
    if other.kind == "county":  # nobody means Washington County by "Washington"
        return False
    return other.kind == best.kind == "country" or 0 < best.population < 2 * other.population


def text_for(db: Database, place: "Place") -> str:
    """Its label, unless that would find another place."""
    with suppress(NotFoundError):
        if namesakes(db, place.label)[0].id == place.id:
            return place.label
    return place.id


def choices(db: Database, names: list[str]) -> list[PlaceChoice]:
    """One for each of these names that is ambiguous."""
    return [
        PlaceChoice(name, taken, {text_for(db, other): other for other in others[:MOST_OTHERS]})
        for name in names
        if ":" not in name
        for taken, *others in [namesakes(db, name)]
        if others
    ]
