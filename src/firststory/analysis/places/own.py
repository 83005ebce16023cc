"""Places that users add: a plant, a pass, a village too small for the gazetteer."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from firststory.analysis.places.gazetteer import Gazetteer
from firststory.analysis.places.name_keys import words_of
from firststory.analysis.places.tables import CITY, KINDS, NOWHERE, OwnPlace, Place
from firststory.core.errors import InputError
from firststory.files import read_rows

FIELDS = ("name", "aliases", "kind", "parent", "lat", "lon")
_SYNONYMS = {"alias": "aliases", "latitude": "lat", "longitude": "lon", "lng": "lon", "type": "kind"}
_KIND_SYNONYMS = {"": "site", "town": "city", "village": "city", "peak": "mountain", "state": "admin"}


def with_own_places(gazetteer: Gazetteer, own: Iterable[Mapping[str, Any]] | str | PathLike[str]) -> Gazetteer:
    """A copy of the gazetteer that also has the user's places, from dicts or from a table in a file.

    Each has a `name`, and may have `aliases`, `kind`, `parent`, `lat` and `lon`.
    """
    return gazetteer.extended(describe_own(read_own(own), gazetteer))


def read_own(own: Iterable[Mapping[str, Any]] | str | PathLike[str]) -> list[tuple[str, Any]]:
    """Pairs of a record's location, for error messages, and the record."""
    if not isinstance(own, str | PathLike):
        return [(f"place {number}", record) for number, record in enumerate(own, 1)]
    return [(f"{own}, {where}", record) for where, record in read_own(read_rows(own))]


def describe_own(records: list[tuple[str, Any]], gazetteer: Gazetteer) -> list[OwnPlace]:
    added: list[OwnPlace] = []
    rows: dict[str, int] = {}  # by id and by name, since an earlier place can be a later one's parent
    for where, record in records:
        try:
            place = _describe(_fields(record), gazetteer, added, rows)
            if place.place.id in rows or gazetteer.search(place.place.id):
                raise InputError(f"{place.place.label!r} is listed twice. Remove one, or give them different parents.")
        except InputError as error:
            raise InputError(f"{where}: {error.message}", error.remedy) from None
        rows[place.place.id] = rows[" ".join(place.spellings[0])] = len(gazetteer) + len(added)
        added.append(place)
    return added


def _fields(record: Any) -> dict[str, Any]:
    if not isinstance(record, Mapping):
        raise InputError(f'{record!r} is not a record. Write it as {{"name": ..., "parent": ...}}.')
    # A data frame's empty cell is NaN, the one value that differs from itself.
    given = {str(key).strip().lower(): value for key, value in record.items() if value is not None and value == value}
    named = {_SYNONYMS.get(key, key): value for key, value in given.items()}
    return {field: named.get(field, "") for field in FIELDS}


def _describe(fields: dict[str, Any], gazetteer: Gazetteer, added: list[OwnPlace], rows: dict[str, int]) -> OwnPlace:
    name, aliases = " ".join(str(fields["name"]).split()), fields["aliases"]
    if not words_of(name):
        raise InputError(f"it has no name. The fields are {', '.join(FIELDS)}.")
    aliases = aliases if isinstance(aliases, list | tuple | set) else re.split("[|;,]", str(aliases))
    spellings = dict.fromkeys(tuple(words_of(str(spelling))) for spelling in (name, *aliases))
    kind = str(fields["kind"]).strip().lower()
    kind = _KIND_SYNONYMS.get(kind, kind)
    if kind not in KINDS:
        raise InputError(f"{kind!r} is no kind of place. Leave it out, or use one of {', '.join(KINDS)}.")

    parent, above, path = _parent(str(fields["parent"]).strip(), gazetteer, rows), None, [NOWHERE] * 5
    if parent >= len(gazetteer):
        above, _, _, path = added[parent - len(gazetteer)]
    elif parent != NOWHERE:
        above, path = gazetteer[parent], gazetteer.paths[parent].tolist()
    depth = sum(row != NOWHERE for row in path)
    if depth <= CITY or kind == "city":  # a site in a town keeps the town's path, so that the two match
        depth = min(depth, CITY)
        path = [*path[:depth], len(gazetteer) + len(added), *path[depth + 1 :]]

    if above and fields["lat"] == fields["lon"] == "":
        lat, lon = above.lat, above.lon
    else:
        lat, lon = _degrees("lat", fields["lat"], 90), _degrees("lon", fields["lon"], 180)
    place = Place(
        id=f"own:{'-'.join(words_of(name))}" + (f"@{above.id}" if above else ""),
        name=name,
        kind=kind,
        country=above.country if above else "",
        lat=lat,
        lon=lon,
        population=0,
        path=(*above.path, above.name) if above else (),
        label=f"{name}, {above.label}" if above else name,
    )
    return OwnPlace(place, [list(words) for words in spellings if words], parent, path)


def _parent(name: str, gazetteer: Gazetteer, rows: dict[str, int]) -> int:
    if not name:
        return NOWHERE
    for key in (name, " ".join(words_of(name))):
        if key in rows:
            return rows[key]
    if found := gazetteer.search(name):
        return found[0]
    raise InputError(f'its parent {name!r} is unknown. Name a town, region or country, such as "Lisbon, Ohio".')


def _degrees(field: str, value: Any, limit: int) -> float:
    try:
        if abs(degrees := float(str(value).replace(",", ".").replace("−", "-"))) <= limit:
            return degrees
    except ValueError:
        pass
    raise InputError(f"{field} is {value!r}. Give degrees from -{limit} to {limit}, or a parent and no coordinates.")
