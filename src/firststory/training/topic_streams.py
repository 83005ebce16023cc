"""A labelled stream and its variants, as the tracker reads them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.evidence import Evidence, concatenate
from firststory.core.batches import batched
from firststory.core.story import Story
from firststory.detection.encoders import Encoder
from firststory.kernels.compiler import Array
from firststory.tracking.arrays import Profiles
from firststory.tracking.profiles import Stream, draft, vectors_of
from firststory.training.augmentation.broad_topics import broad_streams
from firststory.training.augmentation.languages import translate_traits
from firststory.training.augmentation.variants import cut_one

LEAST_STORIES, FULL_STORIES = 3, 5
MOST_COUNTED_TOPICS = 300
BROAD_SHARE = 0.04
UNLABELLED = -1


class TopicStream(NamedTuple):
    """A stream that is ready to be tracked. `seeds` are the same stories in the form in which a user gives examples."""

    stories: Profiles
    seeds: Profiles
    labels: Array
    weight: float
    dormancy: float = 0.15
    """The share of its topics that are given a long silence after their examples."""


class _Analysed(NamedTuple):
    stories: list[Story]
    evidence: Evidence
    vectors: Array
    analyzer: Analyzer

    @classmethod
    def of(cls, stories: list[Story], analyzer: Analyzer, encoder: Encoder | None) -> "_Analysed":
        evidence = concatenate([analyzer.evidence(batch) for batch in batched(stories)])
        return cls(stories, evidence, vectors_of(stories, encoder), analyzer)

    def take(self, positions: Array) -> "_Analysed":
        stories = [self.stories[position] for position in positions]
        return _Analysed(stories, self.evidence.take(positions), self.vectors[positions], self.analyzer)

    def profiles(self) -> Profiles:
        return Stream().advance(self.stories, draft(*self))

    def translated(self, languages: int, rng: np.random.Generator) -> Profiles:
        drafted = draft(*self)
        translate_traits(drafted, self.evidence, languages, rng)
        return Stream().advance(self.stories, drafted)


def topic_streams_of(stories: list[Story], encoder: Encoder | None, rng: np.random.Generator) -> Iterator[TopicStream]:
    """The stream as it is, and then its variants. Its weight grows slowly with its topics."""
    labels, analyzer = _numbered_events(stories), Analyzer()
    sizes = np.array(list(map(len, topics_in(labels))))
    if not len(sizes):
        return
    # Small events weigh little: their labels cover one day, but a user who tracks one wants the next day's too.
    weight = min(np.where(sizes >= FULL_STORIES, 1, 0.02).sum(), MOST_COUNTED_TOPICS) ** 0.5
    broad_weight = min(len(sizes), MOST_COUNTED_TOPICS) ** 0.5
    analysed = _Analysed.of(stories, analyzer, encoder)
    whole = analysed.profiles()
    yield TopicStream(whole, whole, labels, weight * (2 if any(story.path for story in stories) else 1))
    foreign = analysed.translated(3, rng)
    yield TopicStream(foreign, foreign, labels, weight / 8)
    if any(story.title and story.text for story in stories):
        cut = [[cut_one(story, 0) if rng.random() < share else story for story in stories] for share in (0.6, 1)]
        mixed, titles = (_Analysed.of(one, analyzer, encoder).profiles() for one in cut)
        yield TopicStream(mixed, mixed, labels, weight / 3)
        yield TopicStream(whole, titles, labels, weight / 4)
    for positions, subjects in broad_streams(stories, analysed.evidence, rng):
        broad = analysed.take(positions)
        for profiles, share in ((broad.profiles(), BROAD_SHARE), (broad.translated(5, rng), 4 * BROAD_SHARE)):
            yield TopicStream(profiles, profiles, subjects, broad_weight * share, dormancy=0.8)


def topics_in(labels: Array) -> list[list[int]]:
    """The positions of the stories of each event that is large enough to track."""
    members = defaultdict(list)
    for position, label in enumerate(labels.tolist()):
        members[label].append(position)
    return [group for label, group in members.items() if label != UNLABELLED and len(group) >= LEAST_STORIES]


def _numbered_events(stories: Sequence[Story]) -> Array:
    numbers: dict[Any, int] = {None: UNLABELLED}
    return np.array([numbers.setdefault(story.event, len(numbers)) for story in stories])
