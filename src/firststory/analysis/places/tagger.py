"""Tokens -> places, in two steps, so that people's names can be taken out in between."""

import threading
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from firststory.analysis.characters import unaccent
from firststory.analysis.places import context, matcher, resolver
from firststory.analysis.places.gazetteer import Gazetteer
from firststory.analysis.places.lexicon import INFLECTED, Grammar
from firststory.analysis.places.tables import DEMONYM, NOWHERE
from firststory.analysis.places.weights import WEIGHTS
from firststory.analysis.tokens import LOWER, PLACE_SPAN, Tokens
from firststory.analysis.words import WordFacts, Words, weak_method
from firststory.kernels.compiler import Array, grown
from firststory.kernels.keys import code_points, offsets

_RAREST = 1e-4
"""The share of stories below which a word counts as unknown."""
_WORLD_FAME = 65
_EMPTY_WORKSPACE = resolver.Workspace(
    *(np.zeros(0, dtype) for dtype in ("i4", "i4", resolver.STORY_NAME, resolver.CANDIDATE))
)
_per_thread = threading.local()
"""A workspace takes 12 MB, so the taggers of all languages share one for each thread."""


class PlaceTagger:
    """It caches facts about each word, so give each thread its own."""

    def __init__(self, words: Words, gazetteer: Gazetteer) -> None:
        self._words, self._grammar = words, Grammar(words.language, gazetteer)
        self._countries = gazetteer.countries
        self._facts = WordFacts(words, matcher.FACT, weak_method(self._describe))
        self._starts = WordFacts(words, bool, weak_method(self._mark_starts))
        self._lexicon = lexicon = self._grammar.lexicon
        self._places = context.Places(gazetteer.names, gazetteer.kinds, gazetteer.parents, gazetteer.paths, WEIGHTS)
        self._priors = resolver.Priors(gazetteer.coordinates, self._grammar.home_bonuses(), lexicon.costs)

    def find(self, tokens: Tokens) -> Array:
        """A MATCH for each mention that looks like a place, with the best-known place of that name.

        Here `main` marks the names that the whole world knows as places, such as Texas.
        """
        starts = np.empty(len(tokens.records), np.int32)
        starts = starts[: matcher.find_starts(tokens.records, self._starts.current(), starts)]
        matches = self._match(tokens, starts, np.full_like(starts, len(tokens.records)))
        best = self._places.names.take(matches["entry"])
        matches["place"], matches["demonym"] = best["place"], matches["flags"] & DEMONYM
        matches["main"] = best["fame"] >= _WORLD_FAME
        return matches

    def publishers(self, countries: Sequence[str]) -> Array:
        """The row of each story's publisher's country, or NOWHERE."""
        return np.array(list(map(self._countries.get, countries, repeat(NOWHERE))), np.int32)

    def resolve(self, tokens: Tokens, mentions: Array, publishers: Array | None = None) -> Array:
        """Choose a place for each of these matches from `find`, and drop those that stay doubtful."""
        return self._resolve(tokens, mentions, False, publishers)

    def look_up(self, tokens: Tokens, first: Array, stop: Array, publishers: Array | None = None) -> Array:
        """Resolve ranges of tokens, in order, that another tagger called places. Unknown names are left out."""
        ranges = np.column_stack((first, stop))
        starts = np.array([at for start, end in ranges.tolist() for at in range(start, end)], np.int32)
        matches = self._match(tokens, starts, np.repeat(stop, stop - first).astype(np.int32), any_case=True)
        whole = ranges[ranges[:, 0].searchsorted(matches["first"], side="right") - 1]
        # Of "Central Zorvania" only a part is known, so it is not taken for sure. An article may go first.
        unread = self._words.rows["stop"][tokens.records["word"][whole[:, 0]]] + whole[:, 0]
        sure = (matches["first"] <= unread) & (matches["stop"] >= whole[:, 1])
        return self._resolve(tokens, matches, sure, publishers)

    def _match(self, tokens: Tokens, starts: Array, limits: Array, any_case: bool = False) -> Array:
        matches = np.empty(len(starts), matcher.MATCH)
        count = matcher.match(self._lexicon, self._facts.current(), tokens.records, any_case, starts, limits, matches)
        return matches[:count]

    def _resolve(self, tokens: Tokens, matches: Array, sure: Array | bool, publishers: Array | None) -> Array:
        mentions, spans = np.zeros(len(matches), context.MENTION), np.zeros(len(matches), PLACE_SPAN)
        if not len(matches):
            return spans
        if publishers is None:
            publishers = np.full(len(tokens.bounds) // 2, NOWHERE, np.int32)
        mentions["place"], mentions["sure"] = NOWHERE, sure
        context.weigh(self._places, self._facts.current(), tokens, self._grammar.capitalises_nouns, matches, mentions)
        workspace = self._workspace_for(matches, mentions)
        resolver.resolve(self._places, self._priors, workspace, publishers, matches, mentions, spans)
        return spans.compress(spans["place"] != NOWHERE)

    def _workspace_for(self, matches: Array, mentions: Array) -> resolver.Workspace:
        """The thread's workspace, grown to fit the story with the most distinct names."""
        held = getattr(_per_thread, "workspace", _EMPTY_WORKSPACE)
        slots = grown(held.slots, 2 * len(self._places.names), 1)
        counts = grown(held.counts, len(self._places.kinds) + resolver.GRID_CELLS + 2, 1)
        names, candidates = resolver.room_needed(slots, matches, mentions)
        workspace = resolver.Workspace(slots, counts, grown(held.names, names), grown(held.candidates, candidates))
        _per_thread.workspace = workspace
        return workspace

    def _describe(self, new: slice, facts: Array) -> None:
        rows, folded = self._words.rows[new], self._words.folded[new]
        facts["shape"], facts["stop"] = rows["shape"], rows["stop"]
        facts["commonness"] = np.log10(1 + rows["background"] / _RAREST)
        facts["roles"] = list(map(self._grammar.roles.get, folded, repeat(0)))
        self._hash(bare := unaccent("\n".join(folded)).split("\n"), facts)
        for length in set(map(len, prefixes := self._grammar.prefixes)):
            # A word of two letters is too easily made of any other.
            rests = [word[length:] if word[:length] in prefixes and len(word) > length + 2 else word for word in bare]
            self._hash(rests, plain := np.zeros(len(facts), matcher.FACT))
            facts["forms"][:, length], facts["form_flags"][:, length] = plain["forms"][:, 0], INFLECTED
            facts["form_lengths"][:, length] = list(map(len, rests))
        if len(endings := self._grammar.stem_endings):
            stems = np.zeros(len(facts), matcher.FACT)
            self._hash(self._words.stems[new], stems)
            facts["forms"][:, 1 : 1 + len(endings)] = stems["forms"][:, :1] + stems["power"][:, None] * endings
            facts["form_flags"][:, 1 : 1 + len(endings)] = INFLECTED
        matcher.name_words(self._lexicon, facts)

    def _mark_starts(self, new: slice, starts: Array) -> None:
        facts = self._facts.current()[new]
        is_named = (facts["count"] | facts["flags"] | facts["openers"]) != 0
        starts[:] = is_named & ((facts["shape"] > LOWER) | (facts["flags"] & DEMONYM != 0))

    def _hash(self, words: list[str], facts: Array) -> None:
        matcher.hash_words(code_points("".join(words)), offsets(list(map(len, words))), self._grammar.rules, facts)
