"""A follow's topic, and the chance that a story is on it."""

from bisect import bisect, insort
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from math import exp, log1p, sqrt
from operator import gt, itemgetter
from pathlib import Path

import numpy as np

from firststory.monitor.follows.namesakes import misleading
from firststory.monitor.follows.profiles import Profile
from firststory.monitor.follows.terms import Terms
from firststory.monitor.follows.window import BACKGROUND_STORIES, WINDOW, Weighted

WEIGHTS = Path(__file__).with_name("weights.npz")
CORE, LATEST = 30, 60
"""How many matches it learns from: those most like the examples, which hold it in place, and the latest."""
THRESHOLD = 0.3
"""Below a half, since a follow learns from what it takes: one that is too careful never gets going."""
DOUBTFUL = 0.1
"""A match that is judged again is dropped below this chance. It is far below the threshold, so that none flickers."""
LEAST_NEARNESS, ENTITY_WEIGHT = (0.1, 0.4), 0.3
"""With one match, and with many. At first the key words weigh alike, so the one that matters has a small part."""
_SUBJECTS = ("conflict", "disaster", "politics", "sport", "crime", "economy", "science")
"""Two stories on a war in one country are on one storyline far more often than two on its crime."""
COVERED, LEAST_KEY_SHARES = 0.75, (0.35, 0.5)
EAGERNESS, EAGER_SECONDS, BEST_WORDS = 3, 3 * 86400, 6
RISING = 77
"""The first so many features measure likeness, and can only raise a chance."""
Model = Callable[[list[float]], float]


@dataclass
class Tally:
    """A count of stories for each event and storyline."""

    events: Counter[int] = field(default_factory=Counter)
    storylines: Counter[int] = field(default_factory=Counter)

    def add(self, event: int, storyline: int, count: int = 1) -> None:
        self.events[event] += count
        self.storylines[storyline] += count


class Network:
    """One hidden layer. `tools/fit_follows.py` makes the one that ships."""

    def __init__(self, hidden: np.ndarray, output: np.ndarray) -> None:
        """The last row of each layer is its bias."""
        self._hidden, self._bias, self._output, self._offset = hidden[:-1], hidden[-1], output[:-1], float(output[-1])

    def __call__(self, features: list[float]) -> float:
        odds = (
            float(np.maximum(np.fromiter(features, float).dot(self._hidden) + self._bias, 0).dot(self._output))
            + self._offset
        )
        return 1 / (1 + exp(min(-odds, 50)))


@cache
def shipped_model() -> Network:
    with np.load(WEIGHTS) as arrays:
        return Network(arrays["hidden"].astype(float), arrays["output"].astype(float))


