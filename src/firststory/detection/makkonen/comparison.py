"""Compare the current story with each candidate event, one class at a time."""

import math
from typing import Any

from firststory.detection.arrays import Memory
from firststory.detection.makkonen import formulas
from firststory.detection.makkonen.arrays import MOST_EXPRESSIONS, PARTNER, PRODUCTS, TOTALS, Covers, SearchArrays
from firststory.detection.makkonen.features import extent
from firststory.detection.makkonen.formulas import CLASSES, PLACES
from firststory.kernels.compiler import Array, int64, step


@step
def by_rank(memory: Memory, space: SearchArrays, row: int) -> None:
    """The ranking-weighted similarity of each class. For places and times it is a first estimate."""
    ours = memory.stories[row]["facts"]
    for event in space.candidates[: space.counts[0]["candidates"]]:
        first, last = memory.stories[event["first"]]["facts"], memory.stories[event["last"]]["facts"]
        for run in range(CLASSES):
            whole = ours[TOTALS + run] + (first[TOTALS + run] + last[TOTALS + run]) / 2
            event["similarities"][run] = formulas.share_of(event["similarities"][run], whole)


@step
def by_cover(memory: Memory, space: SearchArrays, covers: Covers, row: int, run: int) -> None:
    """The spatial or the temporal similarity."""
    features, stamp = memory.features, memory.state[0]["position"] + 1
    start, stop = extent(memory.stories[row], run)
    ours, columns, cached = features[start:stop], stop - start, MOST_EXPRESSIONS
    for event in space.candidates[: space.counts[0]["candidates"]]:
        for column in range(columns):
            covers.best[column], covers.weights[column] = 0, ours[column]["weight"]
        listed, members = columns, 1 + (event["first"] != event["last"])
        for member in range(members if columns else 0):
            start, stop = extent(memory.stories[event["first"] if member else event["last"]], run)
            for at in range(start, stop):
                theirs = features[at]
                known = space.term_cache[theirs["term"]]
                if member and columns <= known["slot"] < listed and covers.terms[known["slot"]] == theirs["term"]:
                    covers.weights[known["slot"]] += theirs["weight"] / members
                    continue
                if known["stamp"] != stamp:
                    known["row"] = 0  # once the cache is full, its start serves for one row at a time
                    if cached + columns <= len(covers.rows):
                        known["stamp"], known["row"], cached = stamp, cached, cached + columns
                    _fill_row(covers, memory.terms, ours, memory.terms[theirs["term"]], known["row"], run)
                covers.best[listed] = formulas.take_row(covers.rows[known["row"] : known["row"] + columns], covers.best)
                covers.terms[listed], covers.weights[listed] = theirs["term"], theirs["weight"] / members
                known["slot"], listed = listed, listed + 1
        event["similarities"][run] = formulas.covered_similarity(covers.best[:listed], covers.weights)


@step
def _fill_row(covers: Covers, terms: Array, ours: Array, other: Any, start: int, run: int) -> None:
    low, high = int64(other["low"]), int64(other["high"])
    for column in range(len(ours)):
        own = terms[ours[column]["term"]]
        if run == PLACES:
            covers.rows[start + column] = formulas.best_path(covers.paths, covers.bounds, int64(own["low"]), low)
        else:
            covers.rows[start + column] = formulas.overlap(int64(own["low"]), int64(own["high"]), low, high)


@step
def by_cosine(memory: Memory, space: SearchArrays, row: int, as_one_vector: bool) -> None:
    """The cosine of each class or, if they make one vector, each class's part of that vector's cosine."""
    ours, all_ours = memory.stories[row]["facts"], 0.0
    for run in range(CLASSES):
        all_ours += ours[TOTALS + run]
    for event in space.candidates[: space.counts[0]["candidates"]]:
        first, last = memory.stories[event["first"]], memory.stories[event["last"]]
        if last["facts"][PARTNER] != event["last"] - event["first"] + 1:
            _multiply(memory.features, space.term_cache, first, last)
            last["facts"][PARTNER] = event["last"] - event["first"] + 1
        together = 0.0
        for run in range(CLASSES):
            together += _squared_length(first, last, run)
        for run in range(CLASSES):
            squares = all_ours * together if as_one_vector else ours[TOTALS + run] * _squared_length(first, last, run)
            event["similarities"][run] = formulas.share_of(event["similarities"][run], math.sqrt(squares))


@step
def _squared_length(first: Any, last: Any, run: int) -> float:
    """Of one class of the average of two stories."""
    return float(first["facts"][TOTALS + run] + last["facts"][TOTALS + run] + 2 * last["facts"][PRODUCTS + run]) / 4


@step
def _multiply(features: Array, term_cache: Array, first: Any, last: Any) -> None:
    """Store the dot products of an event's two stories, which the length of their average depends on."""
    for feature in features[first["first"] : first["stop"]]:
        term_cache[feature["term"]]["weight"] = feature["weight"]
    for run in range(CLASSES):
        start, stop = extent(last, run)
        product = 0.0
        for feature in features[start:stop]:
            product += feature["weight"] * term_cache[feature["term"]]["weight"]
        last["facts"][PRODUCTS + run] = product
    for feature in features[first["first"] : first["stop"]]:
        term_cache[feature["term"]]["weight"] = 0
