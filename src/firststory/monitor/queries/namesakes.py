"""The place that a typed name is taken for, and the others that it could as well mean."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor.configuration import gazetteer_of
from firststory.monitor.queries import country_groups
from firststory.monitor.queries.terms import MOST_TERMS, Terms, clauses
from firststory.store.database import Database

if TYPE_CHECKING:
    from firststory.analysis.places import Place

MOST_OTHERS = 3
_MOST_PARTS = 4
_NO_QUOTES = str.maketrans("", "", '"“”')
_KINDS = {"admin": "state or province", "city": "town or city"}


class PlaceChoice(NamedTuple):
    """What an ambiguous name was taken for."""

    typed: str
    taken: "Place"
    others: dict[str, "Place"]
    """Each by a text that means it."""
    among: Terms
    """All the names in the filter."""

    def filter_with(self, other: str) -> str:
        """The whole filter, with another text in place of this name."""
        return str(self.among.map(lambda name: other if name == self.typed else name))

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

    gazetteer = gazetteer_of(db)
    if group := country_groups.named(place.strip()):
        own = [gazetteer[row] for row in gazetteer.search(place)[:1] if row >= gazetteer.shipped]
        return own or [group]
    return meanings(gazetteer, place)


def place_names(db: Database, value: str) -> Terms:
    """A comma narrows a name where it can, as in "Lisbon, Ohio", and else separates two, as in "Finland, Sweden"."""
    return clauses(value.translate(_NO_QUOTES)).expand(lambda one: [one] if is_id(one) else _separated(db, one))


def is_id(place: str) -> bool:
    return re.fullmatch(r"[a-z]+:Q?\d+|(?:own|group):\S+", place) is not None


def _separated(db: Database, clause: str) -> list[str]:
    parts, names = [part for part in clause.split(",") if part.strip()], list[str]()
    if len(parts) > MOST_TERMS:
        raise OptionError(f"a filter has {len(parts):,} alternatives. Give at most {MOST_TERMS}.")
    while parts:
        size = next((size for size in range(min(len(parts), _MOST_PARTS), 1, -1) if _is_one(db, parts[:size])), 1)
        name, parts = re.sub(r"^and ", "", ",".join(parts[:size]).strip()), parts[size:]
        pair = re.split(r" (?:and|&) ", name)
        names += pair if len(pair) == 2 and not _found(db, name) and all(_found(db, one) for one in pair) else [name]
    return names


def _is_one(db: Database, parts: list[str]) -> bool:
    """Japan has a small town called China, which nobody means by "China, Japan"."""
    if not (whole := _found(db, ",".join(parts))):
        return False
    alone = [_found(db, part) for part in parts]
    return whole.kind != "city" or not all(one and one.kind in ("country", "continent", "group") for one in alone)


def _found(db: Database, name: str) -> "Place | None":
    with suppress(NotFoundError):
        return namesakes(db, name)[0]
    return None


def text_for(db: Database, place: "Place") -> str:
    """What to type for a place: its label, or its id if the label is taken for another."""
    found = [_found(db, name) for name in place_names(db, place.label).all]
    return place.label if [one and one.id for one in found] == [place.id] else place.id


class WordedPlaces(NamedTuple):
    """A place filter, written three ways."""

    ids: str
    labels: str
    texts: str
    """What to type for it."""


def worded(db: Database, value: str) -> WordedPlaces:
    names = place_names(db, value)
    found = {name: namesakes(db, name)[0] for name in names.all}
    ids, labels = names.map(lambda name: found[name].id), names.map(lambda name: found[name].label)
    return WordedPlaces(str(ids), str(labels), str(names.map(lambda name: text_for(db, found[name]))))


def choices(db: Database, value: str) -> list[PlaceChoice]:
    """One for each name in a place filter that is ambiguous."""
    names = place_names(db, value)
    return [
        PlaceChoice(name, taken, {text_for(db, other): other for other in others[:MOST_OTHERS]}, names)
        for name in names.all
        if ":" not in name
        for taken, *others in [namesakes(db, name)]
        if others
    ]
