"""Fit the tracking weights to labelled streams."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.evidence import concatenate
from firststory.batching import batched
from firststory.detection.tracking import variants
from firststory.detection.tracking.layout import Network, Profiles
from firststory.detection.tracking.model import PRIOR
from firststory.detection.tracking.network import Samples, descend, untrained
from firststory.detection.tracking.profiles import Stream, draft
from firststory.detection.tracking.topic import Topic
from firststory.errors import InputError
from firststory.kernels import Array
from firststory.reading import as_stories
from firststory.story import Story

ROUNDS = 4
LEAST_STORIES = 3
MOST_TOPICS = 150
"""Of one stream in one round."""
KEPT_ON, KEPT_OFF = 30, 150
UNLABELLED = -1


class Course(NamedTuple):
    """A stream that is ready to be tracked. `examples` are the same stories as they are given as examples."""

    stories: Profiles
    examples: Profiles
    labels: Array
    weight: float


def fit(streams: Iterable[Any], seed: int = 0) -> Network:
    """Weights for `Tracker(model=...)`, from streams whose stories have an `event`. `model.save` writes them."""
    chance, analyzer = np.random.default_rng(seed), Analyzer()
    courses = [course for stream in streams for course in courses_of(list(as_stories(stream)), analyzer, chance)]
    return fit_courses(courses, chance)


def fit_courses(courses: Sequence[Course], chance: np.random.Generator) -> Network:
    """Each round tracks with the weights so far, so that the next ones are fitted to what topics really learn."""
    network, rounds = untrained(chance), []
    for _ in range(ROUNDS):
        samples = [one for course in courses for one in _samples(course, network, chance)]
        if not samples:
            raise InputError(f"no event has {LEAST_STORIES} stories and others beside it. Label more in `event`.")
        rounds.append(samples)
        network = descend(
            network, Samples(*map(np.concatenate, zip(*rounds[-1], *rounds[-2:][0], strict=True))), chance
        )
    return network


def courses_of(stories: list[Story], analyzer: Analyzer, chance: np.random.Generator) -> Iterator[Course]:
    topics = len(_members(labels := _labels(stories)))
    if not topics:
        return
    weight = min(topics, 2 * MOST_TOPICS) ** 0.5
    whole = profiles_of(stories, analyzer)
    yield Course(whole, whole, labels, weight * (2 if any(story.path for story in stories) else 1))
    foreign = profiles_of(stories, analyzer, 3, chance)
    yield Course(foreign, foreign, labels, weight / 6)
    if any(story.title and story.text for story in stories):
        mixed = profiles_of(variants.headlines(stories, 0.6, chance), analyzer)
        yield Course(mixed, mixed, labels, weight / 3)
        yield Course(whole, profiles_of(variants.headlines(stories, 1, chance), analyzer), labels, weight / 4)
    crowds = list(variants.crowded(stories, chance))
    for crowd in crowds:
        for languages in (1, 5):
            profiles = profiles_of(crowd, analyzer, languages, chance)
            yield Course(profiles, profiles, _labels(crowd), weight / len(crowds) / 4)


def profiles_of(
    stories: list[Story], analyzer: Analyzer, languages: int = 1, chance: np.random.Generator | None = None
) -> Profiles:
    drafted = draft(stories, concatenate([analyzer.evidence(batch) for batch in batched(stories)]), analyzer)
    if chance and languages > 1:
        variants.translate(drafted, languages, chance)
    return Stream().advance(stories, drafted)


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
        labels = course.labels[examples[-1] + 1 :]
        on = labels == course.labels[examples[0]]
        off = ~on & (labels != UNLABELLED)
        if not off.any():
            continue
        sheet = topic.read(course.stories.part(examples[-1] + 1, len(course.labels)), network)
        # Stories off topic are kept the more often the higher they score, and then weigh that much less.
        interest = off * (np.sqrt(sheet.scores) + 0.01)
        kept = np.minimum(on * KEPT_ON / on.sum() + interest * KEPT_OFF / interest.sum(), 1)
        rows = np.flatnonzero(chance.random(len(kept)) < kept)
        weights = np.where(on[rows], PRIOR / on.sum(), (1 - PRIOR) / off.sum()) / kept[rows]
        yield Samples(sheet.features[rows], on[rows], weights * course.weight / count)
