"""The places under which the store files a story."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from firststory.analysis.places import Gazetteer
from firststory.store.records import Location
from firststory.store.search import facet
from firststory.summaries.places import path_to, scene_of


class Locations(NamedTuple):
    listed: list[Location]
    """The story's own place, and then the others that it names."""
    path: list[Location]
    """From the country down to its own place."""
    facets: str

    @property
    def path_ids(self) -> str | None:
        return " ".join(place.id for place in self.path) or None


class Locator:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._location = cache(lambda row: Location.of(gazetteer[row]))
        self._path = cache(lambda row: list(map(self._location, path_to(gazetteer, row))))
        self._within = cache(lambda row: self._facets(self._holders_within_country(row)))
        self._around = cache(lambda row: self._facets([*gazetteer.ancestors(row), row]))

    def locate(self, named: Sequence[int], countries: Sequence[str]) -> Locations:
        """`named` are the rows of the places that it names, the main one first.

        A story is filed under a country, and the parts of the world that hold it, only if it is about that country.
        """
        scene = scene_of(self._gazetteer, named, countries)
        rows = list(named if scene is None else dict.fromkeys([scene, *named]))
        facets = [self._around(self._gazetteer.countries[code]) for code in countries] + list(map(self._within, rows))
        distinct = " ".join({token: None for tokens in facets for token in tokens})
        return Locations(list(map(self._location, rows)), [] if scene is None else self._path(scene), distinct)

    def _holders_within_country(self, row: int) -> list[int]:
        line, code = [*self._gazetteer.ancestors(row), row], self._gazetteer.country_of(row)
        return line[line.index(self._gazetteer.countries[code]) + 1 :] if code else line

    def _facets(self, rows: list[int]) -> list[str]:
        return [facet("place", self._location(row).id) for row in rows]
