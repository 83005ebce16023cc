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
    "teksti inhalt contenu contenido conteudo tresc текст 正文 本文 contents message tweet selftext contenthtml "
    "bodyhtml html description summary abstract snippet excerpt lead leadparagraph shortdescription teaser",
    "time": "time published publishedat publisheddate publishedtime publishedon publisheddatetime datepublished "
    "datepublish publishdate publishtime pubdate pubtime publicationdate publicationtime webpublicationdate "
    "datetime timestamp dategmt date datum fecha data paivamaara pvm aika julkaistu veroffentlicht dato дата 日期 日付 "
    "dateofpublication posted postedat posteddate dateposted createdutc created createdat createddate datecreated "
    "seendate day when updated updatedat modified",
    "source": "source sourcename sourcetitle publisher publication outlet site sitename domain sourcedomain feed "
    "newspaper quelle fuente fonte lahde bron источник 来源",
    "url": "url link permalink canonicalurl weburl sourceurl href",
    "lang": "lang language languagecode",
    "categories": "categories",
    "tags": "tags tag keywords category section",
    "vector": "vector embedding embeddings",
    "event": "event",
    "path": "path",
}
TEXT_FIELDS = frozenset({"title", "text"})
ENVELOPES = frozenset({"fields", "attributes", "properties", "data", "node", "article", "item", "content", "summary"})
"""Keys under which APIs nest some of a story's fields."""

_RANKS = {
    fold(name): (field, rank)
    for field, names in NAMES.items()
    for rank, equals in enumerate(names.split())
    for name in equals.split("=")
}
_PREFIX = re.compile("^(?:article|story|news|post|item|document|doc)")


def check_mapping(columns: Mapping[str, str] | None) -> Mapped:
    for field in columns or ():
        if field not in NAMES:
            raise OptionError(
                f"{quoted(field)} is not a field of a story. In FIELD=COLUMN, FIELD is one of {', '.join(NAMES)}."
            )
    return tuple((columns or {}).items())


@lru_cache(maxsize=4096, typed=True)
def simplified(name: object) -> str:
    """The "publishedat" of "Published At (UTC)". A leading underscore counts, since `_id` often stands beside `id`."""
    name = fold(str(name)[:200]).strip()
    return "_" * name.startswith("_") + re.sub(r"\(.*\)|\[.*\]|[\W_]", "", name)


@lru_cache(maxsize=1024)
def match(keys: tuple[Any, ...], mapped: Mapped = ()) -> dict[str, list[list[Any]]]:
    """For each field that is present, its columns: groups of equally good ones, the best group first."""
    found = {field: [named] for field, column in mapped if (named := _named(keys, column))}
    taken = {key for groups in found.values() for key in groups[0]}
    ranked: dict[tuple[str, float], list[Any]] = {}
    for key in keys:
        field, rank = _field_of(key)
        if field and key not in taken and field not in dict(mapped):
            ranked.setdefault((field, rank), []).append(key)
    for (field, _), group in sorted(ranked.items()):
        found.setdefault(field, []).append(group)
    return found


def _field_of(key: Any) -> tuple[str, float]:
    envelope, _, inner = str(key).partition(".")
    if inner and envelope in ENVELOPES:
        field, rank = _RANKS.get(simplified(inner), ("", 0))
        return field, (_RANKS[envelope][1] if envelope == "summary" else rank) + 0.5
    if (name := simplified(key)) in _RANKS:
        return _RANKS[name]
    field, rank = _RANKS.get(_PREFIX.sub("", name), ("", 0))
    return field, rank + len(_RANKS)  # "article_title" gives way to "title"


def fields_of(keys: Iterable[Any], mapped: Mapped = ()) -> set[str]:
    return set(match(tuple(keys), mapped))


def _named(keys: tuple[Any, ...], column: str) -> list[Any]:
    if column == "":
        return []
    return [key for key in keys if key == column] or [key for key in keys if simplified(key) == simplified(column)]
