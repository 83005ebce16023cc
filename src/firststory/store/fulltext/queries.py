"""Searches as people type them, put into the index's own query language. No typed word is ever read as its syntax."""

import re
from collections.abc import Iterable, Iterator, Sequence

from firststory.core.errors import OptionError
from firststory.store.fulltext.index_text import is_stemmed, language_facet, stems_of, words_of

DEEPEST = 6
_OPERATORS = ("AND", "OR", "NOT")
_KOREAN = re.compile("[가-힣]{2,}")
"""Korean has no stemmer, and adds its particles to the unchanged word."""
_TOKEN = re.compile(r'(-?)(?:["“”]([^"“”]*)["“”]?(\*?)|([()]|[^\s()]+))')


def all_of(parts: Iterable[str]) -> str:
    return " AND ".join(f"({part})" for part in dict.fromkeys(parts) if part)


def any_of(parts: Iterable[str]) -> str:
    return " OR ".join(f"({part})" for part in dict.fromkeys(parts))


def any_facet(facets: Iterable[str]) -> str:
    return f"facets : ({' OR '.join(facets)})"


def phrase(words: str, languages: Sequence[str], columns: str = "title text") -> str:
    """The words in this order, with any endings of these languages. A final * matches every longer word too."""
    if not (spelled := words_of(words)):
        raise OptionError(f"{words!r} has no letter or digit to search for. Give a word.")
    forms = [f'{{{columns}}} : "{" ".join(spelled)}"{"*" * is_prefix(words)}']
    stemmed_in: dict[str, list[str]] = {}
    for code in filter(is_stemmed, languages):
        stemmed_in.setdefault(" ".join(stems_of(words, code)), []).append(code)
    stem_columns = " ".join(f"{column}_stems" for column in columns.split())
    for stems, codes in stemmed_in.items():
        in_languages = f" AND {any_facet(map(language_facet, codes))}" if len(stemmed_in) > 1 else ""
        forms.append(f'{{{stem_columns}}} : "{stems}"{in_languages}')
    return " OR ".join(forms)


def is_prefix(words: str) -> bool:
    return words.rstrip().endswith("*") or _KOREAN.fullmatch(words_of(words)[-1]) is not None


def prefix(start: str) -> str:
    """Any word or stem that starts with this, which is written as the index holds it."""
    return f'{{title text title_stems text_stems}} : "{start}"*'


def word_count(text: str) -> int:
    """As the index splits it: at any punctuation, and by the character in Chinese and Japanese."""
    return len(words_of(text))


def lookups(query: str) -> int:
    """How many words the index is asked for."""
    return len(" ".join(query.split('"')[1::2]).split())


def typed_terms(text: str) -> list[str]:
    return [quoted or word for _, quoted, _, word in _TOKEN.findall(text) if word not in _OPERATORS]


def typed(text: str, languages: Sequence[str]) -> str:
    """Words, "a phrase", this OR that, -without or NOT without, prefix*, and (groups)."""
    if not (query := _group(iter(_TOKEN.findall(text)), languages, 0)):
        raise OptionError(f"the search {text!r} has no word to look for. Give at least one.")
    return query


def _group(tokens: Iterator[tuple[str, str, str, str]], languages: Sequence[str], depth: int) -> str:
    """Up to the bracket that closes it. OR binds more tightly than AND, as in web searches."""
    if depth > DEEPEST:
        raise OptionError(f"the search has brackets more than {DEEPEST} deep. Simplify it.")
    wanted: list[list[str]] = []
    unwanted, operator = [], ""
    for minus, quoted, star, word in tokens:
        if word == ")" and depth:
            break
        if word in _OPERATORS:
            operator = word
            continue
        if word == "(":
            part = _group(tokens, languages, depth + 1)
        else:
            part = phrase(quoted + star or word, languages) if words_of(quoted or word) else ""
        if not part:
            continue
        if minus or operator == "NOT":
            unwanted.append(part)
        elif operator == "OR" and wanted:
            wanted[-1].append(part)
        else:
            wanted.append([part])
        operator = ""
    if unwanted and not wanted:
        raise OptionError("the search only leaves words out. Give one to look for beside them.")
    query = all_of(map(any_of, wanted))
    return f"({query}) NOT ({any_of(unwanted)})" if unwanted else query
