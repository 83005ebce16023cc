"""The places under which the store files a story."""

from functools import cache, lru_cache
from typing import NamedTuple

from firststory.analysis.places import Gazetteer
from firststory.store.records import Location
from firststory.store.search import facet
from firststory.summaries.places import path_to, scene_of


class Locations(NamedTuple):
    listed: list[str]
    """The ids of the story's own place, and then of the others that it names."""
    path: str | None
    """The ids from the country down to its own place, with spaces between them."""
    places: dict[str, Location]
    """All of those, by id."""
    facets: str


class Locator:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._location = cache(lambda row: Location.of(gazetteer[row]))
        self._path = cache(lambda row: list(map(self._location, path_to(gazetteer, row))))
        self._within = cache(lambda row: self._facets(self._holders_within_country(row)))
        self._around = cache(lambda row: self._facets([*gazetteer.ancestors(row), row]))
        self.locate = lru_cache(1 << 12)(self._locate)

    def _locate(self, named: tuple[int, ...], countries: tuple[str, ...]) -> Locations:
        """`named` are the rows of the places that it names, the main one first.

        A story is filed under a country, and the parts of the world that hold it, only if it is about that country.
        """
        scene = scene_of(self._gazetteer, named, countries)
        rows = list(named if scene is None else dict.fromkeys([scene, *named]))
        facets = [self._around(self._gazetteer.countries[code]) for code in countries] + list(map(self._within, rows))
        distinct = " ".join({token: None for tokens in facets for token in tokens})
        listed, path = list(map(self._location, rows)), [] if scene is None else self._path(scene)
        path_ids, places = " ".join([place.id for place in path]), {place.id: place for place in listed + path}
        return Locations([place.id for place in listed], path_ids or None, places, distinct)

    def _holders_within_country(self, row: int) -> list[int]:
        line, code = [*self._gazetteer.ancestors(row), row], self._gazetteer.country_of(row)
        return line[line.index(self._gazetteer.countries[code]) + 1 :] if code else line

    def _facets(self, rows: list[int]) -> list[str]:
        return [facet("place", self._location(row).id) for row in rows]
