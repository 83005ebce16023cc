"""Categories for stories that have not been split into tokens, or not in the way that the model expects."""

from collections.abc import Sequence

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.categories.model import shipped
from firststory.analysis.categories.taxonomy import Categories
from firststory.core.story import Story


class Classifier:
    """It caches facts about words, so use it from one thread at a time."""

    def __init__(self) -> None:
        self._analyzer, self._model = Analyzer(tagged=False), shipped()

    def categories(self, stories: Sequence[Story]) -> list[Categories]:
        found: dict[int, Categories] = {}
        for group in self._analyzer.split(stories):
            own = self._model.categories(group.stories, group.words, group.tokens)
            found.update(zip(group.indexes, own, strict=True))
        return [found[index] for index in range(len(stories))]
