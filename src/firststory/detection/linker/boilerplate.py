"""Sentences that a source repeats under unrelated headlines: cookie notices, bylines, its own name."""

from typing import Any

import numpy as np

from firststory.core.revisions import UNRELATED_TITLES
from firststory.detection.arrays import Memory
from firststory.detection.linker.arrays import SENTENCE_SLOTS
from firststory.detection.repeats import title_overlap
from firststory.kernels.compiler import Array, int64, prefetch, step
from firststory.kernels.keys import mix


@step
def _place_of(key: np.uint64) -> int:
    return int64(key >> np.uint64(16)) % SENTENCE_SLOTS


@step
def prefetch_sentences(slots: Array, sentences: Array, source: np.uint64) -> None:
    for sentence in sentences:
        prefetch(slots, _place_of(mix(sentence["key"], source)))


@step
def is_boilerplate(slots: Array, memory: Memory, sentence: Any, learn: bool) -> bool:
    """`slots` is a cache with one place for each hash, so a sentence that stops recurring is soon overwritten."""
    state = memory.state[0]
    story, digest = memory.stories[state["position"] - state["base"]], memory.digests[state["position"] - state["base"]]
    key = mix(sentence["key"], story["source"])
    slot = slots[_place_of(key)]
    # A text that never touches on its title is suspect at the first repeat; any other at the second.
    least_repeats = 1 if digest["title_echo"] == 0 and not sentence["in_title"] else 2
    if slot["key"] != key:
        if learn and slot["unrelated"] > 0:
            slot["unrelated"] = min(slot["unrelated"], 8) - 1  # known boilerplate outlasts a few collisions
        elif learn:
            slot["key"], slot["title_bits"], slot["position"] = key, digest["title_bits"], state["position"]
        return False
    if learn and slot["position"] != state["position"]:
        related = title_overlap(slot["title_bits"], digest["title_bits"]) > UNRELATED_TITLES * (
            1 + sentence["in_title"]
        )
        slot["unrelated"] += not related
        slot["title_bits"], slot["position"] = digest["title_bits"], state["position"]
    return bool(slot["unrelated"] >= least_repeats)
