"""Searches as people type them, put into the index's own query language. No typed word is ever read as its syntax."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from string import ascii_lowercase

from Stemmer import Stemmer

from firststory.core.errors import OptionError
from firststory.store.index_text import plain, without_accents

DEEPEST = 6
_OPERATORS = ("AND", "OR", "NOT")
_TOKEN = re.compile(r'(-?)(?:["“”]([^"“”]*)["“”]?(\*?)|([()]|[^\s()]+))')
_INDEXED = re.compile(r"[^\W_]+|[^\w\s\0-\x7f]")
_LAST_WORD = re.compile(r"(.*?)\b([a-z]{2,40})\*+", re.DOTALL)
_STEMMED_ENDINGS = """al ally ance ancy ant ate ated ating ation ational ative ator able ability ed ement ence ency ent
er ful ible ic ical ing ion ism ity ive ization ize ment ness ous""".split()  # noqa: SIM905


def all_of(parts: Iterable[str]) -> str:
    return " AND ".join(f"({part})" for part in dict.fromkeys(parts) if part)


def any_of(parts: Iterable[str]) -> str:
    return " OR ".join(f"({part})" for part in dict.fromkeys(parts))


def any_facet(facets: Iterable[str]) -> str:
    return f"facets : ({' OR '.join(facets)})"


def phrase(words: str, columns: str = "title text") -> str:
    """The words in this order. A final * matches any ending."""
    if not any(map(str.isalnum, words)):
        raise OptionError(f"{words!r} has no letter or digit to search for. Give a word.")
    words = plain(words).replace('"', " ").rstrip()
    if prefixed := _LAST_WORD.fullmatch(without_accents(words).lower()):
        forms = [f'"{prefixed[1]}{form}"{star}' for form, star in _forms_beginning(prefixed[2])]
    else:
        forms = [f'"{words}"*' if words.endswith("*") else f'"{words}"']
    return f"{{{columns}}} : ({' OR '.join(forms)})"


def _forms_beginning(prefix: str) -> Iterator[tuple[str, str]]:
    """Words and prefixes that together find what begins with `prefix`, each with its star or none.

    The index holds stems, and stems a prefix too. As they stand, "gas*" would find "game", and "immigra*" would miss
    "immigration", whose stem is "immigr".
    """
    stem = Stemmer("porter").stemWord
    if stem(prefix) == prefix:
        yield prefix, "*"
    else:
        yield prefix, ""
        yield from ((prefix + letter, "*") for letter in ascii_lowercase if stem(prefix + letter).startswith(prefix))
    for ending in _STEMMED_ENDINGS:
        completed = (prefix + ending[cut:] for cut in range(1, len(ending)) if prefix.endswith(ending[:cut]))
        yield from ((word, "") for word in completed if prefix.startswith(stem(word)))


def word_count(text: str) -> int:
    """As the index splits it: at any punctuation, and by the character in scripts without spaces. Symbols count."""
    return sum(unicodedata.category(word[0])[0] not in "PM" for word in _INDEXED.findall(plain(text)))


def lookups(query: str) -> int:
    """How many words the index is asked for."""
    return word_count(" ".join(query.split('"')[1::2]))


def typed_terms(text: str) -> list[str]:
    return [quoted or word for _, quoted, _, word in _TOKEN.findall(text) if word not in _OPERATORS]


def typed(text: str) -> str:
    """Words, "a phrase", this OR that, -without or NOT without, prefix*, and (groups)."""
    if not (query := _group(iter(_TOKEN.findall(text)), 0)):
        raise OptionError(f"the search {text!r} has no word to look for. Give at least one.")
    return query


def _group(tokens: Iterator[tuple[str, str, str, str]], depth: int) -> str:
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
            part = _group(tokens, depth + 1)
        else:
            part = phrase(quoted + star or word) if any(map(str.isalnum, quoted or word)) else ""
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
