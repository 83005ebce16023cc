"""The opening sentences of a story, split into words in plain Python, so that a summary needs no numba."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from firststory.analysis.characters import fold, segments, unaccent
from firststory.analysis.language import language
from firststory.analysis.templates import without_templates
from firststory.core.story import Story

LEAD_CHARACTERS = 600
"""News puts its facts first, so nothing later is read."""

# Python's \w leaves out accents and the vowel signs of Indic scripts.
_LETTER = r"[\w\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]"
_PIECE = re.compile(rf"(?:[A-Z]\.){{2,}}|{_LETTER}+(?:(?:[-'’]|(?<=\d)[.,](?=\d)){_LETTER}+)*|\S")
_ENDING = re.compile(r"""[.!?]+["'”’»)]*\s+|[。！？।]\s*|\n\s*""")
_CLITIC = re.compile(r"['’](?:s|t|d|m|re|ve|ll)$|^(?:[cdjlmnst]|qu)['’]", re.IGNORECASE)


class Passage(NamedTuple):
    """A title or a sentence."""

    text: str
    words: list[str]
    stems: list[str]
    """One for each word, and empty for a stop word or a mark."""
    is_title: bool


def passages(story: Story, code: str) -> Iterator[Passage]:
    """Its title, and then its sentences, without their templates."""
    title, own_text = without_templates(story, language(code))
    if title.strip():
        yield passage(title[:LEAD_CHARACTERS], code, True)
    yield from (passage(text, code) for text in sentences(own_text, code) if text.strip())


def opening_stems(story: Story, code: str) -> tuple[Iterable[str], Iterable[str]]:
    """The stems of its first passage and of the others. The text is only read as far as they are asked for."""
    title, text = without_templates(story, language(code))
    is_whole = title.strip() and len(text) <= LEAD_CHARACTERS  # then it does not matter where sentences end
    parts = filter(str.strip, chain([title[:LEAD_CHARACTERS]], [text] if is_whole else sentences(text, code)))
    stems = (chain.from_iterable(map(_stems, part.split(), repeat(code))) for part in parts)
    return next(stems, ()), chain.from_iterable(stems)


def passage(text: str, code: str, is_title: bool = False) -> Passage:
    return _passage(" ".join(text.split()), code, is_title)


@lru_cache(maxsize=1 << 12)  # a story is summarised with its storyline, its event and its sub-event
def _passage(text: str, code: str, is_title: bool) -> Passage:
    words = list(map(_word, _pieces(text), repeat(code)))
    return Passage(text, [word for word, _ in words], [stem for _, stem in words], is_title)


def _pieces(text: str) -> Iterable[str]:
    pieces: list[str] = _PIECE.findall(text)
    return pieces if text.isascii() else chain.from_iterable(map(segments, pieces))


@lru_cache(maxsize=1 << 16)
def _stems(between_spaces: str, code: str) -> tuple[str, ...]:
    return tuple([stem for piece in _pieces(between_spaces) if (stem := _word(piece, code)[1])])


@lru_cache(maxsize=1 << 16)
def _word(piece: str, code: str) -> tuple[str, str]:
    """The spelling to show, and the stem."""
    word = _CLITIC.sub("", piece)
    folded = fold(word.replace(".", "") if word.isupper() else word)  # U.S. is US
    if len(folded) < 2 or (folded in language(code).stop_words and not word.isupper()):
        return word, ""
    return word, language(code).stem([folded], [unaccent(folded)])[0]


def sentences(text: str, code: str, characters: int = LEAD_CHARACTERS) -> Iterator[str]:
    lead, start = text[:characters], 0
    for ending in _ENDING.finditer(lead):
        if "\n" in ending[0] or not _goes_on(lead[start : ending.start()], lead[ending.end() :], ending[0], code):
            yield lead[start : ending.end()]
            start = ending.end()
    if len(lead) == len(text):
        yield lead[start:]
    elif start == 0:
        yield lead.rsplit(" ", 1)[0] + "…"


def _goes_on(before: str, after: str, ending: str, code: str) -> bool:
    """Whether a sentence goes on after "Mr.", "J.", "U.S." or the ordinal in "am 3. Mai"."""
    if after[:1].islower() or ending.rstrip() != ".":
        return after[:1].islower()
    if re.search(r"(?:^|[\s(])\d\d?$", before[-3:]):
        following = re.split(r"[\s,]", after[:20])[0]
        return _has_dotted_ordinals(code) and fold(following) not in language(code).stop_words
    last = re.split(r"[\s.(]", before[-12:])[-1]
    return (len(last) == 1 and last.isalpha()) or fold(last) in language(code).abbreviations


@cache
def _has_dotted_ordinals(code: str) -> bool:
    from babel import Locale, localedata

    return code.isalpha() and localedata.exists(code) and "d." in Locale.parse(code).date_formats["long"].pattern
