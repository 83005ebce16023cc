"""Why a story is on topic, in its own words."""

import numpy as np

from firststory.analysis.evidence import IN_TITLE, Evidence
from firststory.detection.reasons import explain
from firststory.detection.tracking.layout import BLEND, Profiles
from firststory.detection.tracking.topic import Topic
from firststory.story import Story

MOST_REASONS = 6
_BLEND = np.array(BLEND)


def why(story: Story, evidence: Evidence, profiles: Profiles, at: int, topic: Topic) -> str:
    traits, entries = profiles.of(at).traits, evidence.of(at)
    origins = profiles.origins[profiles.bounds[at] : profiles.bounds[at + 1]] - evidence.bounds[at]
    shares = np.bincount(origins, topic.shares(traits) * _BLEND[traits["channel"]])
    best = (-shares).argsort(kind="stable")[: 2 * MOST_REASONS]
    best = best[shares[best] > shares[best[0]] / 10]
    shared = entries[best]
    fields = (shared["flags"] & IN_TITLE, shared["start"], shared["end"], shared["kind"])
    spans = list(zip(*(field.tolist() for field in fields), strict=True))
    # A word of a shared name or place is told as that name or place.
    whole = [index for index, span in enumerate(spans) if not any(_holds(other, span) for other in spans)]
    reasons = best[whole[:MOST_REASONS]]
    return explain([story], evidence._replace(bounds=evidence.bounds[at : at + 2]), reasons[None])[0]


def _holds(outer: tuple[int, ...], inner: tuple[int, ...]) -> bool:
    if outer[0] != inner[0] or outer[1] > inner[1] or outer[2] < inner[2]:
        return False
    return outer[1:3] != inner[1:3] or outer[3] > inner[3]
