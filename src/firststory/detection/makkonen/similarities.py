"""The paper's similarities, for values of your own. The detectors compute them with the same code."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import date
from typing import Any, TypeAlias, TypeVar

import numpy as np

from firststory.analysis import entries
from firststory.analysis.places import Gazetteer, Place
from firststory.core.errors import NotFoundError, OptionError
from firststory.detection.makkonen import formulas
from firststory.detection.makkonen.method import all_paths
from firststory.detection.makkonen.models import for_each_class
from firststory.detection.method import check_number
from firststory.kernels.compiler import Array

T = TypeVar("T", bound=Hashable)
Interval: TypeAlias = date | tuple[date, date] | tuple[int, int]
"""A day, or a first and a last day, both included. Days may be numbered in any way."""
Location: TypeAlias = str | Place | tuple[str, ...]
"""A name or a `Place` of the gazetteer, or a path down a tree of your own: ("Europe", "France", "Paris")."""


def rank_score(*ranks: int) -> float:
    """Equation 1: the score of a term that occurs in the sentences of these ranks. The first sentence has rank 1."""
    for rank in ranks:
        check_number("a rank", rank, 1, whole=True)
    return sum(map(entries.rank_score, ranks))


def ranking_weighted_similarity(
    ours: Mapping[T, float], theirs: Mapping[T, float], idf: Mapping[T, float] | None = None
) -> float:
    """Equation 2, for two mappings from terms to their rank scores: 1 if they have the same terms, 0 if none."""
    shared = np.array([term in ours and term in theirs for term in (*ours, *theirs)], bool)
    weights = _weights(ours, theirs, idf)
    return float(formulas.share_of(weights[shared].sum(), weights.sum()))


def interval_overlap(ours: Interval, theirs: Interval) -> float:
    """Equation 3: twice the days that two intervals share, over the sum of their lengths."""
    return formulas.overlap(*_days(ours), *_days(theirs))


def path_similarity(ours: Location, theirs: Location, gazetteer: Gazetteer | None = None) -> float:
    """Equation 6: the length of the path that two places share, over the sum of their paths' lengths; 1 if the same.

    Of the several paths that lead to a river or a desert, the best counts.
    """
    if isinstance(ours, str | Place) and isinstance(theirs, str | Place):
        gazetteer = Gazetteer.load() if gazetteer is None else gazetteer
        return float(formulas.best_path(*all_paths(gazetteer), _row(ours, gazetteer), _row(theirs, gazetteer)))
    if isinstance(ours, str | Place) or isinstance(theirs, str | Place) or not (ours and theirs):
        raise OptionError(f"cannot compare {ours!r} with {theirs!r}. Give two places, or two paths of names.")
    nodes, paths = [*ours, *theirs], np.full((2, max(len(ours), len(theirs))), -1)
    paths[0, : len(ours)], paths[1, : len(theirs)] = list(map(nodes.index, ours)), list(map(nodes.index, theirs))
    return float(formulas.common_path(*paths))


def cover_matrix(ours: Iterable[T], theirs: Iterable[T], similarity: Callable[[T, T], float]) -> Array:
    """Table 2: a row for each of our expressions and a column for each of theirs."""
    rows, columns = list(ours), list(theirs)
    return np.array([similarity(row, column) for row in rows for column in columns]).reshape(len(rows), len(columns))


def coverage(matrix: Any) -> float:
    """Equations 4 and 7: the mean of the maxima of a cover matrix's rows and columns."""
    return float(formulas.mean_cover(_maxima(np.asarray(matrix, float))))


def temporal_similarity(ours: Mapping[Any, float], theirs: Mapping[Any, float]) -> float:
    """Equation 5, for two mappings from intervals to their rank scores."""
    covers = _maxima(cover_matrix(ours, theirs, interval_overlap))
    return float(formulas.covered_similarity(covers, _weights(ours, theirs, None)))


def spatial_similarity(
    ours: Mapping[Any, float],
    theirs: Mapping[Any, float],
    idf: Mapping[Any, float] | None = None,
    gazetteer: Gazetteer | None = None,
) -> float:
    """Equation 8, for two mappings from locations to their rank scores."""
    covers = _maxima(cover_matrix(ours, theirs, lambda one, other: path_similarity(one, other, gazetteer)))
    return float(formulas.covered_similarity(covers, _weights(ours, theirs, idf)))


def distribution(similarities: Sequence[float]) -> tuple[float, ...]:
    """The similarities of places, names, terms and times as a distribution: a quarter of each, and the remainder."""
    shares = np.empty(formulas.CLASSES + 1)
    formulas.distribute(np.array(for_each_class("similarities", similarities, 1)), shares)
    return tuple(shares.tolist())


def skew_divergence(observed: Sequence[float], model: Sequence[float], alpha: float = formulas.ALPHA) -> float:
    """Equation 10, in nats: the divergence of a model from a mix of `alpha` of the observed and the rest of itself."""
    if not 0 <= alpha < 1:
        raise OptionError(f"alpha is {alpha!r}. It must be 0 or more and below 1, or a zero would diverge without end.")
    for shares in (observed, model):
        if len(shares) != len(model) or not (np.isclose(sum(shares), 1) and min(shares) >= 0):
            raise OptionError(f"{shares!r} is not a distribution. Give {len(model)} shares that sum to 1.")
    return float(formulas.skew(np.array(observed), np.array(model), alpha))


def _weights(ours: Mapping[T, float], theirs: Mapping[T, float], idf: Mapping[T, float] | None) -> Array:
    weights = []
    for term, score in (*ours.items(), *theirs.items()):
        if idf is not None and term not in idf:
            raise OptionError(f"idf has no value for {term!r}. Give one for everything on either side.")
        weights.append(score if idf is None else score * idf[term])
        check_number(f"the weight of {term!r}", weights[-1], 0)
    return np.array(weights, float)


def _maxima(matrix: Array) -> Array:
    """Those of the rows, and then those of the columns."""
    if matrix.ndim != 2:
        raise OptionError(f"the cover matrix has the shape {matrix.shape}. Give a table of rows and columns.")
    columns = np.zeros(matrix.shape[1])
    return np.concatenate([[formulas.take_row(row, columns) for row in matrix], columns])


def _days(interval: Any) -> tuple[int, int]:
    ends = interval if isinstance(interval, tuple | list) else (interval, interval)
    days = [end.toordinal() if isinstance(end, date) else end for end in ends]
    if len(days) != 2 or not all(hasattr(day, "__index__") for day in days) or days[0] > days[1]:
        raise OptionError(f"{interval!r} is not an interval. Give a date, or a first and a last one.")
    return days[0], days[1]


def _row(place: str | Place, gazetteer: Gazetteer) -> int:
    if isinstance(place, Place):
        return gazetteer.row_of(place.id)
    if not (rows := gazetteer.search(place)):
        raise NotFoundError(f'the gazetteer has no place called "{place}". Add it as a place of your own.')
    return rows[0]
