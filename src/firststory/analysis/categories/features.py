"""What the classifier reads of a story: hashes of its stems, of pairs of them, and of the title's words."""

from typing import NamedTuple

import numpy as np

from firststory.analysis.tokens import BOUNDARY, NUMBER, Tokens
from firststory.analysis.words import Words
from firststory.kernels.compiler import Array
from firststory.kernels.hashes import key_of, mix

READ_TOKENS = 70
"""Of the title, and of the text. The model learned from feed items, and a lead says what an article is about."""
_HALF = np.uint64(32)
IS_STEM = np.uint64(1)
"""This bit is set in the key of a single stem, and in no other. Keys have 32 bits."""


class Features(NamedTuple):
    """Each story's distinct features, sorted by story."""

    stories: Array
    keys: Array


def features_of(words: Words, tokens: Tokens) -> Features:
    lengths = np.minimum(np.diff(tokens.bounds), READ_TOKENS)  # the boundary that ends a field is one of its tokens
    fields = np.arange(len(lengths)).repeat(lengths)
    at = np.arange(len(fields)) + (tokens.bounds[:-1] - lengths.cumsum() + lengths)[fields]
    word, before = tokens.records["word"][at], tokens.records["word"][at - 1]
    stems, is_word = stem_keys(words, word), word != BOUNDARY
    pairs = mix(stem_keys(words, before) << _HALF, stems)
    in_title, in_pair = is_word & (fields % 2 == 0), is_word | (before != BOUNDARY)
    spelled = mix(stems[in_title], words.rows["key"][word[in_title]] * (words.rows["shape"][word[in_title]] != NUMBER))
    others = np.concatenate([pairs[in_pair], spelled]) >> _HALF & ~IS_STEM
    keys = np.concatenate([stems[is_word], others])
    stories = np.concatenate([fields[is_word], fields[in_pair], fields[in_title]]) // 2
    both = np.sort(stories.astype(np.uint64) << _HALF | keys)
    both = both[np.diff(both, prepend=~both[:1]) != 0]
    return Features((both >> _HALF).astype(np.int64), both.astype(np.uint32))


def stem_keys(words: Words, rows: Array) -> Array:
    """They differ between languages, since "gift" is poison in German. All numbers are one."""
    terms = words.rows["term"][rows] * (words.rows["shape"][rows] != NUMBER)
    keys: Array = mix(np.uint64(key_of(words.language.code)), terms) >> _HALF | IS_STEM
    return keys
