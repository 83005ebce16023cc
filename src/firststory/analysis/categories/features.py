"""What the classifier reads of a story: hashes of its stems, their pairs and starts, its title's words, its source."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np

from firststory.analysis.tokens import BOUNDARY, NUMBER, Tokens
from firststory.analysis.words import WordFacts, Words
from firststory.core.story import Story
from firststory.kernels.compiler import Array, kernel, step, unsigned
from firststory.kernels.hashes import key_of
from firststory.kernels.keys import keys_of, mix

TITLE_VALUE, TEXT_VALUES = 8, np.repeat([6, 5, 4, 3, 2], 16)
"""How much a token counts. The text is read no further, since a lead says what an article is about."""
PREFIX = 4
"""So many letters of a stem join words that the stemmer leaves apart, above all in Polish."""
DAMPING = 6
"""As if each story had so many more features, so that a word or two cannot make the model sure."""
IS_STEM = np.uint64(1)
"""This bit is set in the key of a single stem, and in no other. Keys have 32 bits."""
_HALF, _BYTE, _STORY = np.uint64(32), np.uint64(8), np.uint64(40)
_KEYS = np.dtype([("stem", "u8"), ("in_title", "u8"), ("prefix", "u8"), ("is_long", "?")], align=True)
_word_keys: WeakKeyDictionary[Words, WordFacts] = WeakKeyDictionary()


class Features(NamedTuple):
    """Each story's distinct features, sorted by story."""

    stories: Array
    keys: Array
    values: Array

    def norms(self) -> Array:
        """What each story's sum of weights is divided by."""
        return np.sqrt(np.bincount(self.stories, np.square(self.values, dtype=float)) + DAMPING * TITLE_VALUE**2)


def features_of(stories: Sequence[Story], words: Words, tokens: Tokens) -> Features:
    if words not in _word_keys:
        _word_keys[words] = WordFacts(proxy(words), _KEYS, partial(_describe, proxy(words)))
    packed = np.empty(4 * min(len(tokens.records), 2 * len(stories) * len(TEXT_VALUES)) + len(stories) + 1, np.uint64)
    boundary = stem_keys(words, np.array([BOUNDARY]))[0]
    count = _pack(tokens, _word_keys[words].current(), source_keys(stories, words), boundary, packed)
    packed = np.sort(packed[:count])  # the last of a story's equal keys then has their highest value
    packed = packed.compress(np.diff(packed >> _BYTE, append=np.uint64(1 << 56)) != 0)
    return Features((packed >> _STORY).astype(np.int64), (packed >> _BYTE).astype(np.uint32), packed.astype("u1"))


def _describe(words: Words, new: slice, out: Array) -> None:
    rows, out["stem"] = words.rows[new], stem_keys(words, np.arange(new.start, new.stop))
    out["in_title"] = pair_keys(out["stem"], rows["key"] * (rows["shape"] != NUMBER))
    out["prefix"] = _text_keys(words, [stem[:PREFIX] for stem in words.stems[new]])
    out["is_long"] = ~rows["stop"] & (rows["length"] > PREFIX)


@kernel
def _pack(tokens: Tokens, keys: Array, sources: Array, boundary: np.uint64, packed: Array) -> int:
    """Each feature as one number: its story, its key and its value. Returns how many there are."""
    count = 0
    for field in range(len(tokens.bounds) - 1):
        start, in_title, before = tokens.bounds[field], field % 2 == 0, boundary
        for offset in range(min(tokens.bounds[field + 1] - start, len(TEXT_VALUES))):
            row = tokens.records[start + offset]["word"]
            word, is_word = keys[unsigned(row)], row != BOUNDARY  # a field's last token is its boundary
            stem = word["stem"] if is_word else boundary
            around = np.uint64(field // 2) << _STORY | np.uint64(TITLE_VALUE if in_title else TEXT_VALUES[offset])
            for key, is_there in (
                (stem, is_word),
                (pair_keys(before, stem), is_word or offset > 0),
                (word["in_title"], is_word and in_title),
                (word["prefix"], word["is_long"]),
                (sources[field // 2], is_word and in_title and offset == 0),
            ):
                packed[count] = around | key << _BYTE
                count += is_there
            before = stem
    return count


def stem_keys(words: Words, rows: Array) -> Array:
    """They differ between languages, since "gift" is poison in German. All numbers are one."""
    terms = words.rows["term"][rows] * (words.rows["shape"][rows] != NUMBER)
    keys: Array = mix(np.uint64(key_of(words.language.code)), terms) >> _HALF | IS_STEM
    return keys


def source_keys(stories: Sequence[Story], words: Words) -> Array:
    return _text_keys(words, [f"@{story.source.casefold()}" for story in stories])


@step
def pair_keys(firsts: Array | np.uint64, seconds: Array | np.uint64) -> Array:
    keys: Array = mix(firsts << _HALF, seconds) >> _HALF & ~IS_STEM
    return keys


def _text_keys(words: Words, texts: list[str]) -> Array:
    return pair_keys(np.uint64(key_of(words.language.code)), keys_of(texts))
