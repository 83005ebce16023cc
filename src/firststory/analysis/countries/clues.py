"""Each story's candidate countries, and the clues by which they are judged."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from babel.core import get_global

from firststory.analysis import evidence as e
from firststory.analysis.countries import associations as a
from firststory.analysis.places import Gazetteer
from firststory.analysis.places.publishers import publishers_country
from firststory.analysis.places.tables import COUNTRY, NOWHERE
from firststory.core.story import Story
from firststory.kernels.compiler import Array
from firststory.kernels.hashes import key_of
from firststory.kernels.sorted_keys import rows_of

MENTION = np.dtype(
    [
        *((field, "i4") for field in ("story", "country", "count", "sentence")),
        *((field, "?") for field in ("in_title", "demonym", "main", "is_country", "in_name", "opens_text")),
        *((field, "f4") for field in ("rank_score", "size")),
    ],
    align=True,
)
"""A place that lies within one country."""
LEAST_SHARE = 0.35
"""A name or a place makes a country a candidate if this share of its stories are about it. A plain word never does."""
COMMONEST = 2
_STRIDE, _FEW_KNOWN = 256, 0.25
_WIDESPREAD = frozenset(["ar", "en", "es", "fr", "pt", "ru", "sw", "zh"])


class Facts(NamedTuple):
    """What a batch of stories says of countries, before anything learned is applied. Countries are indexes of codes."""

    mentions: Array
    cues: Array
    publishers: Array
    homes: Array
    """The country of each story's language, if it has one."""


class Candidates(NamedTuple):
    stories: Array
    countries: Array
    clues: Array
    defaults: Array
    """Whether it is that of the headline's main place or, where few of the words are known, of the language."""


class FactReader:
    def __init__(self, gazetteer: Gazetteer, codes: Sequence[str]) -> None:
        self._numbers = {code: number for number, code in enumerate(codes)}

        @cache
        def describe(row: int) -> tuple[int, int, bool, float]:
            place = gazetteer[row]
            # All that cross borders share one key, or the Danube would speak for the country last in the news.
            key = key_of(place.id if place.country else "")
            return key, self._number(place.country), gazetteer.kinds[row] == COUNTRY, np.log10(place.population or 1e6)

        self._describe = describe

    def facts(self, stories: Sequence[Story], evidence: e.Evidence) -> Facts:
        kinds = evidence.entries["kind"]
        at = np.flatnonzero((kinds == e.TERM) | (kinds == e.NAME) | (kinds == e.PLACE))
        at = at[(kinds[at] == e.PLACE) | (evidence.entries["first_sentence"][at] < a.KEPT_SENTENCES)]
        owners, entries = evidence.outside_asides(at)

        is_place = entries["kind"] == e.PLACE
        places = entries.compress(is_place)
        known = np.array(list(map(self._describe, places["low"].tolist())), "u8,i4,?,f4")
        mentions = np.zeros(len(places), MENTION)
        mentions["story"], mentions["sentence"] = owners[is_place], places["first_sentence"]
        mentions["country"], mentions["is_country"], mentions["size"] = known["f1"], known["f2"], known["f3"]
        mentions["count"], mentions["rank_score"] = places["count"], places["rank_score"]
        for field, flag in (("in_title", e.IN_TITLE), ("demonym", e.DEMONYM), ("main", e.MAIN_PLACE)):
            mentions[field] = places["flags"] & flag
        mentions["in_name"] = a.overlaps(entries, owners, entries["kind"] == e.NAME)[is_place]
        mentions["opens_text"] = (places["start"] == 0) & ~mentions["in_title"]
        return Facts(
            mentions.compress(mentions["country"] != NOWHERE),
            a.cues_of(entries, owners, known["f0"], evidence.digests["language"]),
            np.array([self._number(publishers_country(story)) for story in stories], np.int32),
            np.array([self._number(_homes().get(key, "")) for key in evidence.digests["language"].tolist()], np.int32),
        )

    def _number(self, code: str) -> int:
        return self._numbers.get(code, NOWHERE)


@cache
def _homes() -> dict[int, str]:
    """By the key of a language's code, the country that has most of its readers, unless it is widespread."""
    likely: Any = get_global("likely_subtags")
    return {key_of(code): tag.rpartition("_")[2] for code, tag in likely.items() if code not in _WIDESPREAD}


