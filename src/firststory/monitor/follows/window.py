"""What the latest stories say about a term: how rare it is, and whether its stories are about one thing."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import product
from math import log

from firststory.monitor.follows.terms import Terms

WINDOW, BACKGROUND_STORIES = 2000, 500
"""A term's share of stories is counted in the latest ones, with the language's usual share as a prior."""


def _groups(story: Terms) -> tuple[Hashable, Hashable]:
    return story.story.storyline, f"{story.story.subject} {story.story.countries[:2]}"


def _counted(story: Terms) -> list[Hashable]:
    return [
        *story.both,
        *product([*story.title, *story.entities], _groups(story)),
        *product(story.title),
    ]


class Window:
    """How many of the latest stories have each term, in all and in each group."""

    def __init__(self, stories: Iterable[Terms] = ()) -> None:
        self._stories: deque[list[Hashable]] = deque()
        self.came, self.left = Counter[Hashable](), Counter[Hashable]()  # counting up is many times quicker than down
        self._added = 0
        for story in stories:
            self.add(story)

    def __len__(self) -> int:
        return len(self._stories)

    def add(self, story: Terms) -> None:
        self._stories.append(counted := _counted(story))
        self.came.update(counted)
        if len(self._stories) > WINDOW:
            self.left.update(self._stories.popleft())
        self._added += 1
        if self._added % (5 * WINDOW) == 0:
            self.came, self.left = self.came - self.left, Counter()


class Weighted:
    """A story's terms as a window sees them. Few stories are near any topic, so each part waits until it is needed."""

    def __init__(self, terms: Terms, window: Window) -> None:
        self.terms, self._window = terms, window

    def without(self, terms: set[str]) -> "Weighted":
        """As if the story did not share these with any topic. They still count towards its length."""
        less = Weighted(self.terms.without(terms), self._window)
        less.squares, less._groups = self.squares, self._groups
        return less

    def _counts(self, keys: Iterable[Hashable]) -> list[int]:
        came, left = self._window.came.get, self._window.left.get
        return [came(key, 0) - left(key, 0) for key in keys]

    @cached_property
    def words(self) -> dict[str, float]:
        """Each with its IDF."""
        total, words = len(self._window) + BACKGROUND_STORIES, self.terms.words
        counted = zip(words.items(), self._counts(words), strict=True)
        return {word: log(total / (count + share * BACKGROUND_STORIES + 1)) for (word, share), count in counted}

    @cached_property
    def entities(self) -> dict[str, float]:
        total, entities = len(self._window) + BACKGROUND_STORIES, self.terms.entities
        return {one: log(total / (count + 1)) for one, count in zip(entities, self._counts(entities), strict=True)}

    @cached_property
    def squares(self) -> list[float]:
        """Of the words' IDFs, and of the entities'."""
        return [sum([idf * idf for idf in own.values()]) + 1 for own in (self.words, self.entities)]

    @cached_property
    def headed(self) -> frozenset[str]:
        """The terms that have a cohesion: the words of its title, and its entities."""
        return self.terms.title | self.terms.entities

    def cohesion(self, term: str) -> tuple[float, float]:
        """The share of the term's other stories that are in each group of this one.

        The groups are its storyline, and its subject in its country. "Gaza" stands for one topic, and "Trump" for many.
        """
        storyline, subject = self._groups
        own = term if term in self.terms.entities else (term,)
        count, first, second = self._counts([own, (term, storyline), (term, subject)])
        return max(first - 1, 0) / (count + 2), max(second - 1, 0) / (count + 2)

    @cached_property
    def _groups(self) -> tuple[Hashable, Hashable]:
        return _groups(self.terms)
