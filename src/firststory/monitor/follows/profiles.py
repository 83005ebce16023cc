"""What a group of stories has in common, and how much of that another story has."""

from bisect import insort
from itertools import filterfalse
from math import exp, log, sqrt

from firststory.monitor.follows.terms import Terms
from firststory.monitor.follows.window import Weighted

KEY_WORDS, KEY_ENTITIES = 12, 8


class Profile:
    """The terms of the `limit` stories of highest rank that it was given."""

    def __init__(self, limit: int, prior: float = 0.0) -> None:
        """`prior` is the weight of an unseen story without any of the terms, so that one story proves little."""
        self._limit, self.total = limit, prior + 1e-9
        self.members: dict[int, tuple[float, float, Terms]] = {}
        self._ranks: list[tuple[float, int]] = []
        self._words: dict[str, float] = {}
        self._titles: dict[str, float] = {}
        self._entities: dict[str, float] = {}
        self._labels: dict[str, float] = {}
        self._rarity: dict[str, float] = {}
        self._keys: tuple[dict[str, float], dict[str, float]] | None = None

    def add(self, name: int, story: Terms, rank: float = 0.0, weight: float = 1.0) -> None:
        if len(self.members) >= self._limit:
            if self._ranks[0] > (rank, name):
                return
            self.remove(self._ranks[0][1])
        insort(self._ranks, (rank, name))
        self.members[name] = rank, weight, story
        self._count(story, weight)

    def remove(self, name: int) -> None:
        if name in self.members:
            rank, weight, story = self.members.pop(name)
            self._ranks.remove((rank, name))
            self._count(story, -weight)

    def _count(self, story: Terms, weight: float) -> None:
        self.total += weight
        self._keys = None
        labels = story.story.subject, story.story.lang, *story.story.countries.split()
        tables = self._words, self._titles, self._entities, self._labels
        for counts, terms in zip(tables, (story.words, story.title, story.entities, labels), strict=True):
            for term in terms:
                counts[term] = count = counts.get(term, 0.0) + weight
                if count < 1e-6:
                    del counts[term]
        if weight > 0:
            for word in story.words.keys() - self._rarity.keys():
                self._rarity[word] = -log(story.words[word])
        else:
            for word in filterfalse(self._words.__contains__, story.words):
                self._rarity.pop(word, None)

    @property
    def keys(self) -> tuple[dict[str, float], dict[str, float]]:
        """The words and the entities that mark it most, each with its part of a whole of 1."""
        if self._keys is None:
            least = min(self.total / 10, max(self._words.values(), default=0))
            # A headline counts twice, since rarity alone cannot tell the subject of a story from its details.
            titles, rarity = self._titles.get, self._rarity
            words = [((n + titles(word, 0)) * rarity[word], word) for word, n in self._words.items() if n >= least]
            entities = [(n, entity) for entity, n in self._entities.items() if n >= least]
            self._keys = _parts(words, KEY_WORDS), _parts(entities, KEY_ENTITIES)
        return self._keys

    def key_share(self, story: Terms) -> float:
        """How much of its key words a story has, from 0 to 1."""
        words = self.keys[0]
        return sum([words[word] for word in words.keys() & story.words.keys()])

    def compare(self, story: Weighted) -> list[float]:
        total, (key_words, key_entities), terms = self.total, self.keys, story.terms
        labels, countries = self._labels, terms.story.countries.split()
        return [
            *_overlap(self._words, total, story.words, story.squares[0]),
            *_overlap(self._entities, total, story.entities, story.squares[1]),
            *self._bursts(story),
            self.key_share(terms),
            sum([key_words[word] for word in key_words.keys() & terms.title]),
            float(next(iter(key_words), "") in terms.words),
            sum([key_entities[entity] for entity in key_entities.keys() & terms.entities]),
            labels.get(terms.story.subject, 0) / total,
            max([labels.get(country, 0) for country in countries], default=-total / 4) / total,
        ]

    def _bursts(self, story: Weighted) -> list[float]:
        """How much commoner than usual the shared words are of late. A large story makes its own words common."""
        counts, rarity, idfs, total = self._words, self._rarity, story.words, self.total
        bursts, rare, title = [0.0], [0.0], story.terms.title
        for word in idfs.keys() & rarity.keys():
            if (burst := rarity[word] - idfs[word]) > 0:
                bursts.append(counts[word] / total * burst)
            if word in title:
                rare.append(counts[word] / total * rarity[word])
        return [max(bursts) / 3, sqrt(sum(bursts)) / 3, max(rare) / 8]

    def cohesion(self, story: Weighted) -> list[float]:
        """How well the key terms that a story shares stand for one topic."""
        found: list[float] = []
        for counts, keys in zip((self._words, self._entities), self.keys, strict=True):
            by_storyline = by_subject = 0.0
            for term in keys.keys() & story.headed:
                share, (storyline, subject) = counts[term] / self.total, story.cohesion(term)
                by_storyline, by_subject = max(by_storyline, share * storyline), max(by_subject, share * subject)
            found += by_storyline, by_subject
        return found

    def share(self, label: str) -> float:
        """Of its stories with this subject, language or country."""
        return self._labels.get(label, 0) / self.total

    def exclusiveness(self, story: Weighted, rate: float) -> list[float]:
        """Of the stories with one of this story's key terms, the largest share that is on the topic.

        `rate` is the topic's share of all stories.
        """
        found = []
        for counts, keys, own in zip(
            (self._words, self._entities), self.keys, (story.words, story.entities), strict=True
        ):
            shares = [min(counts[term] / self.total * rate * exp(own[term]), 1) for term in keys.keys() & own.keys()]
            found += [max(shares, default=0.0), sum(shares) / 4]
        return found


def _parts(weights: list[tuple[float, str]], most: int) -> dict[str, float]:
    best = sorted(weights, reverse=True)[:most]
    whole = sum([weight * weight for weight, _ in best])
    return {term: weight * weight / whole for weight, term in best}


def _overlap(counts: dict[str, float], total: float, idfs: dict[str, float], squares: float) -> list[float]:
    """The share of the story's weight that the profile has, and the strength of the best terms and of all."""
    strengths, covered = [], 0.0
    for term in idfs.keys() & counts.keys():
        strengths.append(strength := counts[term] / total * (idf := idfs[term]))
        covered += strength * idf
    if not strengths:
        return [0.0, 0.0, 0.0, 0.0]
    strengths.sort(reverse=True)
    return [sqrt(covered / squares), strengths[0] / 5, sum(strengths[1:3]) / 10, sqrt(sum(strengths)) / 5]
