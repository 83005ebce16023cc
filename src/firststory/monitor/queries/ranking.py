"""The one ranking of a period's news, for the front page and the digest. Only the period's stories count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log2
from typing import NamedTuple

from firststory.store.periods import Activity

OLDER = 0.6
"""Within its storyline, what each source of an event from before the period counts for. It is no longer news."""


class Ranked(NamedTuple):
    """A storyline's part in a period."""

    storyline: int
    weight: float
    events: list[Activity]
    """The one that leads it first."""


def weight(voices: Sequence[int]) -> float:
    """A source's first story counts 1, and it takes three to count 2. So no one publisher can make the news."""
    if len(set(voices)) == len(voices):  # as in most events, and much quicker
        return len(voices)
    return sum(log2(1 + count) for count in sorted(Counter(voices).values()))


def news_weight(event: Activity) -> float:
    return weight(event.voices) if event.new else OLDER * len(set(event.voices))


def ranked_events(found: Iterable[Activity]) -> list[Activity]:
    return sorted(found, key=lambda one: (weight(one.voices), len(one.stories), one.event), reverse=True)


def by_news(found: Iterable[Activity]) -> list[Activity]:
    return sorted(ranked_events(found), key=news_weight, reverse=True)


def ranked_storylines(found: Sequence[Activity]) -> list[Ranked]:
    members = defaultdict(list)
    for one in by_news(found):
        members[one.storyline].append(one)
    ranked = [
        Ranked(storyline, weight([voice for one in events for voice in one.voices]), events)
        for storyline, events in members.items()
    ]
    return sorted(ranked, key=lambda one: one.weight, reverse=True)
