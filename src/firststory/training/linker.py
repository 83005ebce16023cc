"""Fit the linker's networks: run it over labelled streams, and learn from the decisions that it made."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from firststory.core.batches import batched
from firststory.core.errors import InputError
from firststory.detection.arrays import EVENT, STORYLINE
from firststory.detection.detector import Analyzed, Detector
from firststory.detection.linker.arrays import NOVELTY, WIDTH
from firststory.detection.linker.inspector import Inspector
from firststory.detection.linker.model import Model, plain_novelty
from firststory.training import optimizer
from firststory.training.augmentation.languages import translated
from firststory.training.augmentation.variants import BACKGROUND, Stream, among, variants
from firststory.training.augmentation.vectors import VariedEncoder
from firststory.training.examples import Examples, examples_from, join, label_of, novelty_examples_from

ROUNDS, REFINING_ROUNDS = (400, 700, 1500), (400, 700)
"""Steps of fitting in each round. A round learns from the decisions of the model that the last one made."""
EARLIER_ROUND_WEIGHT = 0.3
FIRST_COSINE = 0.25
NOVELTY_STEPS = 1000
DECAY = 1.5
"""Labels are few for so many clues. In cross-validation, less overfits real feeds and more blunts large events."""
CAUTION = 0.25
"""Taken from the log-odds of events and of being old: a wrong link spoils later decisions too, so it costs more."""

Family = list[list[Analyzed]]
"""A stream and then its variants, each in batches."""


def untrained(reads_vectors: bool) -> Model:
    return Model(np.array([*[optimizer.initial_network(WIDTH, FIRST_COSINE)] * 2, plain_novelty()]), reads_vectors)


def family_of(stream: Stream, background: Stream, encoder: VariedEncoder | None, seed: int) -> Family:
    """With all its variants, for a model that must serve any feed."""
    rng, family = np.random.default_rng(seed), _analyzed(variants(stream, background, random.Random(seed)))
    family += [[translated(batch, rng) for batch in one] for one in family[1:2]]
    if encoder is None:
        return family
    wordless = [[translated(batch, rng, wholly=True) for batch in one] for one in family[:2]]
    varied = [encoder.add_vectors(one, distorted=number % 4 == 3) for number, one in enumerate(family)]
    return varied + [encoder.add_vectors(one, distorted=bool(number)) for number, one in enumerate(wordless)]


def plain_family_of(stream: Stream, background: Stream, encoder: VariedEncoder | None, seed: int) -> Family:
    """As it is, and among the background. Variants of a few labels only undo what the shipped model has learned."""
    family = _analyzed([stream, among(stream, background, random.Random(seed))] if background else [stream])
    return family if encoder is None else [encoder.add_vectors(one, distorted=False) for one in family]


def _analyzed(streams: list[Stream]) -> Family:
    reader = Detector()
    return [list(map(reader.analyze, batched(stream, 4096))) for stream in streams]


def learn(
    model: Model, level: int, families: Sequence[Family], seed: int, rounds: Sequence[int], refining_rate: float = 0
) -> Model:
    """The model with a new network for this level: one that stays near the old one, if there is a `refining_rate`.

    The network of novelty reads the odds of events, so it is fitted again after theirs.
    """
    rng, start = np.random.default_rng(seed), model if refining_rate else None
    model = replace(model, networks=model.networks.copy())
    if level == EVENT and not start:
        model.networks[NOVELTY] = plain_novelty()
    _fit(model, level, families, rounds, rng, start, refining_rate)
    if level == EVENT:
        _fit(model, NOVELTY, families, [NOVELTY_STEPS], rng, start, refining_rate)
    return model


def _fit(
    model: Model,
    level: int,
    families: Sequence[Family],
    rounds: Sequence[int],
    rng: np.random.Generator,
    start: Model | None,
    refining_rate: float,
) -> None:
    """Replace the model's network for this level, with one near that of `start` if there is one."""
    earlier = None
    for steps in rounds:
        examples = join([_examples_of(family, model, level) for family in families])
        if not len(examples.weights):
            if start is None:
                raise InputError("no two labelled stories share a word, so there is nothing to learn. Give their text.")
            return
        used = join([examples, earlier]) if earlier else examples
        if start is None:
            network = optimizer.fit(used, steps, rng, decay=DECAY, dropout=0)
            network["output"][-1] -= CAUTION * (level != STORYLINE)
        else:
            steps = min(steps, optimizer.refining_steps(examples))
            network = optimizer.fit(used, steps, rng, start=start.networks[level], rate=refining_rate)
        model.networks[level] = network
        earlier = examples._replace(weights=examples.weights * EARLIER_ROUND_WEIGHT)


def _examples_of(family: Family, model: Model, level: int) -> Examples:
    """Each family weighs the same, and in it the real stream weighs as much as all its variants."""
    found = [
        novelty_examples_from(_detector(model), batches)
        if level == NOVELTY
        else examples_from(_detector(model), batches, level)
        for batches in family
    ]
    parts = [found[0], *([join(found[1:])] if found[1:] else [])]
    return join([part._replace(weights=part.weights / max(len(part.weights), 1) / len(parts)) for part in parts])


def _detector(model: Model) -> Inspector:
    return Inspector(model=model, encoder="vectors" if model.reads_vectors else None)


def grouping_error(model: Model, level: int, families: Sequence[Family]) -> float:
    """How far a story's group is from its labelled one as it arrives, on average: 1 less the F1 of the two."""
    return float(np.mean([_grouping_error(_detector(model), family[-1], level) for family in families]))


def _grouping_error(detector: Inspector, batches: list[Analyzed], level: int) -> float:
    members: defaultdict[int, Counter[Hashable]] = defaultdict(Counter)
    sizes: Counter[Hashable] = Counter()
    error = 0.0
    for analyzed in batches:
        for story, own in zip(analyzed.stories, detector.decide(analyzed).groups[:, level].tolist(), strict=True):
            if (label := label_of(story, level)) is not None:
                group = members[own]
                group[label] += 1
                if story.event != BACKGROUND:
                    sizes[label] += 1
                    error += 1 - 2 * group[label] / (group.total() + sizes[label])
    return error / max(sizes.total(), 1)
