"""Weights for a language without labels: each stem takes those of the English stems that are nearest in meaning."""

import numpy as np
import wordfreq

from firststory.analysis.categories.features import stem_keys
from firststory.analysis.language import Language
from firststory.analysis.words import Words

STEMS, NEIGHBOURS, TEMPERATURE = 20_000, 40, 0.08
GAIN = 1.5
"""A mean of neighbours is flatter than each of them."""


def common_stems(code, encode):
    """The keys of a language's commonest stems, and the vector of each one's commonest word."""
    words, listed = Words(Language(code)), wordfreq.top_n_list(code, 5 * STEMS)
    tokens = words.split_fields(listed)
    keys, chosen = stem_keys(words, tokens.records["word"][tokens.bounds[:-1]]).tolist(), {}
    for word, key, length in zip(listed, keys, np.diff(tokens.bounds), strict=True):
        if length == 2 and word.isalpha() and len(chosen) < STEMS:  # one token and its boundary
            chosen.setdefault(key, word)
    vectors = encode("multilingual", [{"title": word, "text": "", "lang": code} for word in chosen.values()])
    vectors = vectors - vectors.mean(axis=0)
    return np.array(list(chosen), np.uint32), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def transferred(table, english, foreign):
    """`table` was fitted to stems alone. The other two are what `common_stems` gives."""
    known = np.isin(english[0], table.keys)
    weights, vectors = table.weights[table.keys.searchsorted(english[0][known])], english[1][known]
    parts = []
    for some in np.array_split(foreign[1], 20):
        cosines = some @ vectors.T
        nearest = np.argpartition(-cosines, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        shares = np.exp((np.take_along_axis(cosines, nearest, axis=1) - 1) / TEMPERATURE)
        parts.append(np.einsum("wn,wno->wo", shares / shares.sum(axis=1, keepdims=True), weights[nearest]))
    order = foreign[0].argsort()
    return table._replace(keys=foreign[0][order], weights=GAIN * np.vstack(parts)[order])
