"""Stories in any mix of languages -> evidence, by way of tokens and tagged spans."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from firststory.analysis.evidence import Evidence, concatenate
from firststory.analysis.extractor import EvidenceExtractor
from firststory.analysis.language import Language
from firststory.analysis.language_id import code_of, language_of
from firststory.analysis.own_tagger import Tagger
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.own import with_own_places
from firststory.analysis.tokens import Spans, Tokens
from firststory.analysis.words import Words
from firststory.core.errors import OptionError
from firststory.core.story import Story

if TYPE_CHECKING:
    from firststory.analysis.taggers import Taggers

OwnPlaces: TypeAlias = "Gazetteer | Iterable[Mapping[str, Any]] | str | PathLike[str]"
"""The user's places, as dicts or a file, or a gazetteer that already has them."""

MOST_WORDS = 300_000
"""The word tables are emptied when they pass this many spellings, to bound their memory."""


class _Pipeline:
    """The word table of one language, and the stages that use it."""

    def __init__(self, words: Words, taggers: "Taggers | None") -> None:
        self.words, self.taggers = words, taggers

    @cached_property
    def extractor(self) -> EvidenceExtractor:
        return EvidenceExtractor(self.words)


class Group(NamedTuple):
    """The stories of a batch that share a language."""

    indexes: list[int]
    stories: list[Story]
    pipeline: _Pipeline
    tokens: Tokens
    spans: Spans | None = None

    @property
    def words(self) -> Words:
        return self.pipeline.words


def tag(groups: list[Group]) -> list[Group]:
    """Add the spans, unless the analyzer is not `tagged`."""
    return [
        group._replace(spans=taggers.spans(group.stories, group.tokens))
        if (taggers := group.pipeline.taggers)
        else group
        for group in groups
    ]


def extract(groups: list[Group]) -> Evidence:
    parts = [group.pipeline.extractor.evidence(group.tokens, group.spans) for group in groups]
    if len(parts) == 1:
        return parts[0]
    return concatenate(parts).take(np.argsort([index for group in groups for index in group.indexes]))


class Analyzer:
    """Turns stories into evidence in three stages: `split`, `tag` and `extract`.

    It caches facts about each word, so each stage may run on only one thread at a time. The three can run at once,
    on different batches.
    """

    def __init__(
        self,
        *,
        tagged: bool = True,
        stop_words: bool = True,
        stemming: bool = True,
        lang: str | None = None,
        places: "OwnPlaces | None" = None,
        tagger: Tagger | None = None,
    ) -> None:
        """With `tagged` off it finds only terms and numbers, and is several times faster.

        `lang` is the language of every story, whatever its own `lang` says.
        """
        if tagger is not None and not callable(tagger):
            raise OptionError(
                f"tagger={tagger!r}: give a function from a text and its language to (start, end, label)."
            )
        self.tagged = tagged
        self._language = partial(Language, stop_words=stop_words, stemming=stemming)
        self._lang, self._tagger = _language_code(lang) if lang else None, tagger
        self._pipelines: dict[str, _Pipeline] = {}
        if places is not None:  # now, so that a broken file is reported before any story is read
            self.gazetteer = _gazetteer(places)

    @cached_property
    def gazetteer(self) -> Gazetteer:
        """Evidence refers to a place by its row in this gazetteer."""
        return _gazetteer(None)

    def evidence(self, stories: Sequence[Story]) -> Evidence:
        return extract(self.groups(stories))

    def groups(self, stories: Sequence[Story]) -> list[Group]:
        return tag(self.split(stories))

    def split(self, stories: Sequence[Story]) -> list[Group]:
        if sum(len(pipeline.words) for pipeline in self._pipelines.values()) > MOST_WORDS:
            self._pipelines.clear()
        by_language = defaultdict(list)
        for index, story in enumerate(stories):
            by_language[self._lang or language_of(story)].append(index)
        groups = []
        for code, indexes in by_language.items():
            pipeline, chosen = self._pipeline(code), [stories[index] for index in indexes]
            groups.append(Group(indexes, chosen, pipeline, pipeline.words.split(chosen)))
        return groups

    def _pipeline(self, code: str) -> _Pipeline:
        if code not in self._pipelines:
            words = Words(self._language(code))
            self._pipelines[code] = _Pipeline(words, self._taggers(words) if self.tagged else None)
        return self._pipelines[code]

    def _taggers(self, words: Words) -> "Taggers":
        from firststory.analysis.taggers import Taggers

        return Taggers(words, self.gazetteer, self._tagger)


def _gazetteer(places: "OwnPlaces | None") -> Gazetteer:
    if isinstance(places, Gazetteer):
        return places
    return Gazetteer.load() if places is None else with_own_places(Gazetteer.load(), places)


def _language_code(lang: str) -> str:
    if not (code := code_of(lang)):
        raise OptionError(f"{lang!r} names no language. Give a code such as en, fi or pt, or none to have it detected.")
    return code
