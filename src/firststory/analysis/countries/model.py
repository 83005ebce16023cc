"""The learned choice among a story's candidate countries. `tools/fit_countries.py` makes its file."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firststory.analysis.countries.associations import Associations
from firststory.analysis.countries.attacks import target_of
from firststory.analysis.countries.clues import Candidates, FactReader, candidates_of
from firststory.analysis.evidence import Evidence
from firststory.analysis.places import Gazetteer
from firststory.core.story import Story
from firststory.kernels.compiler import Array, kernel

FILE = Path(__file__).with_name("model.npz")
MOST_COUNTRIES = 3
LEAST_LOG_ODDS = -0.25
"""F1 is highest a little below even odds."""
DEFAULT_LOG_ODDS = -2.5
"""Enough for a default, in a story that would have no country: a missed alert costs more than a needless one."""


class Network(NamedTuple):
    """One hidden layer. The last row of each layer is its bias."""

    hidden: Array
    output: Array
    """Two columns: the log-odds that the story is about the country, and that this is its main one."""

    def choose(self, candidates: Candidates, stories: int) -> list[list[int]]:
        """Each story's countries, the main one first."""
        found = np.empty((len(candidates.stories), 2))
        _apply(self.hidden, self.output, candidates.clues, np.empty(self.hidden.shape[1]), found)
        about, main = found.T
        likely = about > LEAST_LOG_ODDS
        is_bare = np.bincount(candidates.stories, likely, stories)[candidates.stories] == 0
        order = np.flatnonzero(likely | (is_bare & candidates.defaults & (about > DEFAULT_LOG_ODDS)))
        order = order[np.argsort(-main[order], kind="stable")]
        chosen: list[list[int]] = [[] for _ in range(stories)]
        for story, country in zip(
            candidates.stories[order].tolist(), candidates.countries[order].tolist(), strict=True
        ):
            if len(chosen[story]) < MOST_COUNTRIES:
                chosen[story].append(country)
        return chosen


@kernel
def _apply(hidden: Array, output: Array, clues: Array, units: Array, found: Array) -> None:
    """Not a matrix product, whose threads would cost more than they save and whose last digits vary with the batch."""
    for row in range(len(clues)):
        for unit in range(len(units)):
            units[unit] = hidden[-1, unit]
        for at in range(clues.shape[1]):
            clue = clues[row, at]
            if clue:
                for unit in range(len(units)):
                    units[unit] += clue * hidden[at, unit]
        about, main = float(output[-1, 0]), float(output[-1, 1])
        for unit in range(len(units)):
            about += max(units[unit], 0.0) * output[unit, 0]
            main += max(units[unit], 0.0) * output[unit, 1]
        found[row, 0], found[row, 1] = about, main


class Model(NamedTuple):
    codes: list[str]
    associations: Associations
    network: Network

    def save(self, path: Path = FILE) -> None:
        tables = self.associations._asdict()
        small = {name: tables[name].astype(np.float16) for name in ("shares", "scores")}
        gaps = {name: np.diff(tables[name], prepend=np.uint64(0)) for name in ("keys", "scored_keys")}
        np.savez_compressed(path, codes=np.array(self.codes), **tables | small | gaps, **self.network._asdict())

    @staticmethod
    @cache
    def load(path: Path = FILE) -> "Model":
        with np.load(path) as file:
            tables = {name: file[name] for name in Associations._fields}
            tables |= {name: tables[name].cumsum() for name in ("keys", "scored_keys")}
            tables |= {name: tables[name].astype(np.float32) for name in ("shares", "scores")}  # halves are slow
            tables["listed"] = np.asfortranarray(tables["listed"])  # or each search would copy its first column
            return Model(file["codes"].tolist(), Associations(**tables), Network(file["hidden"], file["output"]))


class CountryFinder:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._model = gazetteer, Model.load()
        self._reader = FactReader(gazetteer, self._model.codes)

    def countries(self, stories: Sequence[Story], evidence: Evidence) -> list[tuple[str, ...]]:
        """The ISO 3166 codes of each story's countries, the main one first."""
        codes, associations, network = self._model
        candidates = candidates_of(self._reader.facts(stories, evidence), associations)
        found = [[codes[country] for country in chosen] for chosen in network.choose(candidates, len(stories))]
        for index, (countries, language) in enumerate(zip(found, evidence.digests["language"].tolist(), strict=True)):
            target = target_of(stories[index].title, evidence.of(index), language) if len(countries) > 1 else None
            if target is not None:
                countries.sort(key=self._gazetteer.country_of(target).__ne__)
        return list(map(tuple, found))
