"""A story as a follow compares it: its words and entities.

All of it comes from what the store keeps, so that starting a follow neither loads the analyzer nor runs it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from firststory.analysis.categories.taxonomy import INDUSTRIES, KINDS, SUBJECTS, UNKNOWN
from firststory.analysis.characters import unaccent
from firststory.analysis.language import language
from firststory.analysis.language_id import code_of, language_of
from firststory.core.story import Story
from firststory.store.follows import LEAD_CHARACTERS, Brief
from firststory.store.fulltext.index_text import MOST_PIECES, words_of
from firststory.store.search import facet

LETTERS = 6
"""Stems are cut to this length, so that Ukraine, Ukrainian and Ukrainy are one term."""
RAREST = 2e-4
_CATEGORIES = {"kind": KINDS, "subject": SUBJECTS, "industry": INDUSTRIES}
_NOT_NAMES = frozenset(facet(kind, value) for kind, values in _CATEGORIES.items() for value in (*values, UNKNOWN))


class Terms(NamedTuple):
    story: Brief
    words: dict[str, float]
    """Each with its share of ordinary news."""
    title: frozenset[str]
    entities: frozenset[str]
    """Names, places and countries, which are alike in all languages."""
    both: frozenset[str]
    """Its words and its entities."""

    def without(self, terms: set[str]) -> "Terms":
        words = {word: share for word, share in self.words.items() if word not in terms}
        return Terms(self.story, words, self.title - terms, self.entities - terms, self.both - terms)


class _Lexicon:
    """Each word's term and its share of ordinary news. A stop word's term is empty."""

    def __init__(self, code: str) -> None:
        self._language = language(code)
        self._stop_words = frozenset(map(unaccent, self._language.stop_words))
        self._known: dict[str, tuple[str, float]] = {}

    def having(self, words: Iterable[str]) -> dict[str, tuple[str, float]]:
        """A table with at least these words. Looking them up together is many times quicker than one by one."""
        if len(known := self._known) > MOST_PIECES:
            known = self._known = {}  # a new one, since another thread may be reading the old
        if new := list(set(words).difference(known)):
            stems = self._language.stem(new, new)
            for word, stem, share in zip(new, stems, self._language.background.shares_of(stems), strict=True):
                is_stop_word = word in self._stop_words or (len(word) == 1 and word.isascii())
                known[word] = ("", 1.0) if is_stop_word else (stem[:LETTERS], max(share, RAREST))
        return known


_lexicon = cache(_Lexicon)


def terms_of(stories: Sequence[Brief]) -> list[Terms]:
    split = [(code_of(story.lang), words_of(story.title), words_of(story.lead)) for story in stories]
    vocabularies = defaultdict[str, set[str]](set)
    for code, title, lead in split:
        vocabularies[code].update(title, lead)
    tables = {code: _lexicon(code).having(words).__getitem__ for code, words in vocabularies.items()}
    return [
        _terms(story, dict(map(tables[code], title)), dict(map(tables[code], lead)))
        for story, (code, title, lead) in zip(stories, split, strict=True)
    ]


def _terms(story: Brief, title: dict[str, float], lead: dict[str, float]) -> Terms:
    title.pop("", None)
    lead.pop("", None)
    names = [token for token in story.facets.split() if token[0] == "x" and token not in _NOT_NAMES]
    entities = frozenset(names + [f"@{place}" for place in (*story.places, *story.countries.split())])
    return Terms(story, lead | title, frozenset(title or lead), entities, entities.union(title, lead))


def terms_of_text(text: str) -> Terms:
    """A pasted example. Its first line counts as its title."""
    title, _, lead = text.strip()[: 2 * LEAD_CHARACTERS].partition("\n")
    lang = language_of(Story(text=text))
    return terms_of([Brief(0, 0, 0, 0.0, title, lead, lang, UNKNOWN, UNKNOWN, "", [], "", None)])[0]


def terms_in(text: str, code: str) -> list[str]:
    """In order, without stop words."""
    table = _lexicon(code).having(words := words_of(text))
    return [term for word in words if (term := table[word][0])]


def spellings(story: Brief, terms: Sequence[str]) -> list[str]:
    """How the story first writes each of these terms."""
    written = re.findall(r"\w+", f"{story.title} {story.lead}")
    folded = [word.lower() if word.isascii() else "".join(words_of(word)[:1]) for word in written]
    table = _lexicon(code_of(story.lang)).having(folded)
    found = {table[bare][0]: word for word, bare in zip(reversed(written), reversed(folded), strict=True)}
    return list(dict.fromkeys(found[term] for term in terms if term in found))
