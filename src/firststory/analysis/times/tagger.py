"""The time tagger: it allocates, and runs the kernels in order."""

from functools import partial

import numpy as np

from firststory.analysis.times import grammar, matcher, resolver
from firststory.analysis.times.lexicon import Lexicon
from firststory.analysis.times.roles import SLOTS
from firststory.analysis.tokens import TIME_SPAN, Tokens
from firststory.analysis.words import WordFacts, Words
from firststory.kernels.compiler import Array


class TimeTagger:
    def __init__(self, words: Words) -> None:
        lexicon = Lexicon(words.language)
        nodes, seconds = grammar.compiled(lexicon.customs)
        self._role_pairs = matcher.role_pairs(lexicon.entries, seconds)
        self._grammar = matcher.Grammar(nodes, sum(seconds), lexicon.entries, lexicon.values, lexicon.usual_tense)
        self._entries = WordFacts(words, np.uint16, partial(lexicon.describe, words))

    def tag(self, tokens: Tokens, published: Array) -> Array:
        """TIME_SPAN records. `published` holds each story's day, or UNDATED: then only full dates and years resolve."""
        entry_of, starts = self._entries.current(), np.empty(len(tokens.records), np.int32)
        starts = starts[: matcher.find_starts(tokens.records, entry_of, self._role_pairs, starts)]
        path, frames = np.empty(grammar.DEEPEST, matcher.STEP), np.empty((len(starts) + 1, SLOTS), np.int32)
        found = matcher.find(tokens, entry_of, self._grammar, starts, path, frames)
        spans = np.empty(found, TIME_SPAN)
        return spans[: resolver.resolve(frames[: found + 1], published, spans)]
