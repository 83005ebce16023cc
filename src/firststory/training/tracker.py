"""Fit the tracker's network: track labelled topics, and note which stories it should have taken."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from firststory.core.errors import InputError
from firststory.kernels.compiler import Array
from firststory.tracking.arrays import PRIOR
from firststory.tracking.features import DIRECTIONS
from firststory.tracking.model import TrackingModel
from firststory.tracking.scorer import Sheet
from firststory.tracking.topic import Topic
from firststory.tracking.tracker import THRESHOLD
from firststory.training import optimizer
from firststory.training.examples import Lessons, join, yes_or_no
from firststory.training.topic_streams import Course, topics_in

ROUNDS, REFINING_ROUNDS = (1000, 1000, 2000, 2000), (400, 700)
"""Steps of fitting in each round."""
MOST_TOPICS = 150
"""Of one course in one round."""
KEPT_ON, KEPT_OFF = 30, 150
HORIZON = 10_000
"""A topic is followed for so many stories at most."""
FIRST_LIKENESS = 0.4
DORMANT_DAYS = 60
EMPHASIS = 5
"""Stories on topic are too rare to learn from, so they weigh this much more. The odds are lowered again afterwards."""


def learn(courses: Sequence[Course], seed: int, start: TrackingModel | None = None) -> TrackingModel:
    """Each round tracks with the weights so far, so that the next ones are fitted to what topics really learn."""
    chance, reads_vectors = np.random.default_rng(seed), any(course.stories.vectors.size for course in courses)
    model = start or TrackingModel(np.array([optimizer.first_guess(len(DIRECTIONS), FIRST_LIKENESS)]), reads_vectors)
    emphasised = _with_odds_times(start.networks[0], EMPHASIS) if start else None
    earlier: list[Lessons] = []
    for number, steps in enumerate(REFINING_ROUNDS if start else ROUNDS, 1):
        lessons = [one for course in courses for one in _lessons_of(course, model, chance)]
        if not lessons:
            if not start:
                raise InputError("no topic has other stories among its own, so there is nothing to learn. Add some.")
            break
        if start or number < len(ROUNDS):
            network = optimizer.fit(join(lessons + earlier), steps, chance, DIRECTIONS, emphasised)
        else:
            network = optimizer.fit_to_a_panel(join(lessons + earlier), steps, chance, DIRECTIONS)
        model, earlier = TrackingModel(np.array([_with_odds_times(network, 1 / EMPHASIS)]), reads_vectors), lessons
    return model


def _with_odds_times(network: Array, factor: float) -> Array:
    network = network.copy()
    network["output"][-1] += math.log(factor)
    return network


def tracking_cost(model: TrackingModel, courses: Sequence[Course]) -> float:
    """The share of misses plus that of false alarms, weighed as TDT does, for topics given by their first story."""
    costs = []
    for course in courses:
        topics = topics_in(course.labels)
        for first, *_ in topics[:: len(topics) // MOST_TOPICS + 1]:
            topic = Topic()
            topic.add_example(course.examples.of(first))
            on, sheet = _followed(course, topic, first, model)
            if on.any() and not on.all():
                said = sheet.scores > THRESHOLD
                costs.append(1 - said[on].mean() + said[~on].mean() * (1 - PRIOR) / PRIOR * THRESHOLD / (1 - THRESHOLD))
    return float(np.mean(costs)) if costs else 1.0


def _followed(course: Course, topic: Topic, example: int, model: TrackingModel) -> tuple[Array, Sheet]:
    """Which of the stories after the example are of its event, and what the tracker made of them."""
    start, stop = example + 1, min(example + 1 + HORIZON, len(course.labels))
    on = course.labels[start:stop] == course.labels[example]
    return on, topic.read(course.stories.part(start, stop), model.networks)


def _lessons_of(course: Course, model: TrackingModel, chance: np.random.Generator) -> Iterator[Lessons]:
    """Track some topics. Each weighs the same, and its stories on topic weigh PRIOR of it before their EMPHASIS."""
    topics = topics_in(course.labels)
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
        on, sheet = _followed(course, topic, examples[-1], model)
        if on.all() or not on.any():
            continue
        off = ~on
        # Stories off topic are kept the more often the higher they score, and then weigh that much less.
        interest = off * (np.sqrt(sheet.scores) + 0.01)
        kept = np.minimum(on * KEPT_ON / on.sum() + interest * KEPT_OFF / interest.sum(), 1)
        rows = np.flatnonzero(chance.random(len(kept)) < kept)
        weights = np.where(on[rows], EMPHASIS * PRIOR / on.sum(), (1 - PRIOR) / off.sum()) / kept[rows]
        yield yes_or_no(sheet.features[rows], on[rows], weights * course.weight / count)
