"""Evidence -> profiles: each story's weighted traits, whatever the topic."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from firststory.analysis import evidence as e
from firststory.analysis.analyzer import Analyzer
from firststory.analysis.places.tables import ADMIN, COUNTRY, NOWHERE, REGION
from firststory.core.clock import Clock
from firststory.core.story import Story
from firststory.detection.encoders import Encoder
from firststory.detection.weights import UNLISTED_STORIES
from firststory.kernels.compiler import Array, int64, kernel
from firststory.kernels.keys import ODD, keys_of
from firststory.tracking import arrays as k
from firststory.tracking.arrays import CHANNELS, NAMES, Profiles
from firststory.tracking.sounds import sounds_of

COUNTERS = 1 << 20
"""Keys share this many counters, so memory is fixed however many words a stream has."""
HALVING_STORIES = 20_000
BACKGROUND_STORIES = 1000
"""Fewer than in detection: what a whole feed talks about must soon stop telling its topics apart."""
UNDATED_DAYS = 0.01
"""The time that a story without a date is taken to add."""
SOUNDED_SENTENCES, _SOUNDED_LETTERS = 8, 16
"""A word that occurs once, later than this, is not worth the time that its sounds take."""
SUBJECT_SCORE = 0.9
"""The rank score of a word in the title or first sentence, or of one that recurs."""
_PACE_FADING = 1 - 1 / 5000
_ALL_STORIES = 0  # the counter of stories; each language's is under its key
_CHANNEL_OF_KIND = np.full(e.FRAGMENT + 1, k.WORDS, np.uint8)
_CHANNEL_OF_KIND[[e.NAME, e.PLACE, e.FRAGMENT]] = k.NAMES, k.PLACES, k.FRAGMENTS


class Draft(NamedTuple):
    """Profiles whose weights say only how prominent a trait is, and each trait's share of ordinary stories."""

    profiles: Profiles
    backgrounds: Array


def vectors_of(stories: Sequence[Story], encoder: Encoder | None) -> Array:
    return encoder.encode(stories) if encoder else np.zeros((len(stories), 0), np.float32)


def draft(stories: Sequence[Story], evidence: e.Evidence, vectors: Array, analyzer: Analyzer) -> Draft:
    entries = evidence.entries
    owners = np.arange(len(stories)).repeat(np.diff(evidence.bounds))
    asides, first = evidence.sentences["aside"], evidence.sentence_bounds[owners]
    wanted = ~(asides[first + entries["first_sentence"]] & asides[first + entries["last_sentence"]])
    plain = np.flatnonzero(wanted & (entries["kind"] != e.TIME))
    channels = np.where(entries["flags"] & e.IN_NAME, np.uint8(k.NAME_WORDS), _CHANNEL_OF_KIND[entries["kind"]])
    parts = [
        (plain, entries["key"][plain], channels[plain], entries["rank_score"][plain]),
        *_sounds(stories, entries, owners, wanted),
        *_holders(entries, owners, wanted, analyzer.gazetteer.paths),
    ]
    origins, keys, channels, scores = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = owners[origins].argsort(kind="stable")
    traits, origins = np.zeros(len(order), k.TRAIT), origins[order]
    traits["key"], traits["channel"] = keys[order], channels[order]
    traits["weight"] = np.where(channels == k.SUBJECTS, scores, np.log1p(2 * scores))[order]
    outlines = np.zeros(len(stories), k.OUTLINE)
    outlines["language"] = evidence.digests["language"]
    bounds = owners[origins].searchsorted(np.arange(len(stories) + 1))
    return Draft(Profiles(outlines, traits, bounds, origins, vectors), entries["background"][origins])


def _sounds(stories: Sequence[Story], entries: Array, owners: Array, wanted: Array) -> Iterator[tuple[Array, ...]]:
    prominent = (entries["first_sentence"] < SOUNDED_SENTENCES) | (entries["count"] > 1)
    origins = np.flatnonzero(wanted & prominent & (entries["kind"] == e.TERM))
    terms = entries[origins]
    fields = [text for story in stories for text in (story.title, story.text)]
    ends = np.minimum(terms["end"], terms["start"] + _SOUNDED_LETTERS)
    texts = 2 * owners[origins] + (terms["flags"] & e.IN_TITLE == 0)
    spans = zip(texts.tolist(), terms["start"].tolist(), ends.tolist(), strict=True)
    keys = keys_of([sound for at, start, end in spans for sound in sounds_of(fields[at][start:end])])
    has_sound = keys != keys_of([""])
    scores = terms["rank_score"] * np.where(terms["flags"] & e.IN_NAME, np.float32(3), np.float32(1))
    origins, keys, channels, scores = _merged(
        owners, origins.repeat(2)[has_sound], ~keys[has_sound], scores.repeat(2)[has_sound], k.SOUNDS
    )
    yield origins, keys, channels, scores
    main = scores > SUBJECT_SCORE
    yield origins[main], keys[main] ^ np.uint64(1), np.full_like(channels[main], k.SUBJECTS), scores[main]


