"""Revisions and copies: stories that repeat one still in the window."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firststory.analysis.evidence import SKETCH_SIZE
from firststory.detection.layout import COPY, FRESH, NONE, REVISION, Memory
from firststory.kernels import Array, step
from firststory.keys import ODD, keys_of
from firststory.story import Story
from firststory.urls import canonical_url

IDENTITY, LINK, WORDING, TEXT, FIRST_BAND = range(5)
"""A story's marks: keys that lead to the last story that bore them. A band is two min-hashes of the text."""
MARKS = FIRST_BAND + 2

SUBSTANTIAL_WORDS = 25
BRIEF_DAYS = 2.0
"""Fewer words than that may recur by chance ("Man shot in Chicago"), so they repeat a story only for this long."""
COPIED_SHARE = 0.75
UNRELATED_TITLES = 0.2


def marks_of(stories: Sequence[Story], digests: Array) -> Array:
    """Each story's marks, in a row. Zero where it has none."""
    names = []
    for story in stories:
        names.append("" if story.id is None else f"{story.source}\0{story.id!r}")
        names.append(story.url and f"\0{canonical_url(story.url)}")
    marks = np.empty((len(stories), MARKS), np.uint64)
    marks[:, :WORDING] = (keys_of(names) * np.array(list(map(bool, names)))).reshape(-1, 2)
    marks[:, WORDING] = (digests["title_key"] * ODD + digests["text_key"]) * (digests["title_words"] > 0)
    marks[:, TEXT] = ~digests["text_key"] * (digests["text_words"] > 0)
    bands = np.ascontiguousarray(digests["sketch"][:, : 2 * (MARKS - FIRST_BAND)]).view(np.uint64)
    marks[:, FIRST_BAND:] = bands * ODD * (digests["text_words"] >= SUBSTANTIAL_WORDS)[:, None]
    return marks


@step
def find_original(memory: Memory, marks: Array, row: int) -> int:
    """Note in the story's record which earlier one it repeats, and return how."""
    state, story = memory.state[0], memory.stories[row]
    repeat = FRESH
    for mark in range(MARKS):
        if marks[mark] == NONE:
            continue
        last = memory.terms[marks[mark]]
        if repeat == FRESH and state["position"] < last["expires"]:
            earlier = last["count"] - 1 - state["base"]
            if memory.stories[earlier]["group"][0] != NONE:
                repeat = _relation(memory, row, earlier, mark)
                story["original"] = NONE if repeat == FRESH else earlier + state["base"]
        last["count"], last["expires"] = state["position"] + 1, state["position"] + state["window"] + 1
    return repeat


@step
def _relation(memory: Memory, row: int, earlier: int, mark: int) -> int:
    ours, theirs = memory.digests[row], memory.digests[earlier]
    story, other = memory.stories[row], memory.stories[earlier]
    same_title = ours["title_key"] == theirs["title_key"]
    same_text = ours["text_key"] == theirs["text_key"]
    titles = title_overlap(ours["title_bits"], theirs["title_bits"])
    texts = _text_overlap(ours, theirs)
    recent = story["time"] - other["time"] <= BRIEF_DAYS
    if mark <= LINK:
        # Files that each count from 1 share ids, and some feeds give every item one link: the words must agree too.
        if (
            titles >= 0.5
            or (texts >= 0.5 and (titles > UNRELATED_TITLES or ours["title_echo"] >= 0.5))
            or (same_title and same_text)
        ):
            return REVISION if recent or mark == IDENTITY or same_text else FRESH
        return FRESH
    if ours["text_words"] < SUBSTANTIAL_WORDS and not recent:
        return FRESH
    same_source = story["source"] != 0 and story["source"] == other["source"]
    if same_text and (same_title or (ours["text_words"] > 0 and titles >= 0.5 and ours["title_echo"] > 0)):
        return REVISION if same_source else COPY
    # A text that has nothing to do with its title is a cookie notice or a paywall, not a story to be copied.
    about_it = min(ours["title_echo"], theirs["title_echo"]) >= 0.5
    # Nor does a source copy itself under an unrelated title: what such texts share is its footer.
    footer = story["source"] == other["source"] and ours["title_words"] > 0 and titles <= UNRELATED_TITLES
    return COPY if texts >= COPIED_SHARE and about_it and not footer else FRESH


@step
def title_overlap(ours: np.uint64, theirs: np.uint64) -> float:
    """The Jaccard overlap of two titles' terms, estimated from their bits."""
    shared = either = 0
    for bit in range(64):
        shared += int((ours & theirs) >> np.uint64(bit) & np.uint64(1) != 0)
        either += int((ours | theirs) >> np.uint64(bit) & np.uint64(1) != 0)
    return shared / max(either, 1)


@step
def _text_overlap(ours: Any, theirs: Any) -> float:
    shared = either = 0
    for part in range(SKETCH_SIZE):
        shared += ours["sketch"][part] != 0 and ours["sketch"][part] == theirs["sketch"][part]
        either += ours["sketch"][part] != 0 or theirs["sketch"][part] != 0
    return shared / max(either, 1)
