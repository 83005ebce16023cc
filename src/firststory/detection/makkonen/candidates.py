"""Find the events that share a feature with the current story, and sum what they share, class by class."""

import numpy as np

from firststory.detection import index
from firststory.detection.arrays import EVENT, Memory
from firststory.detection.makkonen.arrays import SearchArrays
from firststory.detection.makkonen.features import extent
from firststory.detection.makkonen.formulas import CLASSES
from firststory.kernels.compiler import Array, int64, step, unsigned


@step
def search(memory: Memory, space: SearchArrays, row: int, multiply: bool) -> None:
    """List the candidates, with dot products in place of their similarities, or else the numerators of equation 2."""
    postings, sums, oldest = memory.postings, space.sums, index.oldest_row(memory)
    space.counts[0]["candidates"] = 0
    for run in range(CLASSES):
        start, stop = extent(memory.stories[row], run)
        for at in range(start, stop):
            term, weight = memory.terms[memory.features[at]["term"]], memory.features[at]["weight"]
            factor, own = (weight, np.float32(0)) if multiply else (np.float32(1), weight)
            index.drop_expired(postings, term, oldest)
            done, end = int64(term["begin"]), int64(term["end"])
            while (done := done + _add(postings[done:end], sums, at, factor, own)) < end:
                _add_story(memory, space, int64(postings[done]["row"]))
        for event in space.candidates[: space.counts[0]["candidates"]]:
            event["similarities"][run], sums[event["last"]]["sum"] = sums[event["last"]]["sum"], 0
    for event in space.candidates[: space.counts[0]["candidates"]]:
        sums[event["first"]]["part"] = sums[event["last"]]["part"] = 0
    for middle in space.middles[: space.counts[0]["middles"]]:
        sums[middle]["part"] = 0
    space.counts[0]["middles"] = 0


@step
def _add(postings: Array, sums: Array, feature: int, factor: np.float32, own: np.float32) -> int:
    """Add postings to their events' sums, up to the first story that is not in `sums` yet. Returns their number."""
    for at in range(len(postings)):
        story = sums[unsigned(postings[at]["row"])]
        if story["part"] == 0:
            return at
        event = sums[unsigned(story["last"])]
        # The story's own weight enters once, even where both the first and the last story have the feature.
        event["sum"] += own * np.float32(event["counted"] != feature) + factor * story["part"] * postings[at]["weight"]
        event["counted"] = feature
    return len(postings)


@step
def _add_story(memory: Memory, space: SearchArrays, row: int) -> None:
    """Add a story to `sums`. If it is its event's first or last in the window, also add the event as a candidate."""
    stories, base, counts = memory.stories, memory.state[0]["base"], space.counts[0]
    oldest, group = base + index.oldest_row(memory), memory.groups[stories[row]["group"][EVENT]]
    last = group["newest"] - base
    if row != last and stories[row]["previous"][EVENT] >= oldest:
        _open(space.sums, row, row, 1.0)  # a sum that nothing reads spares the search a branch
        space.middles[counts["middles"]] = row
        counts["middles"] += 1
        return
    first = group["first"] - base if group["first"] >= oldest else row
    while stories[first]["previous"][EVENT] >= oldest:
        first = stories[first]["previous"][EVENT] - base
    for member in (first, last):
        _open(space.sums, member, last, 1.0 if first == last else 0.5)
    event = space.candidates[counts["candidates"]]
    event["first"], event["last"] = first, last
    for run in range(CLASSES):
        event["similarities"][run] = 0
    counts["candidates"] += 1


@step
def _open(sums: Array, row: int, last: int, part: float) -> None:
    story = sums[row]
    story["last"], story["part"], story["counted"], story["sum"] = last, part, -1, 0
