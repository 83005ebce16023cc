"""Why a story is on topic, in its own words."""

import numpy as np

from firststory.analysis.evidence import IN_NAME, IN_TITLE, NAME, PLACE, Evidence
from firststory.detection.reasons import explain
from firststory.detection.tracking.layout import BLEND, Profiles
from firststory.detection.tracking.topic import Topic
from firststory.story import Story

MOST_REASONS = 6
BY_ENCODER = "similar in meaning"
_BLEND = np.array(BLEND) + 0.005  # any channel may be all that is shared


def why(story: Story, evidence: Evidence, profiles: Profiles, at: int, topic: Topic) -> str:
    span, entries = slice(profiles.bounds[at], profiles.bounds[at + 1]), evidence.of(at)
    traits = profiles.traits[span]
    shares = np.bincount(profiles.origins[span] - evidence.bounds[at], topic.shares(traits) * _BLEND[traits["channel"]])
    best = (-shares).argsort(kind="stable")[: 2 * MOST_REASONS]
    flags, starts, ends, kinds = (entries[field].tolist() for field in ("flags", "start", "end", "kind"))
    spelled = {
        index: (story.title if flags[index] & IN_TITLE else story.text)[starts[index] : ends[index]].casefold()
        for index in [*(index for index, kind in enumerate(kinds) if kind in (NAME, PLACE)), *best.tolist()]
    }
    wholes = [index for kind in (PLACE, NAME) for index in spelled if kinds[index] == kind]
    told: dict[str, int] = {}
    for index in best[shares[best] > shares[best[0]] / 10].tolist():
        if flags[index] & IN_NAME:  # a word of a place or name is told as the whole of it
            index = next((whole for whole in wholes if spelled[index] in spelled[whole]), index)
        told.setdefault(spelled[index], index)
    if not told and profiles.vectors.shape[1]:
        return BY_ENCODER
    reasons = np.array([list(told.values())[:MOST_REASONS]], np.int64)
    return explain([story], evidence._replace(bounds=evidence.bounds[at : at + 2]), reasons)[0]
