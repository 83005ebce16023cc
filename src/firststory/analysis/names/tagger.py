"""The name tagger: it allocates, and runs the kernels in order."""

import numpy as np

from firststory.analysis.names import capitals, extents, kinds, short_forms
from firststory.analysis.names.marks import FACTS
from firststory.analysis.names.seen_names import seen_table
from firststory.analysis.names.vocabulary import Vocabulary
from firststory.analysis.tokens import NAME_SPAN, PLACE_SPAN, TIME_SPAN, Tokens
from firststory.analysis.words import WordFacts, Words
from firststory.kernels.compiler import Array


class NameTagger:
    def __init__(self, words: Words, vocabulary: Vocabulary | None = None) -> None:
        vocabulary = vocabulary or Vocabulary(words)
        self._lexicon = vocabulary.shared
        self._facts = WordFacts(words, FACTS, vocabulary.describe)

    def tag(
        self, tokens: Tokens, times: Array, place_mentions: Array, likely: Array | None = None
    ) -> tuple[Array, Array]:
        """The names as NAME_SPAN records, and the place mentions that are not people.

        Most words are a village somewhere, so it helps to say which mentions are `likely` to be places.
        """
        _, found = self.candidates(tokens, times, place_mentions if likely is None else likely)
        return _names_and_places(found, place_mentions)

    def complete(self, tokens: Tokens, spans: Array) -> Array:
        """Add keys and full forms to the NAME_SPAN records of another tagger, which have only tokens and a kind."""
        found = np.zeros(len(spans), kinds.CANDIDATE)
        for field in ("first", "stop", "kind"):
            found[field] = spans[field]
        found["sure"] = True
        no_places = np.zeros(0, PLACE_SPAN)
        self._link(self._read(tokens, np.zeros(0, TIME_SPAN), no_places), tokens, found)
        return _names_and_places(found, no_places)[0]

    def candidates(self, tokens: Tokens, times: Array, place_mentions: Array) -> tuple[capitals.Text, Array]:
        """The marks of each token, and all that might be names, as CANDIDATE records."""
        text = self._read(tokens, times, place_mentions)
        capitals.find_name_words(text, self._lexicon, seen_table(tokens))
        found = np.empty(len(tokens.records), kinds.CANDIDATE)  # pages that are never written cost nothing
        found = found[: extents.find_extents(text.marks, found)]
        found["sure"] = False
        self._link(text, tokens, found)
        return text, found

    def _read(self, tokens: Tokens, times: Array, place_mentions: Array) -> capitals.Text:
        size = len(tokens.records)
        text = capitals.Text(*tokens, self._facts.current(), np.empty(size, np.int64), np.empty(size, np.int32))
        return text._replace(capitals=text.capitals[: capitals.read_context(text, times, place_mentions)])

    def _link(self, text: capitals.Text, tokens: Tokens, found: Array) -> None:
        kinds.classify(text, self._lexicon, found)
        short_forms.link(text, found, seen_table(tokens))


def _names_and_places(found: Array, place_mentions: Array) -> tuple[Array, Array]:
    names, kept = np.zeros(len(found), NAME_SPAN), np.ones(len(place_mentions), bool)
    count = short_forms.copy_names(found, np.empty(len(found), np.int64), names, place_mentions, kept)
    return names[:count], place_mentions.compress(kept)
