"""The places that a user may mean by a name."""

import re
from functools import cache

from firststory.analysis.language import Language
from firststory.analysis.places.gazetteer import Gazetteer
from firststory.analysis.places.name_keys import words_of
from firststory.analysis.places.tables import Place
from firststory.core.errors import NotFoundError

ALWAYS_OFFERED = 250_000
"""A namesake with so many people is offered, and so is one with a tenth as many as the place that was taken."""


def meanings(gazetteer: Gazetteer, place: str) -> list[Place]:
    """The best-known place with this name or id, and any elsewhere that is large enough to be meant as well."""
    name = place.strip()
    if not (rows := _search(gazetteer, name) or _search(gazetteer, name := re.sub("(?i)^the ", "", name))):
        raise NotFoundError(f'no place is called "{place.strip()}". Check the spelling, or search for it as a name.')
    best = gazetteer[rows[0]]
    if len(name) == 2 and name == best.name.upper():  # "EU" is not the town of Eu
        raise NotFoundError(f'no place is abbreviated "{name}". Give its countries, or search for it as a name.')
    if best.kind == "country":  # "Korea" is only a part of the other's name
        rows += [row for row in gazetteer.countries.values() if _has_words(gazetteer.name(row), name)]
    found, least = {best.label: best}, min(best.population / 10 or ALWAYS_OFFERED, ALWAYS_OFFERED)
    for row, other in zip(rows, map(gazetteer.__getitem__, rows), strict=True):
        is_known = other.population >= least and other.kind != "county"  # nobody means Washington County
        is_namesake = other.name == best.name or _has_words(other.name, name)  # not by an old or a foreign name
        if is_known and is_namesake and not (gazetteer.contains(row, rows[0]) or gazetteer.contains(rows[0], row)):
            found.setdefault(other.label, other)
    return list(found.values())


def _search(gazetteer: Gazetteer, name: str) -> list[int]:
    """A name such as "Gaza" or "America" means what it does in an English story, unless it is a user's own place."""
    rows, meant = gazetteer.search(name), _english_names().get(tuple(words_of(name)))
    if not meant or (rows and rows[0] >= gazetteer.shipped):
        return rows
    return [next(row for row in gazetteer.search(meant) if row < gazetteer.shipped), *rows]


@cache
def _english_names() -> dict[tuple[str, ...], str]:
    listed = Language("en").data("places")["names"]
    return {tuple(words_of(name)): place for place, names in listed.items() for name in names.split(", ")}


def _has_words(name: str, typed: str) -> bool:
    return set(words_of(typed)) <= set(words_of(name))
