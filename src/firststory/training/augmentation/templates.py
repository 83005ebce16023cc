"""A stream whose sources fill their items with a template: fixed words, among which a few change from item to item.

Such text never repeats exactly, so it is not found as boilerplate. The network must learn that it joins nothing.
"""

import random
from dataclasses import replace

from firststory.core.story import Story

SOURCES = 3


def with_templates(stream: list[Story], rng: random.Random) -> list[Story]:
    words = [word for story in stream for word in story.text.split() or story.title.split()]
    if not words:
        return stream
    templates = [[rng.choice(words) for _ in range(rng.randint(5, 30))] for _ in range(SOURCES)]
    are_named = rng.random() < 0.7
    changed = []
    for story in stream:
        source = rng.randrange(SOURCES)
        filled = " ".join(word if rng.random() < 0.85 else rng.choice(words) for word in templates[source])
        text = filled if story.title and source else f"{story.text[:280]}\n{filled}"
        changed.append(replace(story, text=text, source=f"source{source}.example" * are_named, url=""))
    return changed
