"""The largest groups that are news."""

from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def leading(groups: Iterable[T], count: int, news_among: Callable[[list[T]], Iterable[U]], step: int) -> list[U]:
    """The first `count` that `news_among` lets through. It reads their text, so it is given `step` groups at a time."""
    pending = iter(groups)
    steps = iter(lambda: list(islice(pending, step)), [])
    return list(islice(chain.from_iterable(map(news_among, steps)), count))
