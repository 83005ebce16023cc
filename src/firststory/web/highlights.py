"""A story's sentences, and the words to mark in them. Nothing here makes markup."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from firststory.analysis.characters import FIRST_UNSPACED, split_words
from firststory.store.fulltext.index_text import is_stemmed, stems_of
from firststory.store.records import StoredStory
from firststory.summaries.passages import sentences

SHOWN_CHARACTERS = 100_000
_MOST_WORDS, _BEFORE_A_MATCH = 20, 100
_LONGEST_WHOLE = 3
"""A word of up to this many letters is marked only where it stands alone. A longer one is marked with its ending."""


def paragraphs(story: StoredStory) -> list[list[tuple[int, str]]]:
    """Each is a list of sentences, numbered through the story."""
    found: list[list[tuple[int, str]]] = [[]]
    split = (text for text in sentences(story.text, story.lang, SHOWN_CHARACTERS) if text.strip())
    for number, text in enumerate(split, 1):
        found[-1].append((number, text.strip()))
        if "\n" in text:
            found.append([])
    return [paragraph for paragraph in found if paragraph]


def sought_words(*queries: str | None, languages: Sequence[str] = ("en",)) -> tuple[str, ...]:
    """The words of a search, and their stems in these languages."""
    wanted = re.sub(r'(?<!\S)((-|NOT )("[^"]*"|\([^)]*\)|\S+)|OR|AND)(?!\S)', " ", " ".join(filter(None, queries)))
    words = split_words(wanted)[:_MOST_WORDS]
    stems = (stem for code in filter(is_stemmed, languages) for stem in stems_of(" ".join(words), code))
    return tuple(dict.fromkeys([*words, *(stem for stem in stems if len(stem) > _LONGEST_WHOLE)]))


def has_any(text: str, words: Sequence[str]) -> bool:
    return len(pieces(text, words)) > 1


def excerpt(text: str, words: Sequence[str]) -> str:
    """The text from a little before the first of the words."""
    before, *rest = pieces(text[:SHOWN_CHARACTERS], words)
    if not rest or len(before) < 1.5 * _BEFORE_A_MATCH:
        return text
    return "…" + before[-_BEFORE_A_MATCH:].split(" ", 1)[-1] + text[len(before) :]


def pieces(text: str, words: Iterable[str], exact: bool = False) -> list[str]:
    """Cut the text so that every second piece is one of the words. Case, accents and endings count only if `exact`."""
    if not (wanted := tuple(filter(None, words))):
        return [text]
    matches = _pattern(wanted, exact).finditer(text if exact else _bare(text))
    cuts = [0, *(cut for match in matches for cut in match.span()), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


@lru_cache(64)
def _pattern(words: tuple[str, ...], exact: bool) -> re.Pattern[str]:
    def one(word: str) -> str:
        if word[0] >= FIRST_UNSPACED:
            return re.escape(word)
        if exact or len(word) <= _LONGEST_WHOLE:
            return rf"(?<!\w){re.escape(word)}(?!\w)"
        return rf"(?<!\w){re.escape(word)}\w*"

    longest_first = sorted(words if exact else map(_bare, words), key=len, reverse=True)
    return re.compile("|".join(map(one, longest_first)), re.NOFLAG if exact else re.IGNORECASE)


def _bare(text: str) -> str:
    """The text without accents. Its length does not change."""
    return text.translate(_base_letters())


@cache
def _base_letters() -> dict[int, str]:
    accented = *range(0xC0, 0x400), *range(0x1E00, 0x1F00)
    return {code: unicodedata.normalize("NFD", chr(code))[0] for code in accented}
