"""Move a shipped model towards a user's labels, only as far as that helps on held-out labels."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np

from firststory.core.story import Story
from firststory.detection.linker.model import Model
from firststory.kernels.compiler import Array

M = TypeVar("M", bound=Model)
Half = TypeVar("Half")
LEAST_GAIN = 0.05
"""The share of the error that a bolder learner must remove. With wrong labels it can win a little by chance."""

log = logging.getLogger("firststory")


def halves(stream: list[Story]) -> tuple[list[Story], list[Story]]:
    """The earlier stories and the later ones, cut at the middle follow-up."""
    firsts = {story.event: at for at, story in reversed(list(enumerate(stream)))}
    follow_ups = [at for at, story in enumerate(stream) if story.event is not None and firsts[story.event] < at]
    middle = follow_ups[len(follow_ups) // 2]
    return stream[:middle], stream[middle:]


def refined(
    shipped: M,
    both: Sequence[Half],
    learners: Sequence[Callable[[Half], M]],
    error: Callable[[M, Half], float],
    measure: str,
) -> M:
    """Learn from each half, try the result on the other, and average the two. The gentlest of the `learners` is first.

    The result moves half way to what that one learned, if that lowers the mean error. It moves further only where
    that is better still on both halves, since a long step often overfits.
    """

    def errors(models: Sequence[M], share: float) -> Array:
        pairs = zip(models, both[::-1], strict=True)
        return np.array([error(_between(shipped, one, share), half) for one, half in pairs])

    steps = list(product(([learn(half) for half in both] for learn in learners), (0.5, 1)))
    before, after, (used, share) = errors([shipped, shipped], 0), errors(*steps[0]), steps[0]
    for step in steps[1:]:
        if ((tried := errors(*step)) < after * (1 if step[0] is used else 1 - LEAST_GAIN)).all():
            after, (used, share) = tried, step
    figures = f"On held-out stories the {measure} is {before.mean():.3f} as shipped and {after.mean():.3f} trained."
    if after.mean() >= before.mean():
        log.warning("%s That is no better, so the shipped weights are kept. More labels may help.", figures)
        return shipped
    log.info(figures)
    return _between(shipped, _between(used[0], used[1], 0.5), share)


def _between(start: M, end: M, share: float) -> M:
    """A mean of monotone networks is monotone too."""
    ours, theirs = start.networks.view(np.float32), end.networks.view(np.float32)
    return replace(start, networks=(ours + np.float32(share) * (theirs - ours)).view(start.networks.dtype))
