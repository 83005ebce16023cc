"""`train`: fit the default method's model to labelled streams."""

import logging
import random
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np

from firststory.batching import batched
from firststory.detection.detector import Detector, Studied
from firststory.detection.encoders import EncoderChoice
from firststory.detection.layout import EVENT
from firststory.detection.linker.inspecting import OpenDetector
from firststory.detection.linker.model import Model
from firststory.detection.linker.network import NETWORK
from firststory.detection.training import fitting
from firststory.detection.training.encoding import VariedEncoder
from firststory.detection.training.lessons import Lessons, join, lessons_from
from firststory.detection.training.translating import translated
from firststory.detection.training.variants import variants
from firststory.errors import InputError
from firststory.reading import as_stories
from firststory.story import Story

ROUNDS = (400, 700, 2500)
"""Steps of fitting in each round. A round learns from the decisions of the model that the last one made."""
EARLIER_ROUND_WEIGHT = 0.3
REFINING_LESSONS_A_STEP = 20
LEAST_LINKS = 20

Family = list[list[Studied]]
"""The variants of one stream, each in batches."""
log = logging.getLogger("firststory")


def train(
    streams: Any,
    *,
    storylines: Any = (),
    background: Any = (),
    encoder: EncoderChoice | None = None,
    from_scratch: bool = False,
    seed: int = 0,
) -> Model:
    """Fit a model to one labelled stream or a list of them, each of which counts equally.

    A story's `event` field is its label. `storylines` are streams whose `path` starts with a storyline's label; without
    any, the shipped storyline network is kept. `background` is unlabelled news, mixed in as stories of no event.
    It refines the shipped model, so that a few hundred labels are enough, unless told to begin `from_scratch`.
    """
    levels = [_read(streams, "streams"), _read(storylines, "storylines")]
    if not levels[EVENT]:
        raise InputError('there is no stream to train on. Give stories with an "event" field.')
    others = list(as_stories(background))
    model = (untrained if from_scratch else Model.shipped)(encoder is not None)
    varied = None if encoder is None else VariedEncoder(encoder, seed)
    for level, labelled in enumerate(levels):
        if not labelled:
            model.networks[level] = Model.shipped(model.reads_vectors).networks[level]
            continue
        log.info("Reading %d streams of %s", len(labelled), ("events", "storylines")[level])
        families = [family_of(stream, others, varied, seed) for stream in labelled]
        learn(model, level, families, seed, refine=not from_scratch)
    return model


def untrained(reads_vectors: bool) -> Model:
    return Model(np.array([fitting.first_guess()] * 2, NETWORK), reads_vectors)


def family_of(stream: list[Story], background: list[Story], encoder: VariedEncoder | None, seed: int) -> Family:
    """The stream itself comes first."""
    reader, chance = Detector(model=untrained(reads_vectors=False)), np.random.default_rng(seed)
    family = [list(map(reader.study, batched(one, 4096))) for one in variants(stream, background, random.Random(seed))]
    family += [[translated(batch, chance) for batch in one] for one in family[1:2]]
    if encoder is None:
        return family
    wordless = [[translated(batch, chance, wholly=True) for batch in one] for one in family[:2]]
    varied = [encoder.add_vectors(one, distorted=number % 4 == 3) for number, one in enumerate(family)]
    return varied + [encoder.add_vectors(one, distorted=bool(number)) for number, one in enumerate(wordless)]


def learn(model: Model, level: int, families: Sequence[Family], seed: int, refine: bool = False) -> None:
    """Replace the model's network of this level."""
    chance, earlier, start = np.random.default_rng(seed), None, model.networks[level].copy() if refine else None
    for number, steps in enumerate(ROUNDS, 1):
        log.info("Round %d of %d", number, len(ROUNDS))
        lessons = join([_lessons_of(family, model, level) for family in families])
        taught = join([lessons, earlier]) if earlier else lessons
        most = 50 + len(lessons.weights) // REFINING_LESSONS_A_STEP if refine else steps
        model.networks[level] = fitting.fit(taught, min(steps, most), chance, start=start)
        earlier = lessons._replace(weights=lessons.weights * EARLIER_ROUND_WEIGHT)


def _lessons_of(family: Family, model: Model, level: int) -> Lessons:
    encoder = "vectors" if model.reads_vectors else None
    lessons = join([lessons_from(OpenDetector(model=model, encoder=encoder), batches, level) for batches in family])
    return lessons._replace(weights=lessons.weights / max(len(lessons.weights), 1))


def _read(given: Any, option: str) -> list[list[Story]]:
    """One stream, or a list of them."""
    if isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "columns"):
        given = list(given)
    is_several = isinstance(given, list) and not any(isinstance(one, Story | Mapping) for one in given)
    streams = []
    for number, one in enumerate(given if is_several else [given], 1):
        stream = list(as_stories(one))
        labels = [story.event for story in stream if story.event is not None]
        name = one if isinstance(one, str | PathLike) else f"{option}, stream {number}"
        if (links := len(labels) - len(set(labels))) < LEAST_LINKS or len(set(labels)) < 2:
            raise InputError(
                f"{name} has {len(set(labels))} labelled events and {links} follow-ups. Training needs two events and "
                f'{LEAST_LINKS} follow-ups at least: give the stories of an event the same "event" field.'
            )
        streams.append(stream)
    return streams
