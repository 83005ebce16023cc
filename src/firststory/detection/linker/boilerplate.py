"""Text that a source repeats under unrelated headlines: footers, notices, its own name, a programme's title."""

from typing import Any

import numpy as np

from firststory.core.revisions import UNRELATED_TITLES
from firststory.detection.arrays import Memory
from firststory.detection.linker.arrays import SENTENCE_SLOTS
from firststory.detection.repeats import title_overlap
from firststory.kernels.compiler import Array, int64, prefetch, step
from firststory.kernels.keys import mix

BRIEF_WORDS = 100
"""In a longer text a sentence must recur twice, since follow-ups repeat paragraphs of background."""
EPISODE_DAYS = 0.6
"""A source that uses a whole headline again after this long has a series. Sooner, it may be a report that grew."""


@step
def _place_of(key: np.uint64) -> int:
    return int64(key >> np.uint64(16)) % SENTENCE_SLOTS


@step
def prefetch_sentences(slots: Array, sentences: Array, source: np.uint64) -> None:
    for sentence in sentences:
        prefetch(slots, _place_of(mix(sentence["key"], source)))
        prefetch(slots, _place_of(mix(sentence["whole_key"], source)))


@step
def _may_name_series(part: Any, digest: Any) -> bool:
    """In "The Morning Show: ..." the first part may, but in "Nottingham attacks: ..." it names the event."""
    return bool(part["is_heading"] and (part["terms"] > 1 or digest["is_episode"]))


@step
def is_boilerplate(slots: Array, memory: Memory, sentence: Any, learn: bool, in_series: bool) -> bool:
    """`slots` is a cache with one place for each hash, so a sentence that stops recurring is soon overwritten.

    `in_series` says that the title is only a programme's name and a date, and so relates no text to any other.
    """
    state = memory.state[0]
    story, digest = memory.stories[state["position"] - state["base"]], memory.digests[state["position"] - state["base"]]
    if sentence["in_title"] and sentence["rest_of_title"] and not _may_name_series(sentence, digest):
        return False
    key, whole_key = mix(sentence["key"], story["source"]), mix(sentence["whole_key"], story["source"])
    if slots[_place_of(whole_key)]["key"] == whole_key:  # a known footer may happen to share a word with this title
        key = whole_key
    slot, rest = slots[_place_of(key)], sentence["rest_of_title"]
    if slot["key"] != key:
        if learn and slot["unrelated"] > 0:
            slot["unrelated"] = min(slot["unrelated"], 8) - 1  # known boilerplate outlasts a few collisions
        elif learn:
            slot["key"] = key
            slot["title_bits"], slot["position"], slot["time"] = rest, state["position"], story["time"]
        return False
    if learn and slot["position"] != state["position"]:
        if sentence["in_title"] and not rest:
            is_series = digest["is_episode"] or story["time"] - slot["time"] > EPISODE_DAYS
            slot["unrelated"] += is_series and story["source"] != 0
        else:
            slot["unrelated"] += in_series or title_overlap(slot["title_bits"], rest) <= UNRELATED_TITLES
        slot["title_bits"], slot["position"], slot["time"] = rest, state["position"], story["time"]
    is_brief = sentence["in_title"] or digest["text_words"] < BRIEF_WORDS or digest["title_echo"] == 0
    return bool(slot["unrelated"] >= (1 if is_brief else 2))
