"""A stream of big running stories only, made from one whose labels are fine.

Some feeds carry little but a few major events, each told from many sides over days. There a looser match is a link.
"""

from collections import Counter
from dataclasses import replace

from firststory.core.story import Story, StoryId
from firststory.detection.detector import Detector

LARGE_EVENTS, LINK_COSINE, LINK_DAYS = 24, 0.2, 4


def large_events(stream: list[Story]) -> list[Story]:
    """Fuse labelled events that are close in words and in time, and keep the largest."""
    numbered = [replace(story, id=number, url="") for number, story in enumerate(stream)]
    fused: dict[StoryId | None, StoryId | None] = {}
    latest: dict[int, Story] = {}
    for story, decision in zip(
        stream, Detector("yang", window=150, novelty_threshold=LINK_COSINE).add_many(numbered), strict=True
    ):
        before = latest.get(decision.event)
        is_near = before and story.time and before.time and abs(story.time - before.time).days <= LINK_DAYS
        fused.setdefault(story.event, fused[before.event] if before and is_near else story.event)
        latest[decision.event] = story
    sizes = Counter(fused[story.event] for story in stream if story.event is not None)
    largest = {event for event, _ in sizes.most_common(LARGE_EVENTS)} - {None}
    return [replace(story, event=fused[story.event]) for story in stream if fused[story.event] in largest]