def candidates_of(facts: Facts, known: a.Associations) -> Candidates:
    """A candidate is named, is the publisher's or the language's country, or goes with a name or place in the story."""
    mentions, size = facts.mentions, len(facts.homes)
    found, rows = rows_of(known.keys, facts.cues["key"])
    cues, shares = facts.cues.take(found), known.shares[rows].astype(float)
    named, cued = mentions["story"] * _STRIDE + mentions["country"], cues["story"] * _STRIDE + known.countries[rows]
    names = facts.cues.compress(facts.cues["kind"] != a.WORD)
    found, rows = rows_of(known.listed[:, 0], names["key"])
    names, (owners, groups) = names.take(found), known.listed[rows, 1:].astype(int).T
    owned = names["story"] * _STRIDE + owners
    local = [(np.arange(size) * _STRIDE + own)[own != NOWHERE] for own in (facts.publishers, facts.homes)]
    pairs = np.unique(np.concatenate([named, owned, cued[(shares >= LEAST_SHARE) & (cues["kind"] != a.WORD)], *local]))
    stories, countries = np.divmod(pairs, _STRIDE)
    listed = _among(cued, pairs, size)

    own = _mention_clues(mentions, pairs.searchsorted(named), len(pairs))
    weight, is_named = own[0], own[0] > 0
    own += _cue_clues(cues.compress(listed), shares[listed], pairs.searchsorted(cued[listed]), len(pairs))
    for group in range(len(a.GROUPS)):
        weights = (groups == group) * (1 + 2 * names["in_title"])
        own.append(np.log1p(np.bincount(pairs.searchsorted(owned), weights, len(pairs))))
    is_publishers, is_home = countries == facts.publishers[stories], countries == facts.homes[stories]
    is_local = is_publishers | is_home
    *scores, familiar = _word_scores(facts.cues, known, size)[:, stories]
    clues = [
        *own,
        *(_best_of_story(stories, np.array(own)) - own),
        weight / np.maximum(np.bincount(stories, weight, size)[stories], 1e-9),
        np.log1p(np.bincount(stories, is_named, size)[stories] - is_named),
        np.bincount(stories, is_named & is_local, size)[stories] > 0,
        np.bincount(stories, is_named & ~is_local, size)[stories] > is_named * ~is_local,
        *(countries == common for common in np.append(known.commonest, [NOWHERE] * COMMONEST)[:COMMONEST]),
        is_publishers,
        is_home,
        facts.publishers[stories] != NOWHERE,
        facts.homes[stories] != NOWHERE,
        *scores,
        familiar,
    ]
    headlined = named[mentions["main"] & mentions["in_title"] & ~mentions["in_name"] & ~mentions["demonym"]]
    defaults = _among(pairs, headlined, size) | (is_home & (familiar < _FEW_KNOWN))
    return Candidates(stories, countries, np.column_stack(clues), defaults)


def _among(pairs: Array, others: Array, stories: int) -> Array:
    marks = np.zeros(stories * _STRIDE, bool)
    marks[others] = True
    return marks[pairs]


def _best_of_story(stories: Array, clues: Array) -> Array:
    return _largest(stories, clues, stories.max(initial=0) + 1)[:, stories]


def _mention_clues(mentions: Array, at: Array, size: int) -> list[Array]:
    in_title, is_noun = mentions["in_title"], ~mentions["demonym"]
    stands_alone = is_noun & ~mentions["in_name"]
    order = np.arange(len(at)) - mentions["story"].searchsorted(mentions["story"])
    each = [
        in_title & stands_alone,
        in_title & ~is_noun,
        in_title & (mentions["count"] > 1),
        stands_alone & mentions["is_country"],
        stands_alone & ~mentions["is_country"],
        stands_alone & ~mentions["opens_text"],
        ~is_noun,
        mentions["main"],
        1 / (1 + order),
        1 / (1 + mentions["sentence"]),
        mentions["size"] / 7,
    ]
    weight = np.log1p(np.bincount(at, mentions["rank_score"], size))
    return [weight, np.log1p(np.bincount(at, minlength=size)), *_largest(at, np.array(each, float), size)]


def _cue_clues(cues: Array, shares: Array, at: Array, size: int) -> list[Array]:
    own = shares * (cues["kind"] == np.array([[a.WORD], [a.NAME], [a.PLACE]]))
    largest, in_title = _largest(at, own, size), _largest(at, own * cues["in_title"], size)
    squares = own * own
    sums = ([np.log1p(np.bincount(at, one, size)) for one in power] for power in (squares, squares * squares * squares))
    return [clue for of_kind in zip(largest, in_title, *sums, strict=True) for clue in of_kind]


def _word_scores(cues: Array, known: a.Associations, size: int) -> Array:
    """Each story's scores, and the share of its cues that have any. That is low in an unfamiliar language."""
    found, rows = rows_of(known.scored_keys, cues["key"])
    stories, counts = cues["story"][found], np.maximum(np.bincount(cues["story"], minlength=size), 1)
    scores = [np.bincount(stories, weights, size) / np.sqrt(counts) for weights in known.scores.take(rows, 0).T]
    return np.array([*scores, np.bincount(stories, minlength=size) / counts])


def _largest(at: Array, values: Array, size: int) -> Array:
    """For each row of `values`, the largest at each of `size` positions."""
    largest = np.zeros((len(values), size))
    np.maximum.at(largest.ravel(), (np.arange(len(values))[:, None] * size + at).ravel(), values.ravel())
    return largest
