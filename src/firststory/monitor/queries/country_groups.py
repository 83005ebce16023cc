"""Groups of countries, such as the EU and the Nordics, as places to filter by."""

from collections.abc import Iterable
from functools import cache
from math import nan
from typing import TYPE_CHECKING

from firststory.core.country_groups import group_id, groups
from firststory.store.fulltext import queries
from firststory.store.fulltext.index_text import language_facet
from firststory.store.search import facet

if TYPE_CHECKING:
    from firststory.analysis.places import Place

_OTHER_NAMES = ("ca", "es", "fr", "gl", "it", "pt", "ro")
"""These languages have other names for the bodies, and in them "eu" and "nato" are everyday words."""


def named(typed: str) -> "Place | None":
    """The group with this name or id."""
    from firststory.analysis.places import Place

    if not (id := group_id(typed)):
        return None
    name = groups()[id].names[0]
    return Place(id, name, "group", "", nan, nan, 0, (), name)


def members(ids: Iterable[str]) -> list[str]:
    """The ids of these places and, for each group among them, of its countries."""
    return [member for id in ids for member in (_members(id) if id in groups() else [id])]


def place_query(ids: Iterable[str]) -> str:
    """For the stories in any of these places. News of the EU itself has no country, so its headline counts."""
    ids = list(ids)
    bodies = [_headline_query(id) for id in ids if id in groups() and groups()[id].headlines]
    return queries.any_of([queries.any_facet(facet("place", member) for member in members(ids)), *bodies])


@cache
def _members(id: str) -> list[str]:
    from firststory.analysis.places import Gazetteer

    gazetteer, group = Gazetteer.load(), groups()[id]
    countries = [gazetteer[gazetteer.countries[code]].id for code in group.countries.split()]
    return [group.place, *countries] if group.place else countries


@cache
def _headline_query(id: str) -> str:
    words = queries.any_of(queries.phrase(words, (), "title") for words in groups()[id].headlines)
    return f"({words}) NOT {queries.any_facet(map(language_facet, _OTHER_NAMES))}"
