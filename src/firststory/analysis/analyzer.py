"""Stories in any mix of languages -> evidence."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from firststory.analysis.evidence import Evidence, concatenate
from firststory.analysis.gathering import Gatherer
from firststory.analysis.identification import language_of
from firststory.analysis.language import Language
from firststory.analysis.words import Words
from firststory.story import Story

MOST_WORDS = 600_000
"""Past this many spellings the word tables are dropped and begun again, which bounds their memory."""


class Analyzer:
    """Not for use by two threads at once: it caches what it has learned of each word."""

    def __init__(self, *, tagged: bool = True, stop_words: bool = True, stemming: bool = True) -> None:
        """With `tagged` off it finds only terms and numbers, and is several times faster."""
        self.tagged = tagged
        self._language = partial(Language, stop_words=stop_words, stemming=stemming)
        self._pipelines: dict[str, _Pipeline] = {}

    def evidence(self, stories: Sequence[Story]) -> Evidence:
        if sum(len(pipeline.words) for pipeline in self._pipelines.values()) > MOST_WORDS:
            self._pipelines.clear()
        groups = defaultdict(list)
        for index, story in enumerate(stories):
            groups[language_of(story)].append(index)
        parts = [self._pipeline(code).evidence([stories[index] for index in group]) for code, group in groups.items()]
        if len(parts) == 1:
            return parts[0]
        return concatenate(parts).take(np.argsort(np.concatenate(list(groups.values()))))

    def _pipeline(self, code: str) -> "_Pipeline":
        if code not in self._pipelines:
            self._pipelines[code] = _Pipeline(self._language(code))
        return self._pipelines[code]


class _Pipeline:
    def __init__(self, language: Language) -> None:
        self.words = Words(language)
        self._gatherer = Gatherer(self.words)

    def evidence(self, stories: Sequence[Story]) -> Evidence:
        return self._gatherer.evidence(self.words.split(stories), None)
