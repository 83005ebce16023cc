"""Time expressions, resolved to days against the publication date."""

from functools import partial

import numpy as np

from firststory.analysis.spans import TIME_SPAN
from firststory.analysis.times import grammar, matching, openings, resolving
from firststory.analysis.times.lexicon import Lexicon
from firststory.analysis.times.meanings import SLOTS
from firststory.analysis.tokens import Tokens
from firststory.analysis.words import WordFacts, Words
from firststory.kernels import Array

__all__ = ["TimeTagger"]


class TimeTagger:
    def __init__(self, words: Words) -> None:
        lexicon = Lexicon(words.language)
        nodes, seconds = grammar.compiled(lexicon.customs)
        self._pairings = openings.pairings(lexicon.entries, seconds)
        self._grammar = matching.Grammar(nodes, sum(seconds), lexicon.entries, lexicon.values, lexicon.usual_tense)
        self._entries = WordFacts(words, np.uint16, partial(lexicon.describe, words))

    def tag(self, tokens: Tokens, published: Array) -> Array:
        """TIME_SPAN records. `published` holds each story's day, or UNDATED: then only full dates and years resolve."""
        entry_of, starts = self._entries.current(), np.empty(len(tokens.records), np.int32)
        starts = starts[: openings.find_starts(tokens.records, entry_of, self._pairings, starts)]
        path, frames = np.empty(grammar.DEEPEST, matching.STEP), np.empty((len(starts) + 1, SLOTS), np.int32)
        found = matching.find(tokens, entry_of, self._grammar, starts, path, frames)
        spans = np.empty(found, TIME_SPAN)
        return spans[: resolving.resolve(frames[: found + 1], published, spans)]
