"""Streams of a few broad topics each, as searches or specialist feeds give, picked from a labelled stream."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from firststory.analysis import evidence as e
from firststory.core.story import Story
from firststory.kernels.compiler import Array

CROWD_TOPICS, MOST_CROWDS = 6, 4
LEAST_OF_A_TOPIC, MOST_OF_A_TOPIC = 15, 150


def crowds(
    stories: Sequence[Story], evidence: e.Evidence, chance: np.random.Generator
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
    chosen: list[list[Any]] = [[] for _ in range(MOST_CROWDS)]
    for subject in (large[at] for at in chance.permutation(len(large))):
        beside = Counter(other for found in holders[subject] for other in found)
        for crowd in chosen:
            if len(crowd) < CROWD_TOPICS and all(10 * beside[one] < min(sizes[one], sizes[subject]) for one in crowd):
                crowd.append(subject)
                break
    for crowd in chosen:
        labelled = [
            (position, crowd.index(subject))
            for position, found in enumerate(subjects)
            for subject in found.intersection(crowd)
            if len(found.intersection(crowd)) == 1 and chance.random() * sizes[subject] < MOST_OF_A_TOPIC
        ]
        if len(crowd) > 2:
            positions, labels = np.array(labelled).T
            yield positions, labels


def _subjects(stories: Sequence[Story], evidence: e.Evidence) -> list[set[Any]]:
    """For each story, the words of names that its event's titles have, or that it dwells on itself."""
    titled: dict[Any, set[int]] = {}
    dwelt = []
    for at, story in enumerate(stories):
        entries = evidence.of(at)
        named = entries[
            (entries["kind"] == e.TERM) & (entries["flags"] & e.IN_NAME != 0) & (entries["background"] < 0.02)
        ]
        in_title = named["key"][(named["flags"] & e.IN_TITLE != 0) & (named["count"] > 1)].tolist()
        if story.event is not None:
            titled.setdefault(story.event, set()).update(in_title)
        dwelt.append({*in_title, *named["key"][named["count"] > 3].tolist()})
    known = set().union(*titled.values())
    return [(own & known) | titled.get(story.event, set()) for story, own in zip(stories, dwelt, strict=True)]
