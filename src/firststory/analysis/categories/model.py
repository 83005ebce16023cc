"""A linear model over a story's features. `tools/fit_categories.py` makes the one that ships."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from firststory.analysis.categories.features import Features, features_of
from firststory.analysis.categories.taxonomy import FILLER, INDUSTRIES, KINDS, SUBJECTS, UNKNOWN, Categories
from firststory.analysis.cues import has_cue
from firststory.analysis.tokens import Tokens
from firststory.analysis.words import Words
from firststory.core.story import Story
from firststory.kernels.compiler import Array, kernel
from firststory.kernels.sorted_keys import rows_of

WEIGHTS = Path(__file__).with_name("weights.npz")
STARTS = np.cumsum([0, len(KINDS), len(SUBJECTS), len(INDUSTRIES)])
KIND, SUBJECT, INDUSTRY = map(slice, STARTS, STARTS[1:])
"""The columns of each part of the model."""
_REPORT, _FILLER = KINDS.index("report"), KINDS.index(FILLER)
_NO_INDUSTRY = [SUBJECTS.index(subject) for subject in ("arts", "conflict", "human-interest", "sport")]
"""Here an industry's words mostly mean something else, as in heavy metal, the West Bank or a gold medal."""


@dataclass(frozen=True)
class Model:
    keys: Array
    """Of the features, sorted."""
    weights: Array
    """A row of small integers for each feature."""
    step: Array
    """The weight that 1 stands for."""
    languages: Array
    biases: Array
    """A row for each language, as in `thresholds`."""
    thresholds: Array
    """The least probability at which each kind, subject and industry is given."""

    def save(self, path: Path) -> None:
        arrays = asdict(self) | {"keys": np.diff(self.keys, prepend=self.keys.dtype.type(0)), "weights": self.weights.T}
        np.savez_compressed(path, allow_pickle=False, **{name: array.copy("C") for name, array in arrays.items()})

    @classmethod
    def load(cls, path: Path) -> "Model":
        with np.load(path) as stored:
            arrays = dict(stored)
        return cls(**arrays | {"keys": arrays["keys"].cumsum(dtype=np.uint32), "weights": arrays["weights"].T.copy()})

    def categories(self, stories: Sequence[Story], words: Words, tokens: Tokens) -> list[Categories]:
        """Of each story. One that its publisher labels as an advert is filler, however much it reads like news."""
        return [
            found._replace(kind=FILLER) if has_cue(story.title, "advert", words.language.code) else found
            for story, found in zip(stories, self._predicted(stories, words, tokens), strict=True)
        ]

    def _predicted(self, stories: Sequence[Story], words: Words, tokens: Tokens) -> list[Categories]:
        """All is unknown in a language that the model lacks, or without a word that it knows."""
        found, codes = [Categories()] * len(stories), self.languages.tolist()
        if words.language.code not in codes:
            return found
        language = codes.index(words.language.code)
        scored, scores = self.scores(features_of(stories, words, tokens))
        chances = probabilities(scores + self.biases[language])
        chances[:, INDUSTRY] *= 1 - chances[:, SUBJECT][:, _NO_INDUSTRY].sum(axis=1, keepdims=True)
        chances[chances < self.thresholds[language]] = 0
        # Past its threshold, filler yields only to a report: to hide one of those does the most harm.
        chances[chances[:, _FILLER] > chances[:, _REPORT], _FILLER] = 1
        kinds, subjects = _best(chances[:, KIND], KINDS), _best(chances[:, SUBJECT], SUBJECTS)
        for story, kind, subject, row in zip(scored, kinds, subjects, chances[:, INDUSTRY].tolist(), strict=True):
            found[story] = Categories(kind, subject, tuple(compress(INDUSTRIES, row)))
        return found

    def scores(self, features: Features) -> tuple[list[int], Array]:
        """The stories that have a known feature, and their scores. Sums of integers do not depend on the batch."""
        known, rows = rows_of(self.keys, features.keys)
        owners, norms = features.stories[known], features.norms()
        sums = np.zeros((len(norms), self.weights.shape[1]), np.int32)
        _add_rows(self.weights, rows, features.values[known], owners, sums)
        stories = np.flatnonzero(np.bincount(owners))
        return stories.tolist(), sums[stories] * self.step / norms[stories, None]


@kernel
def _add_rows(weights: Array, rows: Array, values: Array, owners: Array, sums: Array) -> None:
    for at in range(len(rows)):
        row, value, total = weights[rows[at]], np.int32(values[at]), sums[owners[at]]
        for column in range(len(row)):
            total[column] += row[column] * value


@cache
def shipped() -> Model:
    return Model.load(WEIGHTS)


def probabilities(scores: Array) -> Array:
    """A story has one kind and one subject, and any number of industries."""
    choices = [np.exp(part - part.max(axis=1, keepdims=True)) for part in (scores[:, KIND], scores[:, SUBJECT])]
    shares = [odds / odds.sum(axis=1, keepdims=True) for odds in choices]
    return np.hstack([*shares, (1 + np.tanh(scores[:, INDUSTRY] / 2)) / 2])


def _best(chances: Array, names: tuple[str, ...]) -> list[str]:
    best = zip(chances.argmax(axis=1).tolist(), chances.max(axis=1).tolist(), strict=True)
    return [names[at] if chance else UNKNOWN for at, chance in best]
