"""The single pass. Methods differ only in how they weigh a story and choose its event.

A method's parameters and arrays are a named tuple, its *context*. Numba compiles the loop once for each class of
context, with the two functions that `register` tied to that class.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from firststory.analysis.evidence import NAME, PLACE, SHORT_FORM, TIME
from firststory.detection import index
from firststory.detection.arrays import COPY, EVENT, FRESH, NONE, REASONS, REVISION, STORYLINE, Batch, Memory, Scratch
from firststory.detection.repeats import find_original
from firststory.kernels.compiler import STEP_OPTIONS, int64, kernel, step

Stage = Callable[[Any, Memory, Scratch, Batch, int], None]


def weigh(context: Any, memory: Memory, scratch: Scratch, batch: Batch, at: int) -> None:
    """Count the terms of the batch's story `at`, and store its features with `weights.keep`."""


def choose(context: Any, memory: Memory, scratch: Scratch, batch: Batch, at: int) -> None:
    """Fill in that story's verdict. Unless it is changed, it says new, with a novelty of 1.

    If it sets `paused`, it is called again after the method's `review`.
    """


def register(stage: Stage, context_class: type) -> Callable[[Stage], Stage]:
    """Make the decorated function the `weigh` or `choose` of the method with this context."""

    def decorate(function: Stage) -> Stage:
        @overload(stage, jit_options=STEP_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
        def _(context: Any, *_others: Any) -> Stage | None:
            return function if context.instance_class is context_class else None

        return function

    return decorate


@kernel
def run(context: Any, memory: Memory, scratch: Scratch, batch: Batch, start: int) -> int:
    """Decide the batch's stories from `start` on, until one pauses or the index is stale. Returns where to go on."""
    state = memory.state[0]
    for at in range(start, len(batch.verdicts)):
        if state["index_is_stale"]:
            return at
        row = state["position"] - state["base"]
        story, verdict = memory.stories[row], batch.verdicts[at]
        if not verdict["paused"]:
            story["first"] = story["stop"] = state["features"]
            verdict["repeat"] = find_original(memory, batch.marks[at], row)
            state["counted"] += 1
            weigh(context, memory, scratch, batch, at)
        repeated = memory.stories[story["original"] - state["base"]]["group"][EVENT] if verdict["repeat"] else NONE
        if verdict["repeat"] == REVISION:
            verdict["event"], verdict["new"], verdict["novelty"] = repeated, False, 0.0
        else:
            choose(context, memory, scratch, batch, at)
            if verdict["paused"]:
                return at
            if verdict["nearest"] != NONE and not verdict["new"]:
                _explain(memory, scratch, row, verdict)
        if verdict["given"] != NONE:
            verdict["event"] = verdict["given"]
        if verdict["repeat"] != FRESH and verdict["event"] != repeated:
            verdict["repeat"], story["original"] = FRESH, NONE
        story["member"] = verdict["repeat"] == FRESH or (verdict["repeat"] == COPY and context.copies_count)
        _settle(memory, row, verdict)
        if story["member"]:
            index.insert(memory, row)
        for feature in memory.features[story["first"] : story["stop"]]:
            scratch.slots[feature["term"]] = 0
        state["features"] = story["stop"]
        state["position"] += 1
    return len(batch.verdicts)


@step
def _settle(memory: Memory, row: int, verdict: Any) -> None:
    """Put the story in its event and storyline, opening them if need be. A storyline has its first event's id."""
    state, story, groups = memory.state[0], memory.stories[row], memory.groups
    if verdict["event"] == NONE:
        for level in (STORYLINE, EVENT):
            if level == EVENT or verdict["storyline"] == NONE:
                verdict["event"] = state["groups"]
                opened = groups[state["groups"]]
                opened["id"], opened["size"], opened["newest"] = state["next_event"], 0, NONE
                opened["storyline"] = verdict["storyline"]
                if level == STORYLINE:
                    verdict["storyline"] = state["groups"]
                state["groups"] += 1
        state["next_event"] += 1
    verdict["storyline"] = groups[verdict["event"]]["storyline"]
    story["group"][EVENT], story["group"][STORYLINE] = verdict["event"], verdict["storyline"]
    for level in range(2 * story["member"]):
        group = groups[story["group"][level]]
        if group["size"] == 0:
            group["first"], group["since"] = state["position"], story["time"]
        story["previous"][level], group["newest"] = group["newest"], state["position"]
        group["size"] += 1


@step
def _explain(memory: Memory, scratch: Scratch, row: int, verdict: Any) -> None:
    """List the entries that the story shares with its nearest one, strongest first."""
    ours, theirs = memory.stories[row], memory.stories[verdict["nearest"] - memory.state[0]["base"]]
    reasons, strengths, listed = verdict["reasons"], scratch.strengths, int64(0)
    for feature in memory.features[theirs["first"] : theirs["stop"]]:
        slot = scratch.slots[feature["term"]] - 1
        if slot < 0 or feature["kind"] > TIME or feature["flags"] & SHORT_FORM:
            continue
        own = memory.features[ours["first"] + slot]
        strength = np.float32(feature["weight"] * own["weight"] * (1 if feature["kind"] in (NAME, PLACE) else 0.5))
        place = listed
        while place > 0 and strengths[place - 1] < strength:
            if place < REASONS:
                reasons[place], strengths[place] = reasons[place - 1], strengths[place - 1]
            place -= 1
        if place < REASONS:
            reasons[place], strengths[place] = scratch.origins[slot], strength
            listed = min(listed + 1, REASONS)
