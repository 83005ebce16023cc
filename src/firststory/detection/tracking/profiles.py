"""Evidence -> profiles: each story's weighted traits, whatever the topic."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firststory.analysis import evidence as e
from firststory.analysis.analyzer import Analyzer
from firststory.analysis.places.tables import COUNTRY, NOWHERE
from firststory.detection.clock import Clock
from firststory.detection.tracking import layout as k
from firststory.detection.tracking.layout import CHANNELS, NAMES, Profiles
from firststory.detection.tracking.sounds import sounds_of
from firststory.detection.weights import UNLISTED_STORIES
from firststory.kernels import Array, int64, kernel
from firststory.keys import keys_of
from firststory.story import Story

COUNTERS = 1 << 20
"""Keys share this many counters, so memory is fixed however many words a stream has."""
HALVING_STORIES = 20_000
BACKGROUND_STORIES = 1000
"""Fewer than in detection: what a whole feed talks about must soon stop telling its topics apart."""
SOUNDED_SENTENCES = 8
_ODD = np.uint64(0x9E3779B97F4A7C15)
_ALL_STORIES = 0  # the counter of stories; each language's is under its key
_CHANNEL_OF_KIND = np.full(e.FRAGMENT + 1, k.WORDS, np.uint8)
_CHANNEL_OF_KIND[[e.NAME, e.PLACE, e.PHRASE, e.FRAGMENT]] = k.NAMES, k.PLACES, k.PHRASES, k.FRAGMENTS


class Draft(NamedTuple):
    """Profiles whose weights say only how prominent a trait is, and each trait's share of ordinary stories."""

    profiles: Profiles
    backgrounds: Array


def draft(stories: Sequence[Story], evidence: e.Evidence, analyzer: Analyzer) -> Draft:
    entries = evidence.entries
    owners = np.arange(len(stories)).repeat(np.diff(evidence.bounds))
    asides, first = evidence.sentences["aside"], evidence.sentence_bounds[owners]
    wanted = ~(asides[first + entries["first_sentence"]] & asides[first + entries["last_sentence"]])
    plain = np.flatnonzero(wanted & (entries["kind"] != e.TIME))
    parts = [
        (plain, entries["key"][plain], _CHANNEL_OF_KIND[entries["kind"][plain]], entries["rank_score"][plain]),
        _sounds(stories, entries, owners, wanted),
        _countries(entries, owners, wanted, analyzer),
    ]
    origins, keys, channels, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = owners[origins].argsort(kind="stable")
    traits, origins = np.zeros(len(order), k.TRAIT), origins[order]
    traits["key"], traits["channel"], traits["weight"] = keys[order], channels[order], np.log1p(2 * scores[order])
    outlines = np.zeros(len(stories), k.OUTLINE)
    outlines["language"] = evidence.digests["language"]
    bounds = owners[origins].searchsorted(np.arange(len(stories) + 1))
    return Draft(Profiles(outlines, traits, bounds, origins), entries["background"][origins])


def _sounds(stories: Sequence[Story], entries: Array, owners: Array, wanted: Array) -> tuple[Array, ...]:
    prominent = (entries["first_sentence"] < SOUNDED_SENTENCES) | (entries["count"] > 1)
    origins = np.flatnonzero(wanted & prominent & (entries["kind"] == e.TERM))
    terms = entries[origins]
    fields = [field for story in stories for field in (story.title, story.text)]
    spans = 2 * owners[origins] + (terms["flags"] & e.IN_TITLE == 0), terms["start"], terms["end"]
    words = [
        fields[at][start : min(end, start + 16)] for at, start, end in zip(*(s.tolist() for s in spans), strict=True)
    ]
    sounds = [sound for word in words for sound in sounds_of(word)]
    heard = np.fromiter(map(bool, sounds), bool, len(sounds))
    scores = terms["rank_score"] * np.where(terms["flags"] & e.IN_NAME, np.float32(3), np.float32(1))
    return _merged(owners, origins.repeat(2)[heard], ~keys_of(sounds)[heard], scores.repeat(2)[heard], k.SOUNDS)


