"""Fit the yes and no models on labelled stories, with the same comparisons that the detector makes."""

import math
from os import PathLike
from typing import Any, cast

import numpy as np

from firststory.analysis.analyzer import OwnPlaces
from firststory.analysis.own_tagger import Tagger
from firststory.core.errors import InputError, OptionError
from firststory.core.story import Story, StoryId
from firststory.detection.detector import Detector
from firststory.detection.makkonen.formulas import CLASSES
from firststory.detection.makkonen.method import Makkonen
from firststory.detection.makkonen.models import SkewModels
from firststory.detection.method import LARGEST_WINDOW
from firststory.files import StoryInput, read
from firststory.kernels.compiler import Array, grown

DIGITS = 6


class PairComparer(Detector):
    """A detector that joins nothing, so that its candidates are single stories."""

    def __init__(self, **options: Any) -> None:
        super().__init__("makkonen", threshold=math.inf, shortlist=LARGEST_WINDOW, **options)

    def compare(self, story: Story) -> tuple[Array, Array]:
        """The positions of the earlier stories that share anything with this one, and its similarities with each."""
        self.add(story)
        space = cast(Makkonen, self.algorithm).space
        candidates = space.candidates[: space.counts["candidates"][0]]
        return candidates["last"] + self.workspace.state["base"], candidates["similarities"].copy()


def fit_skew_models(
    *streams: StoryInput,
    window: int | None = None,
    fill_classes: bool = True,
    places: "OwnPlaces | None" = None,
    tagger: Tagger | None = None,
) -> SkewModels:
    """Average the similarities of pairs of stories whose `event` is the same, and of pairs whose `event` differs.

    Args:
        streams: Files, data frames or iterables of stories. Each has labels of its own, and all count equally.
        window: How many earlier stories each one is compared with.
        fill_classes: Whether a class that a story lacks takes the similarity of its terms.
        places: Your own places, as dicts or a file.
        tagger: Your own function that finds names and places.
    """
    if not streams:
        raise OptionError("there is nothing to fit the models on. Give labelled stories, or their files.")
    options = {"window": window, "fill_classes": fill_classes, "places": places, "tagger": tagger}
    means = [_mean_similarities(stream, PairComparer(**options)) for stream in streams]
    yes, no = np.mean(means, axis=0).round(DIGITS).tolist()
    return SkewModels(yes, no)


def _mean_similarities(stream: Any, comparer: PairComparer) -> Array:
    numbers: dict[StoryId | None, int] = {None: 0}
    labels, sums, pairs = np.zeros(0, np.int64), np.zeros((2, CLASSES)), np.zeros(2)
    for position, story in enumerate(read(stream).as_stream()):
        labels = grown(labels, position + 1)
        labels[position] = label = numbers.setdefault(story.event, len(numbers))
        earlier, similarities = comparer.compare(story)
        if label:
            theirs = labels[earlier]
            kinds = np.array([theirs == label, (theirs != label) & (theirs != 0)])
            sums, pairs = sums + kinds @ similarities, pairs + kinds.sum(axis=1)
    if not pairs.all():
        raise InputError(
            f"{stream if isinstance(stream, str | PathLike) else 'the stream'} has no two comparable stories of "
            f'{"different events" if pairs[0] else "one event"}. Label more of its stories, in a field "event".'
        )
    return sums / pairs[:, None]
