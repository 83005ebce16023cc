"""Training streams made from labelled ones, so that one model meets many kinds of feed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from firststory.analysis import evidence as e
from firststory.detection.tracking import layout as k
from firststory.detection.tracking.profiles import Draft
from firststory.kernels import Array
from firststory.keys import ODD
from firststory.story import Story

CROWD_TOPICS, MOST_CROWDS = 6, 4
LEAST_OF_A_TOPIC, MOST_OF_A_TOPIC = 15, 150
_SURVIVAL = {k.NAMES: 0.4, k.PLACES: 0.75, k.COUNTRIES: 0.85, k.REGIONS: 0.8}
_SURVIVAL_OF_NAMED_SOUNDS = 0.8


def headlines(stories: Sequence[Story], share: float, chance: np.random.Generator) -> list[Story]:
    """The stream with a share of its stories cut to their titles."""
    return [replace(story, text="") if story.title and chance.random() < share else story for story in stories]


def crowds(
    stories: Sequence[Story], evidence: e.Evidence, chance: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """Streams of a few broad topics each, as searches or specialist feeds give: positions, and their labels."""
    subjects = [{story.path[0]} if story.path else set() for story in stories]
    if not any(subjects):
        subjects = _subjects(stories, evidence)
    sizes = Counter(subject for found in subjects for subject in found)
    large = sorted((subject for subject, size in sizes.items() if size >= LEAST_OF_A_TOPIC), key=str)
    chosen: list[list[Any]] = [[] for _ in range(MOST_CROWDS)]
    for at in chance.permutation(len(large)):
        beside = Counter(other for found in subjects if large[at] in found for other in found)
        for crowd in chosen:
            if len(crowd) < CROWD_TOPICS and all(10 * beside[one] < min(sizes[one], sizes[large[at]]) for one in crowd):
                crowd.append(large[at])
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


def translate(drafted: Draft, evidence: e.Evidence, languages: int, chance: np.random.Generator) -> None:
    """Deal the stories out to made-up languages, which share most places and names, and some sounds of other words."""
    outlines, traits, bounds, origins, _ = drafted.profiles
    outlines["language"] = chance.choice(chance.integers(1, 2**63, languages, dtype=np.uint64), len(outlines))
    codes, kinship = outlines["language"].repeat(np.diff(bounds)), chance.uniform(0.2, 0.5)
    survival = np.array([_SURVIVAL.get(channel, kinship / 3) for channel in range(k.CHANNELS)])[traits["channel"]]
    sounded, named = traits["channel"] >= k.SOUNDS, evidence.entries["flags"][origins] & e.IN_NAME != 0
    survival[sounded] = np.where(named, _SURVIVAL_OF_NAMED_SOUNDS, kinship)[sounded]
    luck = (((traits["key"] >> np.uint64(1)) ^ codes) * ODD >> np.uint64(40)) / 2**24  # one for a sound's two traits
    traits["key"] ^= np.where(luck < survival, np.uint64(0), codes)
