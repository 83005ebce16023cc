"""Where a story happened, and where an event did, by the vote of its stories."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from firststory.analysis.places import Gazetteer

AGREEMENT = 0.3
"""A place or a person is named only if this share of the stories name it."""

_PARTS_OF_THE_WORLD = ("continent", "region", "area")
T = TypeVar("T")


def scene_of(gazetteer: "Gazetteer", named: Sequence[int], countries: Sequence[str]) -> int | None:
    """The row of a story's own place, from the rows that it names, the main one first, and the countries it is about.

    That is the first place within its main country, or else that country. A sea, river or range that no one country
    holds counts only if it is the main place and the country goes unnamed.
    """
    country = gazetteer.countries.get(countries[0]) if countries else None
    for row in named:
        if country in gazetteer.ancestors(row):
            return row
    if named and country not in named and not gazetteer.country_of(named[0]):
        return named[0] if country is None or gazetteer[named[0]].kind not in _PARTS_OF_THE_WORLD else country
    return country


def path_to(gazetteer: "Gazetteer", row: int) -> tuple[int, ...]:
    """The rows from a place's country down to the place. Continents and their parts say too little to get its vote."""
    return (*gazetteer.ancestors(row)[2:], row)


def agreed_place(paths: Mapping[tuple[T, ...], int], stories: int) -> T | None:
    """The country with the most votes, narrowed for as long as one of its parts has enough of them.

    That is half, or else half of those that name any part, if at least two do.
    `paths` counts the stories by the path to their place. Of two that tie, the earlier wins.
    """
    votes: Counter[tuple[T, ...]] = Counter()
    for path, count in paths.items():
        for depth in range(len(path)):
            votes[path[: depth + 1]] += count
    best: tuple[T, ...] = ()
    for path, count in votes.most_common():  # a place comes before its parts
        rivals = votes[best] - (paths.get(best, 0) if count > 1 else 0)
        if path[:-1] == best and count >= max(AGREEMENT * stories, rivals / 2):
            best = path
    return best[-1] if best else None