class Topic:
    """Made from a follow's examples and matches alone, so it has no state of its own to store or to go stale."""

    def __init__(self, examples: Sequence[Terms]) -> None:
        self.examples, self.core, self.latest = Profile(len(examples)), Profile(CORE, 0.2), Profile(LATEST, 1.0)
        self.matched = Tally()
        self._numbers: list[int] = []
        self._keys: dict[str, float] | None = None
        self._key_terms, self._least = frozenset[str](), 0.0
        for at, example in enumerate(examples):
            self.examples.add(at, example)
            if not example.story.number:
                self.core.add(-1 - at, example, 2.0)
        self.regroup({one.story.number: (one.story.event, one.story.storyline) for one in examples if one.story.number})

    def regroup(self, examples: Mapping[int, tuple[int, int]]) -> None:
        """Note which event and storyline each stored example is in now."""
        self.stored = set(examples)
        self._events = {event for event, _ in examples.values()}
        self.storylines = {storyline for _, storyline in examples.values()}

    def likeness(self, story: Terms) -> float:
        """To the examples, from 0 to 1. It does not change as the topic learns."""
        return 1.0 if story.story.number in self.stored else self.examples.key_share(story)

    def learn(self, story: Terms, likeness: float) -> None:
        number = story.story.number
        self.core.add(number, story, likeness, 0.2 + likeness)
        self.latest.add(number, story, number)
        insort(self._numbers, number)
        self._keys = None

    def take(self, story: Terms) -> float:
        """Count a story as a match. Returns its likeness."""
        self.matched.add(story.story.event, story.story.storyline)
        self.learn(story, likeness := self.likeness(story))
        return likeness

    def drop(self, story: Terms) -> None:
        number = story.story.number
        self.matched.add(story.story.event, story.story.storyline, -1)
        self.core.remove(number)
        self.latest.remove(number)
        self._keys = None
        if number in self._numbers:
            self._numbers.remove(number)

    def is_near(self, story: Terms, judged: Tally) -> bool:
        """A quick test that spares the network most stories. Nearly all that it would take pass."""
        if (keys := self._keys) is None:
            words = [pair for one in (self.examples, self.core, self.latest) for pair in one.keys[0].items()]
            entities = {entity: ENTITY_WEIGHT * part for entity, part in self.core.keys[1].items()}
            keys = self._keys = dict(sorted(words, key=itemgetter(1))) | entities
            self._key_terms = frozenset(keys)
            young, grown = LEAST_NEARNESS
            self._least = grown - (grown - young) / sqrt(max(len(self.latest.members), 1))
        nearness = sum(map(keys.__getitem__, shared)) if (shared := story.both & self._key_terms) else 0.0
        if in_storyline := self.matched.storylines.get(story.story.storyline):
            in_event = self.matched.events[story.story.event]
            nearness += in_event / max(judged.events[story.story.event], in_event, 1)
            nearness += in_storyline / max(judged.storylines[story.story.storyline], in_storyline, 1) / 2
        return nearness >= self._least

    def chance(self, weighted: Weighted, judged: Tally, position: int) -> float:
        """That a story is on the topic. A namesake, or another holder of an office, is no sign of that."""
        chance = self._chance(weighted, judged, position)
        if chance <= DOUBTFUL or not (terms := misleading(weighted.terms, self.core)):
            return chance
        less = weighted.without(terms)
        if (terms & weighted.terms.title).isdisjoint(self.examples.keys[0]):
            return self._chance(less, judged, position)
        # The headline is about that other person. It misleads the detector too, so its grouping proves nothing.
        less.terms = less.terms._replace(story=less.terms.story._replace(event=-1, storyline=-1))
        return self._chance(less, judged, position) / 2

    def _chance(self, weighted: Weighted, judged: Tally, position: int) -> float:
        """It counts double if the story is made mostly of the examples' words, or has their storyline and key words.

        The network doubts those when the subject and the country change, as they do from a recall to its trial.
        """
        story, features = weighted.terms, self.features(weighted, judged, position)
        continues = story.story.storyline in self.storylines and all(
            map(gt, (self.examples.key_share(story), self.core.key_share(story)), LEAST_KEY_SHARES)
        )
        weight = max(2 if continues or features[0] > COVERED else 1, self._eagerness(story))
        return min(shipped_model()(features) * weight, 1.0)

    def _eagerness(self, story: Terms) -> float:
        """A follow with few matches cannot yet tell which of its words matter, and learns nothing until it takes more.

        So it asks less of a headline with one of its best words, but only while its story is in the news.
        """
        if story.title.isdisjoint(islice(self.examples.keys[0], BEST_WORDS)):
            return 1.0
        latest = self.latest.members.values()
        is_current = any(abs(story.story.time - one.story.time) < EAGER_SECONDS for _, _, one in latest)
        return 1 + EAGERNESS / len(latest) if is_current else 1.0

    def features(self, weighted: Weighted, judged: Tally, position: int) -> list[float]:
        """`judged` has the other stories, on the topic or not, and `position` is the store's latest story."""
        story = weighted.terms.story
        in_event, of_event = self.matched.events[story.event], judged.events[story.event]
        in_storyline = self.matched.storylines[story.storyline] - in_event
        of_storyline = judged.storylines[story.storyline] - of_event
        recent = self._numbers[max(bisect(self._numbers, position - WINDOW), len(self._numbers) - LATEST) :]
        span = position - recent[0] + 1 if len(recent) == LATEST else min(position, WINDOW) + BACKGROUND_STORIES
        rate = len(recent) / max(span, LATEST)
        return [
            *self.examples.compare(weighted),
            *self.core.compare(weighted),
            *self.latest.compare(weighted),
            *self.core.exclusiveness(weighted, rate),
            *self.examples.cohesion(weighted),
            *self.core.cohesion(weighted),
            *[self.core.share(subject) * (story.subject == subject) for subject in _SUBJECTS],
            max(
                [self.core.share(code) * weighted.entities[f"@{code}"] / 4 for code in story.countries.split()],
                default=0,
            ),
            *_shares(in_event, of_event),
            *_shares(in_storyline, of_storyline),
            story.event in self._events,
            story.storyline in self.storylines,
            # From here on come the circumstances, which may count either way.
            *[one.share(story.lang) for one in (self.examples, self.core, self.latest)],
            *[max(others, 0) / (max(others, 0) + 3) for others in (of_event - in_event, of_storyline - in_storyline)],
            bool(self.stored),
            1 / max(len(self.examples.members), 1),
            len(self.examples.keys[0]) / 12,
            len(self.latest.members) / (len(self.latest.members) + 5),
            sqrt(rate) * 3,
            sum([part * self.core.keys[0].get(word, 0) for word, part in self.latest.keys[0].items()]) * 3,
            next(iter(self.core.keys[0].values()), 0),
            log1p(len(weighted.words)) / 4,
            log1p(len(weighted.entities)) / 3,
            story.kind == "report",
        ]


def _shares(matched: int, judged: int) -> list[float]:
    others = max(judged - matched, 0)
    return [matched / (matched + others + 0.5), matched / (matched + 3)]
