"""Run a linker over a labelled stream, and note for each story which of its candidates it should have chosen."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from firststory.core.story import Story
from firststory.detection.arrays import EVENT
from firststory.detection.detector import Analyzed
from firststory.detection.linker.arrays import CANDIDATES, CLUE, WORDS
from firststory.detection.linker.inspector import Inspector
from firststory.kernels.compiler import Array
from firststory.training.augmentation.variants import BACKGROUND

BACKGROUND_WEIGHT = 0.5
"""Background stories are only ever negative examples, so at full weight the linker would join too little."""
APART, DOUBTFUL_COSINE, DOUBTFUL_VECTOR = 2, 0.25, 0.5
"""Background stories more than this many days apart, and less alike than this, are taken to be of different events."""
UNRELATED_COSINE = 0.06
"""One whose mean cosine with a storyline is below this is taken to be no part of it, so that none snowballs."""


class Examples(NamedTuple):
    inputs: Array  # (stories, candidates, clues)
    offered: Array  # (stories, candidates): whether there is such a candidate
    targets: Array  # (stories, candidates + 1): each one's share of being right; the last is "none of them"
    weights: Array


def join(parts: Sequence[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def yes_or_no(inputs: Array, chances: Array, weights: Array) -> Examples:
    """Examples of one candidate each, given how right it is."""
    targets = np.column_stack([chances, 1.0 - chances]).astype(np.float32)
    return Examples(inputs[:, None].astype(np.float16), np.ones((len(inputs), 1), bool), targets, weights)


def label_of(story: Story, level: int) -> Hashable:
    if story.event == BACKGROUND:
        return BACKGROUND, story.path[0] if level == EVENT else 0  # a storyline may span any days
    return story.event if level == EVENT or not story.path or story.event is None else story.path[0]


def examples_from(detector: Inspector, batches: Sequence[Analyzed], level: int) -> Examples:
    """The candidates are the detector's own events, mistakes included, since those are what it will meet in use."""
    members: defaultdict[int, Counter[Hashable]] = defaultdict(Counter)
    parts = []
    for analyzed in batches:
        decided = detector.decide(analyzed).groups[:, level].tolist()
        groups, _, _, clues = detector.candidates(level)
        offered, targets = groups > 0, np.zeros((len(groups), CANDIDATES + 1), np.float32)
        for at, (story, own, candidates) in enumerate(zip(analyzed.stories, decided, groups.tolist(), strict=True)):
            label = label_of(story, level)
            if label is not None:
                offered[at], targets[at] = _judge(label, [members[group] for group in candidates])
                members[own][label] += 1
        background = np.array([story.event == BACKGROUND for story in analyzed.stories])
        alike = clues[background].view(CLUE)[..., 0]
        if level == EVENT:
            offered[background] &= (alike["best"][..., WORDS] < DOUBTFUL_COSINE) & (
                alike["vector"][..., 0] <= DOUBTFUL_VECTOR
            )
        else:
            offered[background] = (groups[background] > 0) & (alike["mean"][..., WORDS] < UNRELATED_COSINE)
        used = offered.any(axis=1) & targets.any(axis=1)
        weights = np.where(background, BACKGROUND_WEIGHT, 1.0)
        parts.append(Examples(clues[used].astype(np.float16), offered[used], targets[used], weights[used]))
    return join(parts)


def novelty_examples_from(detector: Inspector, batches: Sequence[Analyzed]) -> Examples:
    """Whether each labelled story follows another of its event, wherever the detector put that one."""
    seen: set[Hashable] = set()
    parts = []
    for analyzed in batches:
        detector.decide(analyzed)
        clues, is_old = detector.novelty_clues(), []
        for story in analyzed.stories:
            is_old.append(story.event in seen)
            seen.add(story.event)
        used = np.array([story.event not in (None, BACKGROUND) for story in analyzed.stories]) & clues.any(axis=1)
        parts.append(yes_or_no(clues[used], np.array(is_old)[used], np.ones(used.sum())))
    return join(parts)


def _judge(label: Hashable, candidates: list[Counter[Hashable]]) -> tuple[list[bool], list[float]]:
    """Which candidates the labels say anything about, and each one's share of being right."""
    doubtful = (
        [(BACKGROUND, label[1] + apart) for apart in range(-APART, APART + 1)] if isinstance(label, tuple) else []
    )
    known = [bool(labels) and labels.keys().isdisjoint(doubtful) for labels in candidates]
    same_label = [labels[label] * is_known for labels, is_known in zip(candidates, known, strict=True)]
    purities = [count and count / labels.total() for count, labels in zip(same_label, candidates, strict=True)]
    # Where its event has been split, the larger part is the better choice.
    shares = [count * purity for count, purity in zip(same_label, purities, strict=True)]
    right = max(purities)  # to join a mixed event is right only in part
    return known, [share and share / sum(shares) * right for share in shares] + [1 - right]
