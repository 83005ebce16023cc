"""Runs the taggers of times, places and names in order. Each skips what the earlier ones found."""

from collections.abc import Sequence

import numpy as np

from firststory.analysis.names.tagger import NameTagger
from firststory.analysis.own_tagger import PLACE, Tagger, run_tagger
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.publishers import publishers_country
from firststory.analysis.places.tagger import PlaceTagger
from firststory.analysis.times.tagger import TimeTagger
from firststory.analysis.tokens import UNDATED, Spans, Tokens
from firststory.analysis.words import Words
from firststory.core.story import Story


class Taggers:
    def __init__(self, words: Words, gazetteer: Gazetteer, tagger: Tagger | None = None) -> None:
        """With a `tagger`, that one finds the names and places. Short forms and places are then resolved as usual."""
        self._language, self._own = words.language.code, tagger
        self._times, self._places, self._names = TimeTagger(words), PlaceTagger(words, gazetteer), NameTagger(words)

    def spans(self, stories: Sequence[Story], tokens: Tokens) -> Spans:
        # The day in the story's own zone, since that is the day that its writer calls today.
        published = np.array([story.time.toordinal() if story.time else UNDATED for story in stories], np.int32)
        countries = list(map(publishers_country, stories))
        times, publishers = self._times.tag(tokens, published, countries), self._places.publishers(countries)
        if self._own is None:
            # Places are resolved twice: first to help the name tagger, and again without those that were people.
            mentions = self._places.find(tokens)
            likely = self._places.resolve(tokens, mentions, publishers)
            names, mentions = self._names.tag(tokens, times, mentions, likely)
            return Spans(times, self._places.resolve(tokens, mentions, publishers), names)
        found = run_tagger(self._own, self._language, stories, tokens)
        places = found[found["kind"] == PLACE]
        return Spans(
            times,
            self._places.look_up(tokens, places["first"], places["stop"], publishers),
            self._names.complete(tokens, found[found["kind"] != PLACE]),
        )
