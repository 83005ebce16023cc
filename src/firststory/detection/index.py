"""The windowed inverted index. It is derived from the stored features, and can be rebuilt from them at any time."""

from typing import Any

from firststory.detection.arrays import INDEXED, Memory, Scratch
from firststory.kernels.compiler import Array, kernel, prefetch, step, unsigned

_LEAST_ROOM = 2
_POSTINGS_A_CACHE_LINE, _MOST_PREFETCHED = 8, 160


@step
def oldest_row(memory: Memory) -> int:
    """The row of the oldest story in the window."""
    state = memory.state[0]
    return int(max(state["position"] - state["window"] - state["base"], 0))


@step
def drop_expired(postings: Array, term: Any, oldest: int) -> None:
    """Move the start of a term's postings past the stories that have left the window."""
    while term["begin"] < term["end"] and postings[term["begin"]]["row"] < oldest:
        term["begin"] += 1


@step
def search(memory: Memory, query: Array, depth: int, scratch: Scratch) -> int:
    """Put the dot product of `query` with each story that shares a feature in `scratch`. Returns how many there are.

    Only the newest `depth` postings of a term are read, so the result is exact when that is the window or more.
    The caller zeroes the scores.
    """
    scores, touched, postings = scratch.scores, scratch.touched, memory.postings
    oldest, found = oldest_row(memory), 0
    for feature in query:
        if feature["flags"] & INDEXED:
            term = memory.terms[feature["term"]]
            prefetch(postings, term["begin"])
            start = max(term["begin"], term["end"] - depth)
            for at in range(start, min(term["end"], start + _MOST_PREFETCHED), _POSTINGS_A_CACHE_LINE):
                prefetch(postings, at)
    for feature in query:
        if feature["flags"] & INDEXED:
            term, weight = memory.terms[feature["term"]], feature["weight"]
            drop_expired(postings, term, oldest)
            for posting in postings[max(term["begin"], term["end"] - depth) : term["end"]]:
                row = unsigned(posting["row"])
                touched[unsigned(found)] = row
                found += scores[row] == 0
                scores[row] += weight * posting["weight"]
    return found


@step
def insert(memory: Memory, row: int) -> None:
    """Add a story's postings. When they do not fit, the index is marked for rebuilding."""
    state, postings, story = memory.state[0], memory.postings, memory.stories[row]
    for feature in memory.features[story["first"] : story["stop"]]:
        if feature["flags"] & INDEXED:
            term = memory.terms[feature["term"]]
            if term["end"] == term["limit"]:
                length, moved = term["end"] - term["begin"], state["postings"]
                if moved + 2 * length + _LEAST_ROOM > len(postings):
                    state["index_is_stale"] = True
                    return
                for at in range(length):
                    postings[moved + at] = postings[term["begin"] + at]
                _place(term, state, 2 * length + _LEAST_ROOM)
                term["end"] += length
            posting = postings[term["end"]]
            posting["row"], posting["weight"] = row, feature["weight"]
            term["end"] += 1


@step
def _place(term: Any, state: Any, room: int) -> None:
    term["begin"] = term["end"] = state["postings"]
    state["postings"] += room
    term["limit"] = state["postings"]


@kernel
def rebuild(memory: Memory) -> None:
    """Lay all postings out afresh. There must be room for one and a half times the indexed features."""
    state, oldest = memory.state[0], oldest_row(memory)
    stop = state["position"] - state["base"]
    state["postings"], state["index_is_stale"] = 0, False
    for term in memory.terms:
        term["limit"] = 0
    for story in memory.stories[oldest:stop]:
        for feature in memory.features[story["first"] : story["stop"]]:
            memory.terms[feature["term"]]["limit"] += story["member"] and feature["flags"] & INDEXED != 0
    for term in memory.terms:
        _place(term, state, term["limit"] + term["limit"] // 2)
    for row in range(oldest, stop):
        if memory.stories[row]["member"]:
            insert(memory, row)
