"""Fit the tracker's network: track labelled topics, and note which stories it should have taken."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from firststory.core.errors import InputError
from firststory.kernels.compiler import Array
from firststory.tracking.arrays import PRIOR
from firststory.tracking.features import DIRECTIONS
from firststory.tracking.model import TrackingModel
from firststory.tracking.scorer import Scores
from firststory.tracking.topic import Topic
from firststory.tracking.tracker import THRESHOLD
from firststory.training import optimizer
from firststory.training.examples import Examples, join, yes_or_no
from firststory.training.topic_streams import TopicStream, topics_in

ROUNDS, REFINING_ROUNDS = (1000, 1000, 2000, 2000), (400, 700)
"""Steps of fitting in each round."""
MOST_TOPICS = 150
"""Of one stream in one round."""
KEPT_ON, KEPT_OFF = 30, 150
HORIZON = 10_000
"""A topic is followed for so many stories at most."""
FIRST_LIKENESS = 0.4
DORMANT_DAYS = 60
EMPHASIS = 5
"""Stories on topic are too rare to learn from, so they weigh this much more. The odds are lowered again afterwards."""


def learn(topic_streams: Sequence[TopicStream], seed: int, start: TrackingModel | None = None) -> TrackingModel:
    """Each round tracks with the weights so far, so that the next ones are fitted to what topics really learn."""
    rng, reads_vectors = (
        np.random.default_rng(seed),
        any(topic_stream.stories.vectors.size for topic_stream in topic_streams),
    )
    model = start or TrackingModel(
        np.array([optimizer.initial_network(len(DIRECTIONS), FIRST_LIKENESS)]), reads_vectors
    )
    emphasised = _with_odds_times(start.networks[0], EMPHASIS) if start else None
    earlier: list[Examples] = []
    for number, steps in enumerate(REFINING_ROUNDS if start else ROUNDS, 1):
        examples = [one for topic_stream in topic_streams for one in _examples_of(topic_stream, model, rng)]
        if not examples:
            if not start:
                raise InputError("no topic has other stories among its own, so there is nothing to learn. Add some.")
            break
        if start or number < len(ROUNDS):
            rate = optimizer.REFINING_RATES[0] if start else optimizer.RATE
            network = optimizer.fit(join(examples + earlier), steps, rng, DIRECTIONS, emphasised, rate=rate)
        else:
            network = optimizer.fit_to_an_ensemble(join(examples + earlier), steps, rng, DIRECTIONS)
        model, earlier = TrackingModel(np.array([_with_odds_times(network, 1 / EMPHASIS)]), reads_vectors), examples
    return model


def _with_odds_times(network: Array, factor: float) -> Array:
    network = network.copy()
    network["output"][-1] += math.log(factor)
    return network


def tracking_cost(model: TrackingModel, topic_streams: Sequence[TopicStream]) -> float:
    """The share of misses plus that of false alarms, weighed as TDT does, for topics given by their first story."""
    costs = []
    for topic_stream in topic_streams:
        topics = topics_in(topic_stream.labels)
        for first, *_ in topics[:: len(topics) // MOST_TOPICS + 1]:
            topic = Topic()
            topic.add_example(topic_stream.seeds.of(first))
            on, scored = _followed(topic_stream, topic, first, model)
            if on.any() and not on.all():
                said = scored.scores > THRESHOLD
                costs.append(1 - said[on].mean() + said[~on].mean() * (1 - PRIOR) / PRIOR * THRESHOLD / (1 - THRESHOLD))
    return float(np.mean(costs)) if costs else 1.0


def _followed(topic_stream: TopicStream, topic: Topic, example: int, model: TrackingModel) -> tuple[Array, Scores]:
    """Which of the stories after the example are of its event, and what the tracker made of them."""
    start, stop = example + 1, min(example + 1 + HORIZON, len(topic_stream.labels))
    on = topic_stream.labels[start:stop] == topic_stream.labels[example]
    return on, topic.read(topic_stream.stories.part(start, stop), model.networks)


def _examples_of(topic_stream: TopicStream, model: TrackingModel, rng: np.random.Generator) -> Iterator[Examples]:
    """Track some topics. Each weighs the same, and its stories on topic weigh PRIOR of it before their EMPHASIS."""
    topics = topics_in(topic_stream.labels)
    sizes = np.array([min(len(members), 6) ** 2 for members in topics])
    count = min(len(topics), MOST_TOPICS, round(10 * topic_stream.weight) + 4)
    for index in rng.choice(len(topics), count, replace=False, p=sizes / sizes.sum()) if topics else ():
        members, topic = topics[index], Topic()
        members = members[rng.integers(len(members) // 2) if rng.random() < 0.4 else 0 :]
        seeds = members[: min(rng.choice([1, 1, 1, 1, 1, 2, 3, 4]), len(members) - 1)]
        for example in seeds:
            topic.add_example(topic_stream.seeds.of(example))
        if rng.random() < topic_stream.dormancy:
            topic.wait(rng.exponential(DORMANT_DAYS))
        on, scored = _followed(topic_stream, topic, seeds[-1], model)
        if on.all() or not on.any():
            continue
        off = ~on
        # Stories off topic are kept the more often the higher they score, and then weigh that much less.
        interest = off * (np.sqrt(scored.scores) + 0.01)
        kept = np.minimum(on * KEPT_ON / on.sum() + interest * KEPT_OFF / interest.sum(), 1)
        rows = np.flatnonzero(rng.random(len(kept)) < kept)
        weights = np.where(on[rows], EMPHASIS * PRIOR / on.sum(), (1 - PRIOR) / off.sum()) / kept[rows]
        yield yes_or_no(scored.features[rows], on[rows], weights * topic_stream.weight / count)
