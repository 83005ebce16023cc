"""What a story says that its event has not yet said: a changed toll, a step such as an arrest, or any other turn."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from firststory.monitor.follows.claims import Claim, claims
from firststory.monitor.follows.terms import Terms
from firststory.store.follows import Brief

TOLL_RISE = 1.1
"""A toll is news when it is this many times the highest so far, since sources count and round differently."""
TURN = "a turn that two sources report"
SETTLED_SECONDS = 12 * 3600
"""Until an event is this old, most new words are only other ways to tell it. So a turn needs two of them."""
CONFIRMING_SECONDS = 24 * 3600
SAME_HAPPENING = 0.3
"""The share of a headline's words that a story in another event must have, besides its place."""


class Development(NamedTuple):
    name: str
    """Of a step or a toll, or `TURN`."""
    sentence: str
    toll: int = 0
    """Of a toll that has risen."""


class Said:
    """What the stories of an event have stated so far."""

    def __init__(self) -> None:
        self._highest: dict[str, int] = {}
        self._tolls: set[tuple[str, int]] = set()
        """All that were stated. One that was corrected goes on being repeated."""
        self._told: set[str] = set()
        """The claims that a follower has seen: in a headline, or in a story that raised an alert."""
        self._words: set[str] = set()
        self._languages = Counter[str]()
        self._starts: dict[str, float] = {}
        self._unconfirmed: list[tuple[Brief, frozenset[str]]] = []
        """The stories since the last development, each with the words that its headline was the first to use."""

    def add(self, terms: Terms) -> Development | None:
        """What the story adds, if anything."""
        story, is_first, found = terms.story, not self._languages, None
        self._languages[story.lang] += 1
        self._starts.setdefault(story.lang, story.time)
        if story.kind in ("report", "unknown"):
            found = self._claimed(story) or self._confirmed(terms)
        if found:
            self._unconfirmed = []
        self._note(terms, is_told=is_first or found is not None)
        return found

    def _claimed(self, story: Brief) -> Development | None:
        if lower := next(filter(self._lowers, claims(story)), None):
            return Development(f"fewer {lower.name}", lower.sentence)
        # An agency's update is a copy with a new toll.
        new = (one for one in claims(story) if self._is_new(one) and (one.toll or not story.copy_of))
        return next((Development(one.name, one.sentence, one.toll) for one in new), None)

    def _lowers(self, claim: Claim) -> bool:
        """Only a sentence that says so, since a lower toll is mostly an old one."""
        return claim.is_correction and claim.toll * TOLL_RISE <= self._highest.get(claim.name, 0)

    def _is_corrected(self, claim: Claim) -> bool:
        return (claim.name, claim.toll) in self._tolls and claim.toll > self._highest[claim.name]

    def _is_new(self, claim: Claim) -> bool:
        """A first toll below the headline is mostly background."""
        is_untold, highest = claim.name not in self._told, self._highest.get(claim.name, 0)
        if not claim.toll:
            return is_untold and claim.is_news
        is_higher = claim.toll >= TOLL_RISE * highest
        if self._is_corrected(claim):
            return False
        if claim.position == 0:
            return is_higher or (is_untold and claim.toll >= highest)
        return is_higher and highest > 0 and claim.name == "deaths"

    def _confirmed(self, terms: Terms) -> Development | None:
        """A turn: the headlines of two independent sources have the same word, which no story had before them."""
        story, count = terms.story, self._languages[terms.story.lang]
        # In any language but the event's main one, old news has new words too.
        if count <= 2 or count < max(self._languages.values()) or story.copy_of or "?" in story.title:
            return None
        self._unconfirmed = [pair for pair in self._unconfirmed if story.time - pair[0].time < CONFIRMING_SECONDS]
        for other, new in self._unconfirmed:
            needed = 1 if other.time - self._starts[other.lang] > SETTLED_SECONDS else 2
            if other.voice != story.voice and len(new & terms.title) >= needed:
                return Development(TURN, story.title or story.lead)
        self._unconfirmed.append((story, terms.title - self._words))
        return None

    def _note(self, terms: Terms, is_told: bool) -> None:
        self._words.update(terms.words)
        for claim in claims(terms.story, every_step=is_told):
            if self._lowers(claim):
                self._highest[claim.name] = claim.toll
            elif not self._is_corrected(claim):
                self._highest[claim.name] = max(self._highest.get(claim.name, 0), claim.toll)
            self._tolls.add((claim.name, claim.toll))
            if is_told or claim.position == 0:
                self._told.add(claim.name)


def repeats_toll(story: Terms, found: Development, others: Iterable[Terms]) -> bool:
    """Whether a story of another event has told as high a toll of the same happening. The two events are then one."""
    place = story.story.places[:1]
    return any(
        claim.name == found.name and found.toll < TOLL_RISE * claim.toll
        for other in others
        if other.story.event != story.story.event
        and other.story.places[:1] == place
        and len(story.title & other.words.keys()) >= SAME_HAPPENING * len(story.title)
        for claim in claims(other.story)
    )
