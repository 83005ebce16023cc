"""Move a shipped model towards a user's labels, only as far as that helps on held-out labels."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from firststory.core.story import Story
from firststory.detection.linker.model import Model

M = TypeVar("M", bound=Model)
Half = TypeVar("Half")

log = logging.getLogger("firststory")


def halves(stream: list[Story]) -> tuple[list[Story], list[Story]]:
    """The earlier stories and the later ones, with as many follow-ups in each."""
    firsts = {story.event: at for at, story in reversed(list(enumerate(stream)))}
    follow_ups = [at for at, story in enumerate(stream) if story.event is not None and firsts[story.event] < at]
    middle = follow_ups[len(follow_ups) // 2]
    return stream[:middle], stream[middle:]


def refined(
    shipped: M, both: Sequence[Half], learn: Callable[[Half], M], error: Callable[[M, Half], float], measure: str
) -> M:
    """Learn from each half, try the result on the other, and average the two.

    The result moves half way from the shipped weights if that lowers the mean error. It moves all the way only if
    that is better still on both halves, since a full step often overfits.
    """
    used = [learn(half) for half in both]
    before, half_way, all_the_way = (
        np.array([error(_between(shipped, one, share), half) for one, half in zip(used, both[::-1], strict=True)])
        for share in (0, 0.5, 1)
    )
    share, after = (1, all_the_way) if (all_the_way < half_way).all() else (0.5, half_way)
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
