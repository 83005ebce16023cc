"""Incremental IDF, SMART's weighting schemes, and how a story's entries become stored features."""

import math
import re
from typing import Any

from firststory.core.errors import OptionError
from firststory.detection.arrays import INDEXED, Memory, Scratch
from firststory.kernels.compiler import Array, step

NATURAL, LOGARITHMIC, AUGMENTED, BINARY = range(4)


def parse_weighting(scheme: str) -> tuple[int, bool]:
    """How a scheme scales term frequency, and whether it multiplies by IDF."""
    if not isinstance(scheme, str) or not re.fullmatch("[nlab][nt]c", scheme):
        raise OptionError(
            f'weighting is {scheme!r}. Give three of SMART\'s letters, as in "ltc": term frequency n (natural), '
            "l (logarithmic), a (augmented) or b (binary); then t (with IDF) or n (without); then c (cosine)."
        )
    return "nlab".index(scheme[0]), scheme[1] == "t"


@step
def frequency_weight(scaling: int, count: int, highest: int) -> float:
    if scaling == LOGARITHMIC:
        return 1.0 if count == 1 else 1.0 + math.log2(count)
    if scaling == AUGMENTED:
        return 0.5 + 0.5 * count / highest
    return float(count) if scaling == NATURAL else 1.0


BACKGROUND_STORIES = 10_000
"""How many stories the shipped word frequencies count for."""
UNLISTED_STORIES = 100
"""Stands in for them in a language that has none, so that the first stories' words do not all weigh nothing."""
COUNT_LIFETIME = 50_000
"""A term's count is dropped once the window, and this many stories, have passed without it."""


@step
def count_term(memory: Memory, term: int, increment: int, lifetime: int) -> None:
    row, position = memory.terms[term], memory.state[0]["position"]
    row["count"] = increment + (row["count"] if position < row["expires"] else 0)
    row["expires"] = max(row["expires"], position + lifetime)


@step
def background_size(digest: Any) -> float:
    return float(BACKGROUND_STORIES if digest["has_background"] else UNLISTED_STORIES)


@step
def idf(memory: Memory, term: int, share: float, background: float) -> float:
    """log2(N / n), over the stream so far and a `background` of stories of which this `share` hold the term."""
    holding = max(memory.terms[term]["count"] + share * background, 1.0)
    return math.log2(max((memory.state[0]["counted"] + background) / holding, 1.0))


@step
def keep(memory: Memory, scratch: Scratch, entries: Array, terms: Array, at: int, weight: float, indexed: bool) -> Any:
    """Store one of the current story's entries as its next feature, and return that."""
    state = memory.state[0]
    story, entry = memory.stories[state["position"] - state["base"]], entries[at]
    feature, row = memory.features[story["stop"]], memory.terms[terms[at]]
    feature["term"], feature["weight"], feature["kind"] = terms[at], weight, entry["kind"]
    row["low"], row["high"] = entry["low"], entry["high"]
    feature["flags"] = entry["flags"] | INDEXED * (indexed and weight > 0)
    row["expires"] = max(row["expires"], state["position"] + state["window"] + 1)
    scratch.origins[story["stop"] - story["first"]] = at
    story["stop"] += 1
    scratch.slots[terms[at]] = story["stop"] - story["first"]
    return feature


@step
def keep_strongest(strengths: Array, most: int) -> None:
    """Zero all but the `most` greatest strengths. Of equals, the earliest stay."""
    low = high = 0.0
    positive = 0
    for strength in strengths:
        high, positive = max(high, strength), positive + (strength > 0)
    if positive <= most:
        return
    above = 0  # how many exceed `high`: bisection needs no spare array, as a selection would
    for _ in range(40):
        middle, count = (low + high) / 2, 0
        for at in range(len(strengths)):
            count += strengths[at] > middle
        if count > most:
            low = middle
        else:
            high, above = middle, count
            if count == most:
                break
    for at in range(len(strengths)):
        if strengths[at] <= high:
            if strengths[at] > low and above < most:
                above += 1
            else:
                strengths[at] = 0
