"""Fit the tracking weights to labelled streams."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.evidence import Evidence, concatenate
from firststory.batching import batched
from firststory.detection.encoders import Encoder, EncoderChoice, make_encoder
from firststory.detection.tracking import variants
from firststory.detection.tracking.layout import PRIOR, Network, Profiles
from firststory.detection.tracking.network import Samples, descend, untrained
from firststory.detection.tracking.profiles import Stream, draft, vectors_of
from firststory.detection.tracking.topic import Topic
from firststory.errors import InputError
from firststory.kernels import Array
from firststory.reading import as_stories
from firststory.story import Story

ROUNDS = 4
LEAST_STORIES, FULL_STORIES = 3, 5
MOST_TOPICS = 150
"""Of one stream in one round."""
KEPT_ON, KEPT_OFF = 30, 150
CROWD_SHARE = 0.04
DORMANT_DAYS = 60
UNLABELLED = -1


class Text(NamedTuple):
    """An analysed stream."""

    stories: list[Story]
    evidence: Evidence
    vectors: Array
    analyzer: Analyzer

    def take(self, positions: Array) -> "Text":
        stories = [self.stories[position] for position in positions]
        return Text(stories, self.evidence.take(positions), self.vectors[positions], self.analyzer)

    def profiles(self) -> Profiles:
        return Stream().advance(self.stories, draft(*self))

    def translated(self, languages: int, chance: np.random.Generator) -> Profiles:
        drafted = draft(*self)
        variants.translate(drafted, self.evidence, languages, chance)
        return Stream().advance(self.stories, drafted)


class Reader(NamedTuple):
    analyzer: Analyzer
    encoder: Encoder | None

    def read(self, stories: list[Story]) -> Text:
        evidence = concatenate([self.analyzer.evidence(batch) for batch in batched(stories)])
        return Text(stories, evidence, vectors_of(stories, self.encoder), self.analyzer)


class Course(NamedTuple):
    """A stream that is ready to be tracked. `examples` are the same stories as they are given as examples."""

    stories: Profiles
    examples: Profiles
    labels: Array
    weight: float
    dormancy: float = 0.15
    """The share of its topics that are made to have slept since their examples."""


def fit(streams: Iterable[Any], encoder: EncoderChoice | None = None, seed: int = 0) -> Network:
    """Weights for `Tracker(model=...)`, from streams whose stories have an `event`. `model.save` writes them."""
    chance, reader = np.random.default_rng(seed), Reader(Analyzer(), None if encoder is None else make_encoder(encoder))
    courses = [course for stream in streams for course in courses_of(list(as_stories(stream)), reader, chance)]
    return fit_courses(courses, chance)


def fit_courses(courses: Sequence[Course], chance: np.random.Generator) -> Network:
    """Each round tracks with the weights so far, so that the next ones are fitted to what topics really learn."""
    network, rounds = untrained(any(course.stories.vectors.size for course in courses), chance), []
    for _ in range(ROUNDS):
        samples = [one for course in courses for one in _samples(course, network, chance)]
        if not samples:
            raise InputError(f"no event has {LEAST_STORIES} stories and others beside it. Label more in `event`.")
        rounds.append(samples)
        network = descend(
            network, Samples(*map(np.concatenate, zip(*rounds[-1], *rounds[-2:][0], strict=True))), chance
        )
    return network


def courses_of(stories: list[Story], reader: Reader, chance: np.random.Generator) -> Iterator[Course]:
    """The stream as it is, and its variants. Its weight grows slowly with its topics."""
    labels = _labels(stories)
    sizes = np.array(list(map(len, _members(labels))))
    if not len(sizes):
        return
    # An event of three stories is one day's coverage. Who tracks it wants the next day's too, whatever its label.
    weight = min(np.where(sizes >= FULL_STORIES, 1, 0.02).sum(), 2 * MOST_TOPICS) ** 0.5
    crowd_weight = min(len(sizes), 2 * MOST_TOPICS) ** 0.5
    text = reader.read(stories)
    whole, foreign = text.profiles(), text.translated(3, chance)
    yield Course(whole, whole, labels, weight * (2 if any(story.path for story in stories) else 1))
    yield Course(foreign, foreign, labels, weight / 8)
    if any(story.title and story.text for story in stories):
        mixed, titles = (reader.read(variants.headlines(stories, share, chance)).profiles() for share in (0.6, 1))
        yield Course(mixed, mixed, labels, weight / 3)
        yield Course(whole, titles, labels, weight / 4)
    for positions, subjects in variants.crowds(stories, text.evidence, chance):
        crowd = text.take(positions)
        for profiles, share in ((crowd.profiles(), CROWD_SHARE), (crowd.translated(5, chance), 4 * CROWD_SHARE)):
            yield Course(profiles, profiles, subjects, crowd_weight * share, 0.8)


def _labels(stories: Sequence[Story]) -> Array:
    numbers: dict[Any, int] = {None: UNLABELLED}
    return np.array([numbers.setdefault(story.event, len(numbers)) for story in stories])


def _members(labels: Array) -> list[list[int]]:
    members = defaultdict(list)
    for position, label in enumerate(labels.tolist()):
        members[label].append(position)
    return [group for label, group in members.items() if label != UNLABELLED and len(group) >= LEAST_STORIES]


def _samples(course: Course, network: Network, chance: np.random.Generator) -> Iterator[Samples]:
    """Track some topics. Each weighs the same, and its stories on topic weigh PRIOR of it."""
    topics = _members(course.labels)
    sizes = np.array([min(len(members), 6) ** 2 for members in topics])
    count = min(len(topics), MOST_TOPICS, round(10 * course.weight) + 4)
    for index in chance.choice(len(topics), count, replace=False, p=sizes / sizes.sum()) if topics else ():
        members, topic = topics[index], Topic()
        members = members[chance.integers(len(members) // 2) if chance.random() < 0.4 else 0 :]
        examples = members[: min(chance.choice([1, 1, 1, 1, 1, 2, 3, 4]), len(members) - 1)]
        for example in examples:
            topic.add_example(course.examples.of(example))
        if chance.random() < course.dormancy:
            topic.wait(chance.exponential(DORMANT_DAYS))
        on = course.labels[examples[-1] + 1 :] == course.labels[examples[0]]
        off = ~on
        if not off.any():
            continue
        sheet = topic.read(course.stories.part(examples[-1] + 1, len(course.labels)), network)
        # Stories off topic are kept the more often the higher they score, and then weigh that much less.
        interest = off * (np.sqrt(sheet.scores) + 0.01)
        kept = np.minimum(on * KEPT_ON / on.sum() + interest * KEPT_OFF / interest.sum(), 1)
        rows = np.flatnonzero(chance.random(len(kept)) < kept)
        weights = np.where(on[rows], PRIOR / on.sum(), (1 - PRIOR) / off.sum()) / kept[rows]
        yield Samples(sheet.features[rows], on[rows], weights * course.weight / count)
