"""Where an event happened, by the vote of its stories."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from firststory.analysis.places import Gazetteer

AGREEMENT = 0.3
"""A place or a person is named only if this share of the stories name it."""

T = TypeVar("T")


def path_to(gazetteer: "Gazetteer", row: int) -> tuple[int, ...]:
    """The rows from a place's country down to the place. Continents and their parts say too little to get its vote."""
    return (*gazetteer.ancestors(row)[2:], row)


def agreed_place(paths: Mapping[tuple[T, ...], int], stories: int) -> T | None:
    """The country with the most votes, narrowed for as long as one of its parts has half of them.

    `paths` counts the stories by the path to their main place. Of two that tie, the earlier wins.
    """
    votes: Counter[tuple[T, ...]] = Counter()
    for path, count in paths.items():
        for depth in range(len(path)):
            votes[path[: depth + 1]] += count
    best: tuple[T, ...] = ()
    for path, count in votes.most_common():  # a place comes before its parts
        if path[:-1] == best and count >= max(AGREEMENT * stories, votes[best] / 2):
            best = path
    return best[-1] if best else None
