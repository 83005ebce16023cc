"""Revisions and copies: stories that repeat one still in the window."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firststory.analysis.evidence import SKETCH_SIZE
from firststory.core.links import canonical_url
from firststory.core.revisions import (
    RECENT_DAYS,
    SUBSTANTIAL_WORDS,
    UNRELATED_TITLES,
    Likeness,
    is_identical,
    is_revision,
)
from firststory.core.story import Story
from firststory.detection.arrays import COPY, EVENT, FRESH, NONE, REVISION, Memory
from firststory.kernels.compiler import Array, kernel, step
from firststory.kernels.keys import ODD, keys_of

IDENTITY, LINK, WORDING, TEXT, FIRST_BAND = range(5)
"""A story's marks are look-up keys: each finds the last story that had it. A band is two min-hashes of the text."""
MARKS = FIRST_BAND + 2

COPIED_SHARE = 0.75
COPIED_HEADLINE_WORDS = 8
"""Two newsrooms may well both write a shorter one, such as "US seizes Venezuela-linked oil tanker"."""
COMPARED_HEADLINES = 1000

step(is_identical)
step(is_revision)


def marks_of(stories: Sequence[Story], digests: Array) -> Array:
    """Each story's marks, in a row. Zero where it has none."""
    names = []
    for story in stories:
        # A feed's item that has no id goes by its link, which may be that of other items too.
        names.append("" if story.id in (None, story.url) else f"{story.source}\0{story.id!r}")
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
    """Record which earlier story this one repeats, and return REVISION or COPY, or FRESH for neither."""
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


@kernel
def find_copied_headlines(memory: Memory, verdicts: Array, originals: Array) -> None:
    """Among the latest stories, mark those that have a long headline of another source in their event.

    Their texts are their own, so the method has read them like any other, and its memory stays as it is.
    """
    state = memory.state[0]
    for at in range(len(verdicts)):
        position = state["position"] - len(verdicts) + at
        story, digest = memory.stories[position - state["base"]], memory.digests[position - state["base"]]
        if verdicts[at]["repeat"] != FRESH or digest["title_words"] < COPIED_HEADLINE_WORDS:
            continue
        earlier, original = story["previous"][EVENT], NONE
        for _ in range(COMPARED_HEADLINES):
            row = earlier - state["base"]
            if row < 0 or position - earlier > state["window"]:
                break
            if story["time"] - memory.stories[row]["time"] > RECENT_DAYS:
                break
            if memory.digests[row]["title_key"] == digest["title_key"]:
                original = earlier
            earlier = memory.stories[row]["previous"][EVENT]
        if original != NONE and memory.stories[original - state["base"]]["source"] != story["source"]:
            verdicts[at]["repeat"], originals[at] = COPY, original


@step
def _relation(memory: Memory, row: int, earlier: int, mark: int) -> int:
    ours, theirs = memory.digests[row], memory.digests[earlier]
    story, other = memory.stories[row], memory.stories[earlier]
    like = _likeness(ours, theirs)
    recent = story["time"] - other["time"] <= RECENT_DAYS
    if mark <= LINK:
        return REVISION if is_revision(like, mark == IDENTITY, recent) else FRESH
    is_brief = ours["text_words"] < SUBSTANTIAL_WORDS
    if is_brief and not recent:
        return FRESH
    if story["source"] != 0 and story["source"] == other["source"]:
        # A source does not copy itself: what its different stories share is a form or a footer.
        return REVISION if is_identical(like) else FRESH
    unsourced, like_titles = story["source"] == other["source"], like.titles >= 0.5
    here, there = ours["unechoed_places"], theirs["unechoed_places"]
    is_elsewhere = here != 0 and there != 0 and here != there
    # A reprint may get a new title, so different titles alone do not make a long text a form letter.
    if like.titles_conflict and (is_brief or (like_titles and (unsourced or is_elsewhere))):
        return FRESH
    if like.same_text and (like.same_title or (ours["text_words"] > 0 and like_titles and like.echo > 0)):
        return COPY
    # A text that has nothing to do with its title is a cookie notice or a paywall, not a story to be copied.
    about_it = min(ours["title_echo"], theirs["title_echo"]) >= 0.5
    footer = unsourced and ours["title_words"] > 0 and like.titles <= UNRELATED_TITLES
    return COPY if like.texts >= COPIED_SHARE and about_it and not footer else FRESH


@step
def _likeness(ours: Any, theirs: Any) -> Likeness:
    return Likeness(
        ours["title_key"] == theirs["title_key"],
        ours["text_key"] == theirs["text_key"],
        title_overlap(ours["title_bits"], theirs["title_bits"]),
        _text_overlap(ours, theirs),
        ours["title_echo"],
        _has_another(ours["unechoed"], theirs["unechoed"]) and _has_another(theirs["unechoed"], ours["unechoed"]),
    )


@step
def _has_another(ours: Array, theirs: Array) -> bool:
    for term in ours:
        shared = term == 0
        for other in theirs:
            shared |= term == other
        if not shared:
            return True
    return False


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
