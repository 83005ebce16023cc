"""Find the events that share a feature with the current story, and sum what they share, class by class."""

import numpy as np

from firststory.detection import index
from firststory.detection.arrays import EVENT, Memory
from firststory.detection.makkonen.arrays import Space
from firststory.detection.makkonen.features import extent
from firststory.detection.makkonen.formulas import CLASSES
from firststory.kernels.compiler import Array, int64, step, unsigned


@step
def search(memory: Memory, space: Space, row: int, multiply: bool) -> None:
    """List the candidates, with dot products in place of their similarities, or else the numerators of equation 2."""
    postings, tallies, oldest = memory.postings, space.tallies, index.oldest_row(memory)
    space.counts[0]["candidates"] = 0
    for run in range(CLASSES):
        start, stop = extent(memory.stories[row], run)
        for at in range(start, stop):
            term, weight = memory.terms[memory.features[at]["term"]], memory.features[at]["weight"]
            factor, own = (weight, np.float32(0)) if multiply else (np.float32(1), weight)
            index.drop_expired(postings, term, oldest)
            done, end = int64(term["begin"]), int64(term["end"])
            while (done := done + _add(postings[done:end], tallies, at, factor, own)) < end:
                _meet(memory, space, int64(postings[done]["row"]))
        for event in space.candidates[: space.counts[0]["candidates"]]:
            event["similarities"][run], tallies[event["last"]]["sum"] = tallies[event["last"]]["sum"], 0
    for event in space.candidates[: space.counts[0]["candidates"]]:
        tallies[event["first"]]["part"] = tallies[event["last"]]["part"] = 0
    for middle in space.middles[: space.counts[0]["middles"]]:
        tallies[middle]["part"] = 0
    space.counts[0]["middles"] = 0


@step
def _add(postings: Array, tallies: Array, feature: int, factor: np.float32, own: np.float32) -> int:
    """Add postings to their events' sums, up to the first story that has no tally yet. Returns how many were added."""
    for at in range(len(postings)):
        tally = tallies[unsigned(postings[at]["row"])]
        if tally["part"] == 0:
            return at
        event = tallies[unsigned(tally["last"])]
        # The story's own weight enters once, even where both the first and the last story have the feature.
        event["sum"] += own * np.float32(event["counted"] != feature) + factor * tally["part"] * postings[at]["weight"]
        event["counted"] = feature
    return len(postings)


@step
def _meet(memory: Memory, space: Space, row: int) -> None:
    """Open a story's tally and, if it is the first or the last of its event in the window, a candidate."""
    stories, base, counts = memory.stories, memory.state[0]["base"], space.counts[0]
    oldest, group = base + index.oldest_row(memory), memory.groups[stories[row]["group"][EVENT]]
    last = group["newest"] - base
    if row != last and stories[row]["previous"][EVENT] >= oldest:
        _open(space.tallies, row, row, 1.0)  # a sum that nothing reads spares the search a branch
        space.middles[counts["middles"]] = row
        counts["middles"] += 1
        return
    first = group["first"] - base if group["first"] >= oldest else row
    while stories[first]["previous"][EVENT] >= oldest:
        first = stories[first]["previous"][EVENT] - base
    for member in (first, last):
        _open(space.tallies, member, last, 1.0 if first == last else 0.5)
    event = space.candidates[counts["candidates"]]
    event["first"], event["last"] = first, last
    for run in range(CLASSES):
        event["similarities"][run] = 0
    counts["candidates"] += 1


@step
def _open(tallies: Array, row: int, last: int, part: float) -> None:
    tally = tallies[row]
    tally["last"], tally["part"], tally["counted"], tally["sum"] = last, part, -1, 0
