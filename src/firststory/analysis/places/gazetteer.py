"""A tree of the world's places: continent, region, country, administrative region, city."""

import copy
import operator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis.places import tables
from firststory.analysis.places.name_keys import key_of, words_of
from firststory.analysis.places.tables import ADMIN, COUNTRY, KINDS, NOWHERE, SCHEMES, Array, OwnPlace, Place
from firststory.core.errors import NotFoundError
from firststory.kernels.hashes import bucket_starts

FILE = Path(__file__).with_name("gazetteer.npz")
UNITS_PER_DEGREE = 1000
_MOST_PARTS = 10
_FOREIGN_NAME_COST = 15  # in fame: a typed name is more often a place's usual name than a translation


class OtherPaths(NamedTuple):
    """A river or a desert has a path through each of its countries: `paths[bounds[row] : bounds[row + 1]]`."""

    bounds: Array
    paths: Array


class Gazetteer:
    """Places are known by their rows. A column is read from the file when it is first needed."""

    def __init__(self, path: Path = FILE) -> None:
        self._columns = tables.Columns(path)
        self._own: list[Place] = []

    @staticmethod
    @cache
    def load() -> "Gazetteer":
        """The gazetteer that ships with the package."""
        return Gazetteer()

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, row: int) -> Place:
        row = operator.index(row)
        if not 0 <= row < len(self):
            raise IndexError(f"the gazetteer has no row {row}")
        if row >= self.shipped:
            return self._own[row - self.shipped]
        lat, lon = (self._columns["position"][row] / UNITS_PER_DEGREE).tolist()
        above = self.ancestors(row)
        return Place(
            id=f"{SCHEMES[self._columns['scheme'][row]]}{self._columns['number'][row]}",
            name=self.name(row),
            kind=KINDS[self.kinds[row]],
            country=self._country([*above, row]),
            lat=lat,
            lon=lon,
            population=int(self._columns["population"][row]),
            path=tuple(map(self.name, above)),
            label=self._label(self.name(row), above),
        )

    @cached_property
    def kinds(self) -> Array:
        """Indexes of KINDS."""
        return self._columns["kind"]

    @cached_property
    def parents(self) -> Array:
        """The row of the smallest place that wholly holds each place, or -1. A town's is its county, if it has one."""
        return self._columns["parent"]

    @cached_property
    def paths(self) -> Array:
        """The rows of each place's continent, region, country, administrative region and city, or -1.

        A path ends with the place itself. A county takes the city's column, and a river or a range the region's.
        """
        return self._columns["path"]

    @cached_property
    def other_paths(self) -> OtherPaths:
        others = self._columns["other_path"]
        return OtherPaths(bucket_starts(others[:, ADMIN], len(self)), others)

    @cached_property
    def coordinates(self) -> Array:
        """Latitude and longitude in degrees."""
        return self._columns["position"].astype(np.float32) / np.float32(UNITS_PER_DEGREE)

    @cached_property
    def names(self) -> Array:
        """The NAME table."""
        names = np.zeros(len(self._columns["name_gap"]), tables.NAME)
        names["key"] = self._columns["name_gap"].cumsum()
        for field in ("place", "fame", "language", "flags"):
            names[field] = self._columns[f"name_{field}"]
        return names

    @cached_property
    def languages(self) -> list[str]:
        return self._columns["languages"].tobytes().decode().split()

    @cached_property
    def countries(self) -> dict[str, int]:
        """The row of each ISO 3166 alpha-2 code."""
        rows = np.flatnonzero(self._columns["kind"] == COUNTRY).tolist()
        return dict(zip(self._columns["countries"].tobytes().decode().split(), rows, strict=True))

    def row_of(self, id: str) -> int:
        """The row of the place with this id, such as "geonames:2267057"."""
        for scheme, prefix in enumerate(SCHEMES):
            number = id.removeprefix(prefix)
            if id.startswith(prefix) and number.isdecimal() and len(number) < 11:
                for row in np.flatnonzero(self._columns["number"] == int(number)).tolist():
                    if self._columns["scheme"][row] == scheme:
                        return int(row)
        if id in self._own_rows:
            return self._own_rows[id]
        raise NotFoundError(f"no place has the id {id!r}. Search for the place by its name.")

    def ancestors(self, row: int) -> list[int]:
        """The rows of the places that wholly hold this one, outermost first."""
        above = []
        while (row := int(self.parents[row])) != NOWHERE:
            above.append(row)
        return above[::-1]

    def country_of(self, row: int) -> str:
        """The code of the country that wholly holds a place or is it, or nothing."""
        return self._country([row, *self.ancestors(row)])

    def contains(self, outer: int, inner: int) -> bool:
        """Whether `inner` is `outer` or lies in it. Each country that a river crosses contains the river."""
        bounds, others = self.other_paths
        return any(
            outer == row or outer in self.paths[row] or outer in others[bounds[row] : bounds[row + 1]]
            for row in (inner, *self.ancestors(inner))
        )

    def search(self, name: str) -> list[int]:
        """The rows that a typed name, country code or id can mean, best first. Commas narrow it: "Lisbon, Ohio"."""
        if ":" in name:
            with suppress(NotFoundError):
                return [self.row_of(name.strip())]
        if rows := self._named(name):
            return rows
        # Try each comma or, without one, each space as the end of the innermost name.
        separator = "," if "," in name else " "
        parts = [part for part in name.split(separator) if part.strip()]
        for cut in range(len(parts) - 1 if len(parts) <= _MOST_PARTS else 0, 0, -1):
            if rows := self._named(separator.join(parts[:cut])):
                holders = self._holders(separator.join(parts[cut:]))
                if rows := [
                    row for row in rows if any(row != outer and self.contains(outer, row) for outer in holders)
                ]:
                    return rows
        return []

    def entries(self, words: list[str]) -> range:
        """Where a name stands in the NAME table."""
        key = key_of(words)
        return range(*self._keys.searchsorted(np.array([key, key + 1], np.uint64)))

    @cached_property
    def buckets(self) -> Array:
        """Where in the NAME table the keys with each value of `key >> BUCKET_SHIFT` start."""
        return bucket_starts(self._keys.view(np.int64) >> tables.BUCKET_SHIFT, tables.BUCKETS)

    def extended(self, added: list[OwnPlace]) -> "Gazetteer":
        """A copy with these places after its own."""
        larger, name_rows = copy.copy(self), []
        larger._own = self._own + [place.place for place in added]
        for row, place in enumerate(added, len(self)):
            name_rows += [(words, row, 255, tables.ANY_LANGUAGE, tables.OWN) for words in place.spellings]
        for cached in ("other_paths", "buckets", "_keys", "_own_rows"):
            vars(larger).pop(cached, None)
        if added:
            larger.kinds = _longer(self.kinds, [KINDS.index(place.place.kind) for place in added])
            larger.parents = _longer(self.parents, [place.parent for place in added])
            larger.paths = _longer(self.paths, [place.path for place in added])
            larger.coordinates = _longer(self.coordinates, [(place.place.lat, place.place.lon) for place in added])
            larger.names = tables.name_table(name_rows, self.names)
        return larger

    def _holders(self, name: str) -> list[int]:
        """After a town's name, "CA" may be California as well as Canada."""
        codes, rows = self._columns["state_codes"].tobytes().decode().split(), self._columns["state_rows"].tolist()
        typed = name.replace(".", "").strip().upper()
        return self.search(name) + [row for code, row in zip(codes, rows, strict=True) if code == typed]

    def _named(self, name: str) -> list[int]:
        found = self.entries(words_of(name))
        names = self.names[found.start : found.stop]
        usual = np.isin(names["language"], (tables.ANY_LANGUAGE, self.languages.index("en")))
        fame = names["fame"].astype(int) - _FOREIGN_NAME_COST * ~usual
        rows = names["place"][np.argsort(-fame, kind="stable")].tolist()
        code = name.replace(".", "").strip().upper().replace("UK", "GB")
        if code in self.countries:
            rows.insert(0, self.countries[code])
        return [row for row in dict.fromkeys(rows) if row != NOWHERE]

    def name(self, row: int) -> str:
        if row >= self.shipped:
            return self._own[row - self.shipped].name
        start, stop = self._text_bounds[row : row + 2]
        return self._columns["text"][start + 1 : stop].tobytes().decode()

    def _country(self, rows: list[int]) -> str:
        return next((self._codes[row] for row in rows if row in self._codes), "")

    def _label(self, name: str, above: list[int]) -> str:
        # Federations repeat their town names from state to state.
        shown = (ADMIN, COUNTRY) if self._country(above) in ("US", "CA", "AU") else (COUNTRY,)
        holders = [self.name(row) for row in reversed(above) if self.kinds[row] in shown]
        return name if holders == [name] else ", ".join([name, *holders])

    @property
    def shipped(self) -> int:
        """The number of places before the user's own."""
        return len(self._columns["kind"])

    @cached_property
    def _codes(self) -> dict[int, str]:
        return {row: code for code, row in self.countries.items()}

    @cached_property
    def _keys(self) -> Array:
        return np.ascontiguousarray(self.names["key"])

    @cached_property
    def _own_rows(self) -> dict[str, int]:
        return {place.id: row for row, place in enumerate(self._own, self.shipped)}

    @cached_property
    def _text_bounds(self) -> Array:
        return np.flatnonzero(self._columns["text"] == ord("\n"))


def _longer(column: Array, more: list[Any]) -> Array:
    return np.concatenate([column, np.array(more, column.dtype)])
