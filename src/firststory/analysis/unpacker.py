"""Arrays of tokens and spans -> each story's terms and mentions, each kind built when it is first read."""

import threading
from collections.abc import Iterable
from datetime import date
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeVar, get_args

import numpy as np

from firststory.analysis.analyzer import Group
from firststory.analysis.categories.model import shipped
from firststory.analysis.categories.taxonomy import Categories
from firststory.analysis.countries.model import CountryFinder
from firststory.analysis.entries import rank_score
from firststory.analysis.markup import as_read
from firststory.analysis.mentions import Field, NameKind, NameMention, PlaceMention, Term, TimeMention
from firststory.analysis.places import Gazetteer
from firststory.analysis.tokens import NUMBER, OTHER_NAME, Spans, Tokens
from firststory.core.errors import OptionError
from firststory.kernels.compiler import Array
from firststory.kernels.keys import SEED, KeyTable

T = TypeVar("T")
_FIELDS: tuple[Field, ...] = get_args(Field)
_KINDS: tuple[NameKind, ...] = get_args(NameKind)
_finder = lru_cache(maxsize=4)(CountryFinder)
_extracting = threading.Lock()
"""An extractor serves one thread at a time, but an analysis may be read on any."""


class Unpacker:
    """Each property has one tuple for each story of the group."""

    def __init__(self, group: Group, gazetteer: Gazetteer) -> None:
        if group.spans is None:
            raise OptionError("an analysis needs names, places and times. Make the Analyzer with tagged=True.")
        self.stories, self.lang = group.stories, group.words.language.code
        self._words, self._pipeline, self._gazetteer = group.words, group.pipeline, gazetteer
        # Copies, since each array is part of a larger buffer that would otherwise be kept too.
        self._tokens, self._spans = Tokens(*map(_copied, group.tokens)), Spans(*map(_copied, group.spans))

    @cached_property
    def categories(self) -> list[Categories]:
        return shipped().categories(self.stories, self._words, self._tokens)

    @cached_property
    def terms(self) -> list[tuple[Term, ...]]:
        records, rows = self._tokens.records, self._words.rows
        at = np.flatnonzero(~(rows["stop"][records["word"]] | (rows["shape"][records["word"]] == NUMBER)))
        words, ranks, stories = records["word"][at], records["rank"][at], self._tokens.fields_of(at) // 2
        # Mix the story's index into each key, so that one table can count the terms of all stories.
        terms, firsts = KeyTable().add(rows["term"][words] + stories.astype(np.uint64) * SEED)
        distinct = np.flatnonzero(np.bincount(ranks))
        by_rank = np.zeros(ranks.max(initial=0) + 1)
        by_rank[distinct] = list(map(rank_score, distinct.tolist()))
        counts, scores = np.bincount(terms), np.bincount(terms, by_rank[ranks]).round(4)
        all_ranks, stops = tuple(ranks[terms.argsort(kind="stable")].tolist()), counts.cumsum()
        order = np.lexsort((-scores, stories[firsts]))
        first_words = words[firsts[order]].tolist()
        found = map(
            Term,
            map(self._words.stems.__getitem__, first_words),
            map(self._words.folded.__getitem__, first_words),
            counts[order].tolist(),
            map(all_ranks.__getitem__, map(slice, (stops - counts)[order].tolist(), stops[order].tolist())),
            scores[order].tolist(),
        )
        return self._by_story(found, at[firsts])

    @cached_property
    def names(self) -> list[tuple[NameMention, ...]]:
        names = self._spans.names
        mentions = self._mentions(names)
        listed = names["kind"] != OTHER_NAME
        found = (
            NameMention(*mention, _KINDS[kind], as_read(mentions[full][3]))
            for mention, kind, full in zip(mentions, names["kind"].tolist(), names["full"].tolist(), strict=True)
            if kind != OTHER_NAME
        )
        return self._by_story(found, names["first"][listed])

    @cached_property
    def places(self) -> list[tuple[PlaceMention, ...]]:
        places = self._spans.places
        details = places[["place", "demonym", "main"]].tolist()
        found = (
            PlaceMention(*(mention + _place_fields(self._gazetteer, row)), demonym, main)
            for mention, (row, demonym, main) in zip(self._mentions(places), details, strict=True)
        )
        return self._by_story(found, places["first"])

    @cached_property
    def countries(self) -> list[tuple[str, ...]]:
        with _extracting:
            evidence = self._pipeline.extractor.evidence(self._tokens, self._spans)
        return _finder(self._gazetteer).countries(self.stories, evidence)

    @cached_property
    def times(self) -> list[tuple[TimeMention, ...]]:
        times = self._spans.times
        found = (
            TimeMention(*mention, *map(date.fromordinal, days))
            for mention, days in zip(self._mentions(times), times[["first_day", "last_day"]].tolist(), strict=True)
        )
        return self._by_story(found, times["first"])

    def _mentions(self, spans: Array) -> list[tuple[Field, int, int, str, int]]:
        """The fields of a Mention, for each span."""
        texts = [text for story in self.stories for text in (story.title, story.text)]
        opening, closing = self._tokens.records[spans["first"]], self._tokens.records[spans["stop"] - 1]
        columns = self._tokens.fields_of(spans["first"]), opening["start"], closing["end"], opening["rank"]
        return [
            (_FIELDS[field % 2], start, end, texts[field][start:end], rank)
            for field, start, end, rank in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def _by_story(self, findings: Iterable[T], first_tokens: Array) -> list[tuple[T, ...]]:
        everything, bounds = tuple(findings), first_tokens.searchsorted(self._tokens.bounds[::2]).tolist()
        return [everything[first:stop] for first, stop in pairwise(bounds)]


def _copied(array: Array) -> Array:
    return array.view(np.uint8).copy().view(array.dtype)  # numpy copies padded records a field at a time


@lru_cache(maxsize=1 << 14)
def _place_fields(gazetteer: Gazetteer, row: int) -> tuple[str, str, str, str, str, float, float, tuple[str, ...]]:
    place = gazetteer[row]
    return place.id, place.name, place.label, place.kind, place.country, place.lat, place.lon, place.path
