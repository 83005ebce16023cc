"""Which names of a place are kept, and how surely each means it."""

import math
import re
from collections import Counter

from firststory.analysis.places.name_keys import words_of
from firststory.analysis.places.tables import ACRONYM, ANY_LANGUAGE, DEMONYM, UNKNOWN_LANGUAGE
from gazetteer.sources import ADDITIONS

LANGUAGES = ["any", "unknown", *ADDITIONS["languages"].split()]
LONGEST_NAME = 8
_TITLES = "Province|Region|Oblast|Governorate|District|Division|Prefecture|Department|State|Municipality|Krai|Shi|Sheng"
_TITLED = re.compile(rf"(?:(?:{_TITLES}|County|Borough|City)(?: of)? )?(.+?)(?: (?:{_TITLES}))?")
_SUFFIXED = re.compile(r"(.{2,})[市省县縣区區州県府都]")
_SHORT_WORDS = {"saint": "st", "sainte": "ste", "sankt": "st", "mount": "mt", "fort": "ft"}
_SWAPS = _SHORT_WORDS | {"st": "saint", "mt": "mount", "ft": "fort"}
_GENERIC_WORDS = set(ADDITIONS["generic_words"].split())
_GENERIC = {"river": ("{} River", "River {}", "Rio {}"), "desert": ("{} Desert",)}
_QUALIFIED = re.compile(
    r"(?P<head>[^\W\d]{5,})(?:(?P<sure>-\w| d'| e[lsz]h?[- ]| \w+[cs]ki$)"
    r"| (?:am|an|im|ob|bei|vor|upon|on|de|del|di|nad) )"
)
"""The opening of a town's name that people use alone: Chamonix-Mont-Blanc, Cortina d'Ampezzo, Newcastle upon Tyne."""
LEAST_SHORTENED, MOST_SHARING = 5000, 4
"""The people of a town that gets a short name, and the towns that may open with it. Saint and Villa open many."""


def add_short_names(towns):
    """GeoNames must list the short name too, unless the rest is plainly a qualifier."""
    sharing = Counter(words[0] for town in towns if len(words := words_of(town.name)) > 1)
    for town in towns:
        # In the United States a hyphen joins two districts of the census.
        if town.population >= LEAST_SHORTENED and town.line[2].code != "US" and (found := _QUALIFIED.match(town.name)):
            head = words_of(found["head"])
            if head in map(words_of, town.aliases) or (found["sure"] and sharing[head[0]] <= MOST_SHARING):
                town.short_name = found["head"]


def without_title(name):
    """ "Kharkiv" for "Kharkiv Oblast"."""
    bare = _TITLED.fullmatch(name)[1]
    return [bare] if bare != name and bare not in _GENERIC_WORDS else []


def fame_of(node):
    if node.fame is not None:
        return node.fame
    size = math.log10(node.population + 300)
    if node.kind == "country":
        return max(size, 5.8) + 1.2
    if node.kind == "city":
        # The number of languages that have a name for a town says how often the world speaks of it.
        return size + 0.5 * node.is_capital + min(len(node.aliases), 100) / 200
    # Few divisions are called by a bare name, but the states of these countries are.
    return size + 0.5 * (node.parent.code in ("US", "CA", "AU", "GB")) if node.kind == "admin" else size - 0.3


def name_rows(node, row):
    """Each spelling once, or once for each language that is known to use it."""
    fame, seen = fame_of(node), set()
    seats = {spelling: fame_of(town) for spelling, town in seats_of(node).items()}
    for name, language, cost, flags in _names(node):
        words = words_of(name.partition("(")[0])
        if not words or len(words) > LONGEST_NAME:
            continue
        if name.isupper() and len("".join(words)) < 5 and language != ANY_LANGUAGE:
            flags |= ACRONYM
        for spelling in dict.fromkeys([tuple(words), tuple(_SWAPS.get(word, word) for word in words)]):
            if {(spelling, ANY_LANGUAGE), (spelling, language)} & seen:
                continue
            seen.add((spelling, language))
            # A division that is named after its town gives way to the town.
            worth = min(fame, seats.get(spelling, math.inf) - 0.8) - cost
            yield list(spelling), row, max(round(10 * worth), 1), language, flags


def seats_of(node):
    """The town that a division is named after, by each of its spellings."""
    if node.kind not in ("admin", "county") or node.parent.code in ("US", "CA"):
        return {}
    names = (node.name, *node.synonyms, *node.aliases, *(name for _, name in node.translations))
    spellings = [words_of(name) for name in names]
    large = (town for town in node.towns() if town.population * 25 > node.population)
    towns = sorted((town for town in large if words_of(town.name) in spellings), key=fame_of)
    return {tuple(words_of(name)): town for town in towns for name in (town.name, *town.aliases)}


def _names(node):
    english = LANGUAGES.index("en")
    for name in (node.name, *node.synonyms):
        for pattern in _GENERIC.get(node.kind, ()):
            yield pattern.format(name), ANY_LANGUAGE, 0, 0
        # Many rivers are called "Red" or "Snake", or after a state.
        yield name, ANY_LANGUAGE, 2.0 if name in _GENERIC_WORDS else 0.6 * (node.kind == "river"), 0
    if node.short_name:
        yield node.short_name, ANY_LANGUAGE, 0.1, 0
    for language, name in node.translations:
        if language in LANGUAGES and name not in _GENERIC_WORDS and not (node.kind == "county" and name in node.name):
            for form in _forms(name.title() if name.isupper() and len(name) > 4 else name):
                is_bare = node.kind == "river" or (node.kind in ("lake", "sea", "area") and form in node.name)
                yield form, LANGUAGES.index(language), 1.5 * (is_bare and " " not in form and form.isascii()), 0
    for name in node.demonyms:
        if name != node.name:
            yield name, english, 0, DEMONYM
            if name.endswith(("an", "i")):
                yield f"{name}s", english, 0, DEMONYM
    for name in filter(_is_written, node.aliases):
        if name in _GENERIC_WORDS:
            continue
        is_bare_county = node.kind == "county" and name in node.name and node.line[2].code == "US"
        for form in _forms(name):
            if is_bare_county or form in without_title(node.name):
                yield form, ANY_LANGUAGE, 1.7 * is_bare_county, 0
            elif node.kind != "county" or node.line[2].code != "US":
                yield form, UNKNOWN_LANGUAGE, 1.0 * (node.kind != "city"), 0


def _forms(name):
    """Chinese and Japanese often leave out the word for "city" or "province"."""
    found = _SUFFIXED.fullmatch(name)
    return [name, found[1]] if found else [name]


def _is_written(alias):
    """GeoNames also lists airport codes and machine transliterations, which are in lower case."""
    return len(alias) > 1 and not alias.isupper() and not alias[0].islower() and not re.search(r"\d", alias)
