"""Which column holds which field of a story."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from firststory.core.errors import OptionError
from firststory.files.cells import quoted
from firststory.files.dates.vocabulary import fold

Mapped = tuple[tuple[str, str], ...]
"""The user's (field, column) pairs. An empty column switches the field off."""

# Best first. Names joined by "=" are equally good, so a row in which they differ is ambiguous.
NAMES = {
    "id": "id guid uuid docno _id identifier",
    "title": "title headline heading webtitle headlines headlinetext titletext titel titre titulo titolo otsikko "
    "rubrik schlagzeile uberschrift titular manchete naglowek tytul заголовок 标题 タイトル subject",
    "text": "text body=content=fulltext=maintext=bodytext=contenttext=plaintext article story texte texto testo tekst "
    "teksti inhalt contenu contenido conteudo tresc текст 正文 本文 contents message tweet contenthtml bodyhtml html "
    "description summary abstract snippet excerpt lead leadparagraph shortdescription teaser",
    "time": "time published publishedat publisheddate publishedtime publishedon publisheddatetime datepublished "
    "datepublish publishdate publishtime pubdate pubtime publicationdate publicationtime webpublicationdate "
    "datetime timestamp date datum fecha data paivamaara pvm aika julkaistu veroffentlicht dato дата 日期 日付 "
    "dateofpublication posted postedat posteddate dateposted created createdat createddate datecreated createdutc "
    "seendate day when updated updatedat modified",
    "source": "source sourcename publisher publication outlet site sitename domain sourcedomain feed newspaper "
    "quelle fuente fonte lahde",
    "url": "url link permalink canonicalurl weburl sourceurl href",
    "lang": "lang language languagecode",
    "categories": "categories",
    "tags": "tags tag keywords category section",
    "vector": "vector embedding embeddings",
    "event": "event",
    "path": "path",
}
TEXT_FIELDS = frozenset({"title", "text"})
DOUBTFUL_TIMES = ("data", "day", "when")
"""Names that need not mean a date. "data" is a date in Italian and Polish, and anything in English."""

_RANKS = {
    fold(name): (field, rank)
    for field, names in NAMES.items()
    for rank, equals in enumerate(names.split())
    for name in equals.split("=")
}
_TYPICAL_WORDS = {
    "title": re.compile(r"\b(?:title|headline)$"),
    "text": re.compile(r"\b(?:text|body|content)$"),
    "time": re.compile(r"^date\b|\b(?:date|datetime|timestamp)$"),
}
_PREFIX = re.compile("^(?:article|story|news|post|item|document|doc)")


def check_mapping(columns: Mapping[str, str] | None) -> Mapped:
    for field in columns or ():
        if field not in NAMES:
            raise OptionError(
                f"{quoted(field)} is not a field of a story. In FIELD=COLUMN, FIELD is one of {', '.join(NAMES)}."
            )
    return tuple((columns or {}).items())


def simplified(name: object) -> str:
    """The "publishedat" of "Published At (UTC)". A leading underscore counts, since `_id` often stands beside `id`."""
    name = fold(str(name)[:200]).strip()
    return "_" * name.startswith("_") + re.sub(r"\(.*\)|\[.*\]|[\W_]", "", name)


@lru_cache(maxsize=1024)
def match(keys: tuple[Any, ...], mapped: Mapped = ()) -> dict[str, list[list[Any]]]:
    """For each field that is present, its columns: groups of equally good ones, the best group first."""
    found = {field: [named] for field, column in mapped if (named := _named(keys, column))}
    taken = {key for groups in found.values() for key in groups[0]}
    ranked: dict[tuple[str, int], list[Any]] = {}
    for key in keys:
        name = simplified(key)
        field, rank = _RANKS.get(name, ("", 0))
        if not field:
            field, rank = _RANKS.get(_PREFIX.sub("", name), ("", 0))
            rank += len(_RANKS)  # "article_title" gives way to "title"
        if field and key not in taken and field not in dict(mapped):
            ranked.setdefault((field, rank), []).append(key)
    for (field, _), group in sorted(ranked.items()):
        found.setdefault(field, []).append(group)
    return found


def guesses(keys: tuple[Any, ...], mapped: Mapped) -> dict[str, Any]:
    """For each field that has no known column, the only column with a name like "clean_text" or "Release Date"."""
    found = match(keys, mapped)
    taken = {key for groups in found.values() for group in groups for key in group}
    spelled = {key: _in_words(key) for key in keys if key not in taken}
    guessed = {}
    for field, typical in _TYPICAL_WORDS.items():
        alike = [key for key, words in spelled.items() if typical.search(words)]
        if len(alike) == 1 and field not in found and field not in dict(mapped):
            guessed[field] = alike[0]
    return guessed


def _in_words(name: object) -> str:
    return re.sub(r"\(.*\)|[\W_]|(?<=[a-z])(?=[A-Z])", " ", str(name)[:200]).strip().lower()


def fields_of(keys: Iterable[Any], mapped: Mapped = ()) -> set[str]:
    return set(match(tuple(keys), mapped))


def _named(keys: tuple[Any, ...], column: str) -> list[Any]:
    if column == "":
        return []
    return [key for key in keys if key == column] or [key for key in keys if simplified(key) == simplified(column)]
