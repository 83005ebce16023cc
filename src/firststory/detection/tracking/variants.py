"""Training streams made from labelled ones, so that one model meets many kinds of feed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from firststory.detection.tracking import layout as k
from firststory.detection.tracking.profiles import Draft
from firststory.story import Story

BROAD_TOPICS = 8
ITEMS_AN_ARTICLE = 5
_ODD = np.uint64(0x9E3779B97F4A7C15)
_SURVIVAL = np.zeros(k.CHANNELS)
_SURVIVAL[[k.WORDS, k.FRAGMENTS, k.NAMES, k.PLACES, k.COUNTRIES, k.SOUNDS]] = 0.03, 0.05, 0.25, 0.7, 0.85, 0.35


def headlines(stories: Sequence[Story], share: float, chance: np.random.Generator) -> list[Story]:
    """The stream with a share of its stories cut to their titles."""
    return [replace(story, text="") if story.title and chance.random() < share else story for story in stories]


def crowded(stories: Sequence[Story], chance: np.random.Generator) -> Iterator[list[Story]]:
    """Streams of a few broad topics each, as a search or a specialist feed gives, with items joined into articles."""
    broad = [replace(story, event=story.path[0]) if story.path else story for story in stories]
    sizes: Counter[Any] = Counter(story.event for story in broad if story.event is not None)
    large = [event for event, size in sizes.items() if size >= 3 * ITEMS_AN_ARTICLE]
    order = chance.permutation(len(large))
    for start in range(0, len(large) - BROAD_TOPICS + 1, BROAD_TOPICS):
        chosen = {large[at] for at in order[start : start + BROAD_TOPICS]}
        earlier: dict[Any, list[Story]] = defaultdict(list)
        stream = []
        for story in broad:
            if story.event in chosen and chance.random() * sizes[story.event] < 100:
                stream.append(story)
            elif story.event in chosen or story.event not in large:
                earlier[story.event if story.event in chosen else None].append(story)
        yield [_article(story, earlier[None], chance) for story in stream] if start % 16 else stream


def _article(story: Story, others: Sequence[Story], chance: np.random.Generator) -> Story:
    """The story followed by unrelated matter, as an article's later paragraphs mostly are."""
    picked = chance.integers(len(others), size=chance.integers(2 * ITEMS_AN_ARTICLE)) if others else ()
    return replace(story, text="\n".join([story.text, *(others[at].text[:300] for at in picked)]))


def translate(drafted: Draft, languages: int, chance: np.random.Generator) -> None:
    """Deal the stories out to made-up languages, which share most places, some sounds and hardly any words."""
    outlines, traits, bounds, _ = drafted.profiles
    codes = chance.integers(1, 2**63, languages, dtype=np.uint64)
    outlines["language"] = chance.choice(codes, len(outlines))
    changed = (traits["key"] ^ outlines["language"].repeat(np.diff(bounds))) * _ODD
    # The rarer a word, the more likely it is a name or a loan, which translation leaves alone.
    survival = _SURVIVAL[traits["channel"]] ** np.where(drafted.backgrounds > 0.003, 1.0, 0.5)
    kept = (changed >> np.uint64(40)) / 2**24 < survival
    traits["key"] = np.where(kept, traits["key"], changed)