def _holders(entries: Array, owners: Array, wanted: Array, paths: Array) -> Iterator[tuple[Array, ...]]:
    """The countries that hold the stories' places, and the provinces and parts of the world that do."""
    places = np.flatnonzero(wanted & (entries["kind"] == e.PLACE))
    for channel, levels in ((k.COUNTRIES, [COUNTRY]), (k.REGIONS, [REGION, ADMIN])):
        rows = paths[entries["low"][places]][:, levels].ravel()
        origins = places.repeat(len(levels))[rows != NOWHERE]
        keys = (rows[rows != NOWHERE] + 1).astype(np.uint64) * ODD
        yield _merged(owners, origins, keys, entries["rank_score"][origins], channel)


def _merged(owners: Array, origins: Array, keys: Array, scores: Array, channel: int) -> tuple[Array, ...]:
    """One trait for each key of a story, with the scores of its entries added up."""
    order = np.lexsort((keys, owners[origins]))
    origins, keys = origins[order], keys[order]
    opens = np.ones(len(keys), bool)
    opens[1:] = (keys[1:] != keys[:-1]) | (np.diff(owners[origins]) != 0)
    sums = np.bincount(opens.cumsum() - 1, scores[order]).astype(np.float32)
    return origins[opens], keys[opens], np.full(len(sums), channel, np.uint8), sums


@dataclass
class Stream:
    """What the stories so far have taught: how common each trait is, and the time."""

    counts: Array = field(default_factory=lambda: np.zeros(COUNTERS, np.uint16))
    clock: Clock = field(default_factory=Clock)
    position: int = 0
    recent_stories: float = 0.0
    recent_days: float = 0.0

    @property
    def pace(self) -> float:
        """Stories a day, of late."""
        return self.recent_stories / (self.recent_days + 0.5)

    def weigh(self, drafted: Draft) -> Profiles:
        """Finish the profiles of stories that are no part of the stream, or were counted before."""
        drafted.profiles.outlines["pace"] = self.pace
        _weigh(drafted.profiles, drafted.backgrounds, self.counts, False)
        return drafted.profiles

    def advance(self, stories: Sequence[Story], drafted: Draft) -> Profiles:
        """Finish the profiles of the next stories, counting each as it comes."""
        gaps, paces = [], []
        for story in stories:
            before = self.clock.now
            self.clock.tick(story.time)
            gaps.append(UNDATED_DAYS if story.time is None else self.clock.now - before)
            self.recent_stories = self.recent_stories * _PACE_FADING + 1
            self.recent_days = self.recent_days * _PACE_FADING + min(gaps[-1], 1)
            paces.append(self.pace)
        drafted.profiles.outlines["days"], drafted.profiles.outlines["pace"] = gaps, paces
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
            counter, channel = 1 + int64(trait["key"] >> np.uint64(8)) % (COUNTERS - 1), int64(trait["channel"])
            if channel == k.SUBJECTS:
                share = backgrounds[at] + 1 / BACKGROUND_STORIES
            else:
                counts[counter] = min(counts[counter] + counting, HALVING_STORIES)
                listed = channel <= k.NAME_WORDS or channel == k.FRAGMENTS or channel == k.SOUNDS
                holding = counts[counter] + (not counting) + listed * backgrounds[at] * BACKGROUND_STORIES
                stories = counts[language if channel < NAMES else _ALL_STORIES]
                share = holding / (stories + (BACKGROUND_STORIES if listed else UNLISTED_STORIES))
            idf = max(-math.log(share), 0.1)
            trait["weight"], trait["rarity"] = trait["weight"] * idf, 10 * idf
            sizes[trait["channel"]] += trait["weight"] ** 2
        for trait in profiles.traits[first:stop]:
            trait["weight"] /= math.sqrt(sizes[trait["channel"]])
        for channel in range(CHANNELS):
            sizes[channel] = 0
        for trait in profiles.traits[first:stop]:
            sizes[trait["channel"]] += 1
