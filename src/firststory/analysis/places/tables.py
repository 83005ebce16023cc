"""The gazetteer's columns, and the file that holds them."""

import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from firststory.analysis.places.name_keys import key_of, opening_keys


@dataclass(frozen=True, slots=True)
class Place:
    id: str
    """Such as "geonames:2267057". Unlike a row, it survives a rebuild of the gazetteer."""
    name: str
    kind: str
    country: str
    """ISO 3166 alpha-2, or empty for a place that is not within one country."""
    lat: float
    lon: float
    population: int
    path: tuple[str, ...]
    """The names of the places that hold it, outermost first."""
    label: str
    """The name for a reader: "Lisbon, Portugal"."""


class OwnPlace(NamedTuple):
    """A user's place, with what the gazetteer's columns need."""

    place: Place
    spellings: list[list[str]]
    parent: int
    path: list[int]


Array: TypeAlias = NDArray[Any]

CONTINENT, REGION, COUNTRY, ADMIN, CITY = range(5)
"""The columns of a path."""
KINDS = (
    *("continent", "region", "country", "admin", "city", "county"),
    *("ocean", "sea", "river", "lake", "mountain", "desert", "island", "area", "site"),
)
COUNTY = KINDS.index("county")
SCHEMES = ("geonames:", "wikidata:Q", "m49:", "firststory:")
"""An id is one of these and a number."""

NAME = np.dtype([("key", "u8"), ("place", "i4"), ("fame", "u1"), ("language", "u1"), ("flags", "u1")], align=True)
"""One name of one place. The table is sorted by key, and then by falling fame.

`fame` is ten times the base-10 logarithm of the population, adjusted for how surely the name means the place.
`language` is ANY_LANGUAGE, UNKNOWN_LANGUAGE or an index of the gazetteer's languages.
"""
ANY_LANGUAGE, UNKNOWN_LANGUAGE = 0, 1
DEMONYM, ACRONYM, OWN, OPENS = 1, 2, 4, 8
"""OWN: the user added it. OPENS: a longer name starts so. Only the first entry of a key is sure to have that flag."""
NOWHERE = -1
"""The place of an entry that only opens longer names."""
BUCKET_SHIFT, BUCKETS = 21, 1 << 19

NameRow: TypeAlias = tuple[list[str], int, int, int, int]
"""A name's words, and the other fields of a NAME."""


def name_table(name_rows: Iterable[NameRow], earlier: Array | None = None) -> Array:
    """Sort names into a table, together with an earlier one."""
    entries, openings = [], set()
    for words, *fields in name_rows:
        entries.append((key_of(words), *fields))
        openings.update(opening_keys(words))
    entries += [(key, NOWHERE, 0, 0, OPENS) for key in openings]
    names = np.array(entries, NAME)
    if earlier is not None:
        names = np.concatenate([earlier, names]).astype(NAME)
    names = names[np.argsort(names["key"] << np.uint64(8) | ~names["fame"], kind="stable")]
    leads = np.diff(names["key"], prepend=~np.uint64(0)) != 0
    firsts = np.flatnonzero(leads)
    names["flags"][firsts] |= np.bitwise_or.reduceat(names["flags"] & OPENS, firsts)
    return names.compress(leads | (names["place"] != NOWHERE))


def write_columns(path: Path, columns: Mapping[str, Array], credits: str) -> None:
    """A zip of .npy files and the credits. The same columns always give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo("CREDITS.txt"), credits)
        for name, column in columns.items():
            # Bytes of equal significance lie together, which packs a third smaller.
            planes, member = np.ascontiguousarray(column)[..., None].view(np.uint8).T, BytesIO()
            np.save(member, np.ascontiguousarray(planes))
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED, 9)


class Columns(dict[str, Array]):
    """Integer columns, each read when it is first used."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __missing__(self, name: str) -> Array:
        with np.load(self.path) as archive:
            planes = archive[name]
        column = np.empty(planes.T.shape, np.uint8)
        for byte, plane in enumerate(planes):
            column[..., byte] = plane.T
        self[name] = column.view("u1" if len(planes) == 1 else f"<i{len(planes)}")[..., 0]
        return self[name]
