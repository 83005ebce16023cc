"""The word table of one language: text is split once, and each new spelling is analysed once."""

import re
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any
from weakref import WeakMethod

import numpy as np
from numpy.typing import DTypeLike

from firststory.analysis import characters, scanner, sentences
from firststory.analysis import tokens as t
from firststory.analysis.language import Language
from firststory.analysis.markup import prose_of
from firststory.analysis.templates import without_templates
from firststory.core.story import Story
from firststory.kernels.compiler import Array, grown
from firststory.kernels.keys import SEED, KeyTable, code_points, keys_of, offsets

LONGEST_WORD = 100
"""Characters past this are ignored, so that one endless word costs no more than its scan."""

_PUNCTUATION_FLAGS = (
    {".": t.FULL_STOP}
    | dict.fromkeys(["!", "?", "...", "؟", "۔", "।", "։", "።"], t.TERMINAL)
    | {"。": t.TERMINAL | t.WIDE_TERMINAL}
    | dict.fromkeys("\"')]」』", t.CLOSES)
    | dict.fromkeys("|-–•·", t.DIVIDES)
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


class Words:
    """A cache: no result depends on what it holds, so it may be dropped between batches."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.rows = np.zeros(1, t.WORD)
        """One WORD record a spelling. It is longer than `len(self)`, to leave room."""
        self.rows["stop"], self.rows["value"] = True, -1
        self.spelled = [""]
        self.folded = [""]
        """Without letter case, with accents."""
        self.stems = [""]
        self._table = KeyTable(np.array([SEED]))
        self._flags = _PUNCTUATION_FLAGS | dict.fromkeys(language.abbreviations, t.ABBREVIATION)

    def __len__(self) -> int:
        return len(self.spelled)

    def split(self, stories: Sequence[Story]) -> t.Tokens:
        return self.split_fields([field for story in stories for field in without_templates(story, self.language)])

    def split_fields(self, fields: Sequence[str]) -> t.Tokens:
        """Even fields are read as titles and odd ones as texts."""
        text, origins = "".join(map(prose_of, fields)), offsets(list(map(len, fields)))
        tokens, hashes = _scan(text, origins)
        tokens.records["word"], opened = self._table.add(hashes)
        if len(opened):
            firsts, origin = tokens.records[opened], origins[tokens.fields_of(opened)]
            starts = origin + firsts["start"]
            ends = np.minimum(origin + firsts["end"], starts + LONGEST_WORD)
            self._add_words([text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)])
        sentences.rank_sentences(tokens, self.rows, np.empty(len(hashes), np.uint32))
        return tokens

    def _add_words(self, spelled: list[str]) -> None:
        # One call on the joined words is many times faster than a call for each.
        joined = characters.fold("\n".join(spelled))
        folded, bare = joined.split("\n"), characters.unaccent(joined).split("\n")
        stems = self.language.stem(folded, bare)
        self.rows = grown(self.rows, len(self) + len(spelled))
        rows = self.rows[len(self) : len(self) + len(spelled)]
        rows["key"], rows["term"] = keys_of(bare), keys_of(stems)
        rows["background"] = self.language.background.shares(rows["term"])
        rows["shape"] = shapes = list(map(_shape, spelled))
        rows["length"] = [min(len(word), LONGEST_WORD) for word in bare]
        rows["value"] = [int(word) if word.isdecimal() and len(word) < 10 else -1 for word in folded]
        rows["flags"] = list(map(self._flags.get, folded, repeat(0)))
        stop_words = self.language.stop_words
        rows["stop"] = [
            shape == t.PUNCTUATION or not word or word in stop_words for shape, word in zip(shapes, folded, strict=True)
        ]
        self.folded += folded
        self.stems += stems
        self.spelled += spelled  # last, because a tagger on another thread takes `len(self)` words to be complete


class WordFacts:
    """A tagger's own column of the word table, worked out once for each new word."""

    def __init__(self, words: Words, dtype: DTypeLike, describe: Callable[[slice, Array], None]) -> None:
        """`describe(new, out)` fills `out`, which starts as zeros, for the rows `new` of the word table."""
        self._words, self._describe = words, describe
        self._facts, self._known = np.zeros(1, dtype), 1  # the boundary's facts stay zero

    def current(self) -> Array:
        if self._known < len(self._words):
            new = slice(self._known, len(self._words))
            self._facts = grown(self._facts, new.stop)
            self._describe(new, self._facts[new])
            self._known = new.stop
        return self._facts


def weak_method(describe: Callable[[slice, Array], None]) -> Callable[[slice, Array], None]:
    """Hold a method weakly. Otherwise a reference cycle keeps dropped word tables until a full garbage collection."""
    method: Any = WeakMethod(describe)
    return lambda new, out: method()(new, out)


def _shape(word: str) -> int:
    if word.islower():
        return t.LOWER
    if word.isupper():
        return t.UPPER
    if word[0].isupper():
        return t.CAPITAL
    if word.isdecimal():
        return t.NUMBER
    if characters.KINDS[ord(word[0])] == characters.MARK:
        return t.PUNCTUATION
    return t.CASELESS if word == word.lower() else t.MIXED


def _scan(text: str, origins: Array) -> tuple[t.Tokens, Array]:
    points, segmented = code_points(text), False
    room = len(text) // 4 + int(np.diff(origins).max(initial=0)) + len(origins)  # enough for prose
    while True:
        tokens, hashes = t.Tokens(np.empty(room, t.TOKEN), np.empty(len(origins), np.int64)), np.empty(room, np.uint64)
        count = scanner.scan(points, origins, characters.KINDS, segmented, tokens, hashes)
        if count >= 0:
            return t.Tokens(tokens.records[:count], tokens.bounds), hashes[:count]
        if count == scanner.NO_ROOM:
            room = len(text) + len(origins)
            continue
        characters.classify(points)
        if count == scanner.UNSEGMENTED:
            points, segmented = _with_word_starts(text, points, origins), True


def _with_word_starts(text: str, points: Array, origins: Array) -> Array:
    """Mark the words that ICU's dictionaries find in Chinese, Japanese, Thai and their like."""
    from icu4py.breakers import WordBreaker

    marked, kinds = points.copy(), characters.KINDS[points]
    unspaced = kinds == characters.UNSPACED
    for field in np.unique(np.searchsorted(origins, np.flatnonzero(unspaced), side="right") - 1):
        for run in _NOT_ASCII.finditer(text, origins[field], origins[field + 1]):
            readable = run[0].encode("utf-8", "replace").decode()  # ICU refuses a lone surrogate
            starts = run.start() + offsets(list(map(len, WordBreaker(readable, "en"))))[:-1]
            marked[starts[unspaced[starts]]] |= np.uint32(scanner.WORD_START)
    marked.flags.writeable = False  # as `points` is, so that one compiled kernel serves both
    return marked
