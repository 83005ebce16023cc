"""The categories of a batch of stories in any mix of languages."""

from collections.abc import Sequence

from firststory.analysis.analyzer import Analyzer, Group
from firststory.analysis.categories.model import shipped
from firststory.analysis.categories.taxonomy import Categories
from firststory.core.story import Story


def categories_of(groups: list[Group]) -> list[Categories]:
    """In the order of the batch, which must have been split with stemming and stop words."""
    found: dict[int, Categories] = {}
    for group in groups:
        own = shipped().categories(group.stories, group.words, group.tokens)
        found.update(zip(group.indexes, own, strict=True))
    return [found[index] for index in range(len(found))]


class Classifier:
    """For stories that have not been split. It caches facts about words, so use it from one thread at a time."""

    def __init__(self) -> None:
        self._analyzer = Analyzer(tagged=False)

    def categories(self, stories: Sequence[Story]) -> list[Categories]:
        return categories_of(self._analyzer.split(stories))
