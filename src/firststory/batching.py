"""Stories travel in batches that are large enough to be fast and small enough to stay in memory."""

from collections.abc import Iterable, Iterator

from firststory.story import Story

MOST_CHARACTERS = 2_000_000


def batched(stories: Iterable[Story], size: int = 512) -> Iterator[list[Story]]:
    batch: list[Story] = []
    characters = 0
    for story in stories:
        batch.append(story)
        characters += len(story.title) + len(story.text)
        if len(batch) >= size or characters >= MOST_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
