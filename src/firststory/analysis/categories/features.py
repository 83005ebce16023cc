"""What the classifier reads of a story: hashes of its stems, their pairs and starts, its title's words, its source."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firststory.analysis.tokens import BOUNDARY, NUMBER, Tokens
from firststory.analysis.words import Words
from firststory.core.story import Story
from firststory.kernels.compiler import Array
from firststory.kernels.hashes import key_of, mix
from firststory.kernels.keys import keys_of

TITLE_VALUE, TEXT_VALUES = 8, np.repeat([6, 5, 4, 3, 2], 16)
"""How much a token counts. The text is read no further, since a lead says what an article is about."""
PREFIX = 4
"""So many letters of a stem join words that the stemmer leaves apart, above all in Polish."""
DAMPING = 6
"""As if each story had so many more features, so that a word or two cannot make the model sure."""
IS_STEM = np.uint64(1)
"""This bit is set in the key of a single stem, and in no other. Keys have 32 bits."""
_HALF, _BYTE = np.uint64(32), np.uint64(8)


class Features(NamedTuple):
    """Each story's distinct features, sorted by story."""

    stories: Array
    keys: Array
    values: Array

    def norms(self) -> Array:
        """What each story's sum of weights is divided by."""
        return np.sqrt(np.bincount(self.stories, np.square(self.values, dtype=float)) + DAMPING * TITLE_VALUE**2)


def features_of(stories: Sequence[Story], words: Words, tokens: Tokens) -> Features:
    lengths = np.minimum(np.diff(tokens.bounds), len(TEXT_VALUES))  # a field's last token is its boundary
    fields = np.arange(len(lengths)).repeat(lengths)
    offsets = np.arange(len(fields)) - (lengths.cumsum() - lengths)[fields]
    word, before = (tokens.records["word"][tokens.bounds[fields] + offsets - back] for back in (0, 1))
    stems, is_word, in_title = stem_keys(words, word), word != BOUNDARY, fields % 2 == 0
    spellings = words.rows["key"][word] * (words.rows["shape"][word] != NUMBER)
    is_long = ~words.rows["stop"][word] & (words.rows["length"][word] > PREFIX)
    rows, inverse = np.unique(word[is_long], return_inverse=True)
    is_first = is_word & in_title & (offsets == 0)
    parts = (
        (is_word, stems[is_word]),
        (in_pair := is_word | (before != BOUNDARY), pair_keys(stem_keys(words, before), stems)[in_pair]),
        (is_word & in_title, pair_keys(stems, spellings)[is_word & in_title]),
        (is_long, _text_keys(words, [words.stems[row][:PREFIX] for row in rows.tolist()])[inverse]),
        (is_first, source_keys(stories, words)[fields[is_first] // 2]),
    )
    # Sorted as one number, the last of a story's equal keys has their highest value.
    around = (fields // 2 << 40 | np.where(in_title, TITLE_VALUE, TEXT_VALUES[offsets])).astype(np.uint64)
    packed = np.sort(np.concatenate([around[chosen] | keys << _BYTE for chosen, keys in parts]))
    packed = packed[np.diff(packed >> _BYTE, append=np.uint64(1 << 56)) != 0]
    return Features(
        (packed >> _HALF + _BYTE).astype(np.int64), (packed >> _BYTE).astype(np.uint32), packed.astype("u1")
    )


def stem_keys(words: Words, rows: Array) -> Array:
    """They differ between languages, since "gift" is poison in German. All numbers are one."""
    terms = words.rows["term"][rows] * (words.rows["shape"][rows] != NUMBER)
    keys: Array = mix(np.uint64(key_of(words.language.code)), terms) >> _HALF | IS_STEM
    return keys


def source_keys(stories: Sequence[Story], words: Words) -> Array:
    return _text_keys(words, [f"@{story.source.casefold()}" for story in stories])


def pair_keys(firsts: Array | np.uint64, seconds: Array) -> Array:
    keys: Array = mix(firsts << _HALF, seconds) >> _HALF & ~IS_STEM
    return keys


def _text_keys(words: Words, texts: list[str]) -> Array:
    return pair_keys(np.uint64(key_of(words.language.code)), keys_of(texts))
