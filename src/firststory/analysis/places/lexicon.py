"""What one language calls places, how it inflects them and which words go with them: `places.toml`, as arrays."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from babel.core import get_global

from firststory.analysis.characters import fold, unaccent
from firststory.analysis.language import Language
from firststory.analysis.places import tables
from firststory.analysis.places.gazetteer import Gazetteer
from firststory.analysis.places.name_keys import hash_of, key_of, opening_keys, words_of
from firststory.analysis.places.tables import ACRONYM, DEMONYM, NOWHERE, OPENS, OWN, Array
from firststory.core.errors import InputError

ABBREVIATED, CODE, LOCATIVE, FIXED, INFLECTED = 16, 32, 64, 128, 256
"""More flags for a name. "Va." is ABBREVIATED and "VA" a CODE. FIXED: the language's file says what it means."""
ROLES = (
    "inside",
    "towards",
    "directions",
    "titles",
    "speech",
    "streets",
    "institutions",
    "links",
    "articles",
    "addresses",
    "hazards",
    "persons",
    "saints",
    "buildings",
)
_BITS = [1 << bit for bit in range(len(ROLES) + 5)]
INSIDE, TOWARDS, DIRECTION, TITLE, SPEECH, STREET, INSTITUTION, LINK, ARTICLE, ADDRESS, HAZARD = _BITS[:11]
PERSON, SAINT, BUILDING, COMMA, HYPHEN, DOT, APOSTROPHE, ENDS_DATELINE = _BITS[11:]

PHRASE = np.dtype([("key", "u8"), ("entry", "i4"), ("flags", "i4")], align=True)
"""A name from the language's file. It means one entry of the NAME table or, with NOWHERE and FIXED, no place."""
RULE = np.dtype([("key", "u8"), ("base", "u8"), ("flags", "i4"), ("length", "i4")], align=True)
"""The hashes of an ending and of what the name has in place of it, and the length of that."""

_MARKS = {",": COMMA | LINK, "/": LINK | ENDS_DATELINE, "-": HYPHEN | ENDS_DATELINE, ".": DOT, "'": APOSTROPHE}
_MARKS |= dict.fromkeys("–:(|", ENDS_DATELINE)
_STEM_ENDINGS = ("", "a", "e", "o", "а", "я")
_MANY_READERS = 1e9


class Lexicon(NamedTuple):
    names: Array
    buckets: Array
    phrases: Array
    costs: Array
    """For each of the gazetteer's languages: how much fame a name loses by belonging to it."""


class Grammar:
    def __init__(self, language: Language, gazetteer: Gazetteer) -> None:
        self._data, self._code, self._gazetteer = language.data("places"), language.code, gazetteer
        self.capitalises_nouns = bool(self._data.get("capitalises_nouns"))
        self.roles = dict(_MARKS)
        for bit, role in enumerate(ROLES):
            for word in fold(self._data.get(role, "")).split():
                self.roles[word] = self.roles.get(word, 0) | 1 << bit
        self.rules = np.array(sorted(set(self._rules())), RULE)
        self.stem_endings = np.array([] if self._data else list(map(hash_of, _STEM_ENDINGS)), np.uint64)
        """A language without a file has its stems tried with these."""
        self.prefixes = frozenset(self._data.get("prefixes", "").split())
        """Prepositions that are written as part of the next word."""
        self.lexicon = Lexicon(gazetteer.names, gazetteer.buckets, self._phrases(), self._costs())

    def home_bonuses(self) -> Array:
        """For each country's row, the fame that its places gain because most of its people read this language."""
        gains, countries = np.zeros(max(self._gazetteer.countries.values()) + 2, np.float32), self._gazetteer.countries
        spoken: Any = get_global("territory_languages")
        homes = [
            row
            for code, row in countries.items()
            for language, facts in spoken.get(code, {}).items()
            if language.partition("_")[0] == self._code and facts["official_status"]
            if facts["population_percent"] >= 55
        ]
        readers = sum(self._gazetteer[row].population for row in homes)
        gains[homes] = np.log10(1 + _MANY_READERS / max(readers, 5e6))
        return gains

    def _rules(self) -> Iterator[tuple[int, int, int, int]]:
        for table in self._data.get("inflections", []):
            flags = INFLECTED | (DEMONYM if table.get("demonym") else 0)
            cases = [(ending, flags) for ending in table.get("endings", "").split()]
            cases += [(ending, flags | LOCATIVE) for ending in table.get("local_endings", "").split()]
            for change, (ending, kind) in product(table["stems"].split(), cases):
                rule = unaccent(change.replace(">", f"{ending}>"))
                for vowel in "aeiouy" if "V" in rule else "a":
                    inflected, base = rule.replace("V", vowel).split(">")
                    yield hash_of(inflected), hash_of(base), kind, len(base)

    def _phrases(self) -> Array:
        phrases: dict[int, tuple[int, int]] = {}
        openings: set[int] = set()
        for name, entry, flags in self._meanings():
            words = words_of(name)
            found = self._gazetteer.entries(words)
            if not (self._gazetteer.names["flags"][found.start : found.stop] & OWN).any():
                phrases[key_of(words)] = entry, flags | FIXED
                openings.update(opening_keys(words))
        for key in openings:
            entry, flags = phrases.get(key, (NOWHERE, 0))
            phrases[key] = entry, flags | OPENS
        return np.array([(key, *phrases[key]) for key in sorted(phrases)], PHRASE)

    def _meanings(self) -> Iterator[tuple[str, int, int]]:
        for name in self._data.get("not_places", "").replace("\n", ",").split(","):
            if name.strip():
                yield name, NOWHERE, 0
        endings = ["", *self._data.get("demonym_endings", "").split()]
        for section in ("names", "abbreviations", "demonyms"):
            for place, names in self._data.get(section, {}).items():
                entry = self._entry(place)
                for name in names.split(", "):
                    if section == "demonyms":
                        forms = [name[:-1] + ending for ending in endings[1:]] if name.endswith("-") else [name]
                        yield from ((form, entry, DEMONYM) for form in forms)
                    elif section == "abbreviations":
                        yield name, entry, ABBREVIATED if name.endswith(".") else CODE | ABBREVIATED
                    else:
                        yield name, entry, ACRONYM if name.isupper() else 0

    def _entry(self, place: str) -> int:
        """An entry of the NAME table for what the file calls `place`: a country's code, or a name to search for."""
        gazetteer = self._gazetteer
        rows = [row for row in gazetteer.search(place) if row < gazetteer.shipped]
        if not rows:
            raise InputError(f"languages/{self._code}/places.toml: {place!r} is not in the gazetteer. Respell it.")
        found = gazetteer.entries(words_of(gazetteer.name(rows[0]).partition("(")[0]))
        return next(entry for entry in found if gazetteer.names["place"][entry] == rows[0])

    def _costs(self) -> Array:
        languages = self._gazetteer.languages
        unknown = self._data.get("foreign_name_cost", 0.3)
        costs = np.full(len(languages), unknown + (self._code in languages), np.float32)
        costs[tables.UNKNOWN_LANGUAGE] = unknown
        costs[languages.index("en")] = 0.3
        costs[tables.ANY_LANGUAGE] = 0
        if self._code in languages:
            costs[languages.index(self._code)] = 0
        return costs
