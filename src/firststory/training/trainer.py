"""`train`: fit the model of `detect`, or that of `track`, to labelled streams."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice
from os import PathLike
from typing import Any

import numpy as np

from firststory.core.errors import InputError, Option, OptionError, Remedy
from firststory.core.story import Story
from firststory.detection.encoders import EncoderChoice, make_encoder
from firststory.detection.linker.model import Model
from firststory.detection.method import check_number
from firststory.files import Stories, StoryInput, read
from firststory.tracking.model import TrackingModel
from firststory.training import linker, tracker
from firststory.training.augmentation.variants import Stream
from firststory.training.augmentation.vectors import VariedEncoder
from firststory.training.optimizer import REFINING_RATES
from firststory.training.refinement import halves, refined
from firststory.training.topic_streams import LEAST_STORIES, TopicStream, topic_streams_of

LEAST_FOLLOW_UPS = 20
LEVELS = ("events", "storylines")

log = logging.getLogger("firststory")


def train(
    streams: StoryInput | Iterable[StoryInput],
    *,
    storylines: StoryInput | Iterable[StoryInput] | None = None,
    background: StoryInput | None = None,
    encoder: EncoderChoice | None = None,
    tracking: bool = False,
    from_scratch: bool = False,
    seed: int = 0,
) -> Model:
    """Fit a model to labelled stories. It refines the shipped model, and keeps that unless the new one does better.

    Args:
        streams: One stream or a list of them. A story's `event` field is its label.
        storylines: Streams whose `path` starts with a storyline's label. Without any, the shipped network stays.
        background: Unlabelled news, mixed in as stories of no event.
        encoder: Train with sentence vectors. The model must then be used with them.
        tracking: Fit a model for `track`, in place of one for `detect` and `cluster`.
        from_scratch: Do not start from the shipped model, nor check against it. That takes thousands of labels.
        seed: The same seed and streams give the same model.
    """
    check_number("seed", seed, 0, whole=True)
    levels = [_read(streams, "streams"), [] if storylines is None else _read(storylines, "storylines")]
    others = [] if background is None else list(read(background))
    if not levels[0]:
        raise InputError('there is no stream to train on. Give stories with an "event" field.')
    if tracking:
        if levels[1] or others:
            raise OptionError("tracking learns from neither storylines nor a background. Give only labelled streams.")
        return _tracker(levels[0], encoder, from_scratch, seed)
    model, varied = Model.shipped(encoder is not None), None if encoder is None else VariedEncoder(encoder, seed)
    used = _new_linker if from_scratch else _refined_linker
    for level, given in enumerate(levels):
        if given:
            log.info("Learning %s from %s stories.", LEVELS[level], f"{sum(map(len, given)):,}")
            model = used(model, level, given, others, varied, seed)
    return model


def _new_linker(
    model: Model, level: int, streams: list[Stream], background: Stream, encoder: VariedEncoder | None, seed: int
) -> Model:
    families = [linker.family_of(stream, background, encoder, seed) for stream in streams]
    model.networks[level] = linker.untrained(model.reads_vectors).networks[level]
    return linker.learn(model, level, families, seed, linker.ROUNDS)


def _refined_linker(
    model: Model, level: int, streams: list[Stream], background: Stream, encoder: VariedEncoder | None, seed: int
) -> Model:
    return refined(
        model,
        [[linker.plain_family_of(one, background, encoder, seed) for one in half] for half in _halves(streams)],
        [
            partial(linker.learn, model, level, seed=seed, rounds=linker.REFINING_ROUNDS, refining_rate=rate)
            for rate in REFINING_RATES
        ],
        lambda tried, families: linker.grouping_error(tried, level, families),
        f"error in {LEVELS[level]}",
    )


def _tracker(streams: list[Stream], choice: EncoderChoice | None, from_scratch: bool, seed: int) -> TrackingModel:
    sizes = [size for stream in streams for size in _event_sizes(stream)]
    if max(sizes) < LEAST_STORIES:
        raise InputError(f"no event has {LEAST_STORIES} stories, so there is no topic to track. Label some that do.")
    log.info("Learning to track from %s stories.", f"{sum(map(len, streams)):,}")
    rng, encoder = np.random.default_rng(seed), None if choice is None else make_encoder(choice)
    if from_scratch:
        return tracker.learn(
            [topic_stream for stream in streams for topic_stream in topic_streams_of(stream, encoder, rng)], seed
        )

    def without_variants(half: tuple[Stream, ...]) -> list[TopicStream]:
        return [topic_stream for stream in half for topic_stream in islice(topic_streams_of(stream, encoder, rng), 1)]

    shipped = TrackingModel.shipped(encoder is not None)
    return refined(
        shipped,
        list(map(without_variants, _halves(streams))),
        [partial(tracker.learn, seed=seed, start=shipped)],
        tracker.tracking_cost,
        "tracking cost",
    )


def _halves(streams: list[Stream]) -> list[tuple[Stream, ...]]:
    return list(zip(*map(halves, streams), strict=True))


def _read(given: Any, option: str) -> list[Stream]:
    """One stream, or a list of them."""
    if isinstance(given, Iterable) and not isinstance(given, str | Stories) and not hasattr(given, "columns"):
        given = list(given)
    is_several = isinstance(given, list) and not any(isinstance(one, Story | Mapping) for one in given)
    streams = []
    for number, one in enumerate(given if is_several else [given], 1):
        name = f"item {number} of {option}" if is_several else "the stream"
        streams.append(labelled(list(read(one).as_stream()), str(one) if isinstance(one, str | PathLike) else name))
    return streams


def labelled(stream: Stream, name: str) -> Stream:
    """The stream, if it has enough labels to learn from."""
    sizes = _event_sizes(stream)
    if not sizes:
        raise InputError(
            f'{name} has no labels. Give stories an "event" field.',
            Remedy("Or name its column", Option("columns", {"event": "COLUMN"})),
        )
    if (follow_ups := sum(sizes) - len(sizes)) < LEAST_FOLLOW_UPS or len(sizes) < 2:
        raise InputError(
            f"{name} has too few labels (events: {len(sizes):,}, follow-ups: {follow_ups:,}). Training needs "
            f'two events and {LEAST_FOLLOW_UPS} follow-ups: give the stories of an event the same "event" field.'
        )
    return stream


def _event_sizes(stream: Stream) -> list[int]:
    return list(Counter(story.event for story in stream if story.event is not None).values())