def _countries(entries: Array, owners: Array, wanted: Array, analyzer: Analyzer) -> tuple[Array, ...]:
    origins = np.flatnonzero(wanted & (entries["kind"] == e.PLACE))
    countries = analyzer.gazetteer.paths[entries["low"][origins], COUNTRY]
    origins, keys = origins[countries != NOWHERE], (countries[countries != NOWHERE] + 1).astype(np.uint64) * _ODD
    return _merged(owners, origins, keys, entries["rank_score"][origins], k.COUNTRIES)


def _merged(owners: Array, origins: Array, keys: Array, scores: Array, channel: int) -> tuple[Array, ...]:
    """One trait for each key of a story, with the scores of its entries added up."""
    order = np.lexsort((keys, owners[origins]))
    origins, keys = origins[order], keys[order]
    opens = np.ones(len(keys), bool)
    opens[1:] = (keys[1:] != keys[:-1]) | (np.diff(owners[origins]) != 0)
    sums = np.bincount(opens.cumsum() - 1, scores[order]).astype(np.float32)
    return origins[opens], keys[opens], np.full(len(sums), channel, np.uint8), sums


class Stream:
    """What the stories so far have taught: how common each trait is, and the time."""

    def __init__(self) -> None:
        self.counts = np.zeros(COUNTERS, np.uint16)
        self.clock = Clock()
        self.position = 0

    def weigh(self, drafted: Draft) -> Profiles:
        """Finish the profiles of stories that are no part of the stream, or were counted before."""
        _weigh(drafted.profiles, drafted.backgrounds, self.counts, False)
        return drafted.profiles

    def advance(self, stories: Sequence[Story], drafted: Draft) -> Profiles:
        """Finish the profiles of the next stories, counting each as it comes."""
        readings = [self.clock.now]
        for story in stories:
            self.clock.tick(story.time)
            readings.append(self.clock.now)
        drafted.profiles.outlines["days"] = np.diff(readings)
        _weigh(drafted.profiles, drafted.backgrounds, self.counts, True)
        self.position += len(stories)
        return drafted.profiles


@kernel
def _weigh(profiles: Profiles, backgrounds: Array, counts: Array, counting: bool) -> None:
    for story in range(len(profiles.outlines)):
        outline, first, stop = profiles.outlines[story], profiles.bounds[story], profiles.bounds[story + 1]
        language, sizes = 1 + int64(outline["language"] >> np.uint64(8)) % (COUNTERS - 1), outline["sizes"]
        if counting:
            if counts[_ALL_STORIES] >= HALVING_STORIES:
                for at in range(COUNTERS):
                    counts[at] //= 2
            counts[_ALL_STORIES] += 1
            counts[language] = min(counts[language] + 1, HALVING_STORIES)
        for at in range(first, stop):
            trait = profiles.traits[at]
            counter = 1 + int64(trait["key"] >> np.uint64(8)) % (COUNTERS - 1)
            counts[counter] = min(counts[counter] + counting, HALVING_STORIES)
            stories = counts[language if trait["channel"] < NAMES else _ALL_STORIES]
            share = (counts[counter] + (not counting)) / (stories + UNLISTED_STORIES)
            if trait["channel"] == k.WORDS or trait["channel"] == k.FRAGMENTS or trait["channel"] == k.SOUNDS:
                holding = counts[counter] + (not counting) + backgrounds[at] * BACKGROUND_STORIES
                share = holding / (stories + BACKGROUND_STORIES)
            trait["weight"] *= max(-math.log(share), 0.1)
            sizes[trait["channel"]] += trait["weight"] ** 2
        for trait in profiles.traits[first:stop]:
            trait["weight"] /= math.sqrt(sizes[trait["channel"]])
        for channel in range(CHANNELS):
            sizes[channel] = 0
        for trait in profiles.traits[first:stop]:
            sizes[trait["channel"]] += 1
