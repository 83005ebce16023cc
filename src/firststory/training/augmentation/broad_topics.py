"""Streams of a few broad topics each, as searches or specialist feeds give, picked from a labelled stream."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from firststory.analysis import evidence as e
from firststory.core.story import Story
from firststory.kernels.compiler import Array

TOPICS_A_STREAM, MOST_STREAMS = 6, 4
LEAST_OF_A_TOPIC, MOST_OF_A_TOPIC = 15, 150


def broad_streams(
    stories: Sequence[Story], evidence: e.Evidence, rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """The positions of each such stream's stories, and their labels."""
    subjects = [{story.path[0]} if story.path else set() for story in stories]
    if not any(subjects):
        subjects = _subjects(stories, evidence)
    holders = defaultdict(list)
    for found in subjects:
        for subject in found:
            holders[subject].append(found)
    sizes = {subject: len(found) for subject, found in holders.items()}
    large = sorted((subject for subject, size in sizes.items() if size >= LEAST_OF_A_TOPIC), key=str)
    chosen: list[list[Any]] = [[] for _ in range(MOST_STREAMS)]
    for subject in (large[at] for at in rng.permutation(len(large))):
        beside = Counter(other for found in holders[subject] for other in found)
        for broad in chosen:
            if len(broad) < TOPICS_A_STREAM and all(
                10 * beside[one] < min(sizes[one], sizes[subject]) for one in broad
            ):
                broad.append(subject)
                break
    for broad in chosen:
        labelled = [
            (position, broad.index(subject))
            for position, found in enumerate(subjects)
            for subject in found.intersection(broad)
            if len(found.intersection(broad)) == 1 and rng.random() * sizes[subject] < MOST_OF_A_TOPIC
        ]
        if len(broad) > 2:
            positions, labels = np.array(labelled).T
            yield positions, labels


def _subjects(stories: Sequence[Story], evidence: e.Evidence) -> list[set[Any]]:
    """For each story, the words of names that its event's titles have, or that it repeats often itself."""
    titled: dict[Any, set[int]] = {}
    frequent = []
    for at, story in enumerate(stories):
        entries = evidence.of(at)
        named = entries[
            (entries["kind"] == e.TERM) & (entries["flags"] & e.IN_NAME != 0) & (entries["background"] < 0.02)
        ]
        in_title = named["key"][(named["flags"] & e.IN_TITLE != 0) & (named["count"] > 1)].tolist()
        if story.event is not None:
            titled.setdefault(story.event, set()).update(in_title)
        frequent.append({*in_title, *named["key"][named["count"] > 3].tolist()})
    known = set().union(*titled.values())
    return [(own & known) | titled.get(story.event, set()) for story, own in zip(stories, frequent, strict=True)]
