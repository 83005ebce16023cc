"""The time tagger: it allocates, and runs the kernels in order."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from firststory.analysis.times import grammar, matcher, resolver
from firststory.analysis.times import roles as m
from firststory.analysis.times.calendars import numeric_order
from firststory.analysis.times.lexicon import Lexicon
from firststory.analysis.tokens import TIME_SPAN, Tokens
from firststory.analysis.words import WordFacts, Words
from firststory.kernels.compiler import Array


class TimeTagger:
    def __init__(self, words: Words) -> None:
        self._language, lexicon = words.language.code, Lexicon(words.language)
        nodes, seconds = grammar.compiled(lexicon.customs)
        self._role_pairs = matcher.role_pairs(lexicon.entries, seconds)
        self._grammar = matcher.Grammar(nodes, sum(seconds), lexicon.entries, lexicon.values, lexicon.usual_tense)
        self._entries = WordFacts(words, np.uint16, partial(lexicon.describe, words))

    def tag(self, tokens: Tokens, published: Array, countries: Sequence[str]) -> Array:
        """TIME_SPAN records, given the day and the country in which each story was published.

        If the day is UNDATED, only full dates and years resolve. The country may be empty.
        """
        entry_of, starts = self._entries.current(), np.empty(len(tokens.records), np.int32)
        starts = starts[: matcher.find_starts(tokens.records, entry_of, self._role_pairs, starts)]
        path, frames = np.empty(grammar.DEEPEST, matcher.STEP), np.empty((len(starts) + 1, m.SLOTS), np.int32)
        found = matcher.find(tokens, entry_of, self._grammar, starts, path, frames)
        for index in np.flatnonzero(frames[:found, m.KIND] == m.NUMERIC).tolist():
            _put_in_order(frames[index], numeric_order(self._language, countries[frames[index, m.FIELD] // 2]))
        spans = np.empty(found, TIME_SPAN)
        return spans[: resolver.resolve(frames[: found + 1], published, spans)]


def _put_in_order(frame: Array, order: int) -> None:
    """Settle which number of a NUMERIC date is the day, or drop the date if that cannot be known."""
    day, month = frame[m.DAY], frame[m.MONTH]
    is_ambiguous = day <= 12 and day != month
    frame[m.KIND] = m.NO_DATE if is_ambiguous and order == m.UNKNOWN_ORDER else m.DATE
    if is_ambiguous and order == m.MONTH_FIRST:
        frame[m.DAY], frame[m.MONTH] = month, day
