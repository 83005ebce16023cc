"""One follow at work: it judges stored stories, and keeps its matches."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from firststory.analysis.categories.taxonomy import FILLER
from firststory.core.errors import NotFoundError
from firststory.core.story import Story
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.follows.rejections import Rejections
from firststory.monitor.follows.terms import Terms, spellings, terms_of, terms_of_text
from firststory.monitor.follows.topic import CORE, DOUBTFUL, LATEST, THRESHOLD, Tally, Topic
from firststory.monitor.follows.window import Weighted
from firststory.store import events, follows, watches
from firststory.store.database import Database
from firststory.store.follows import Match

AN_EXAMPLE, IN_THE_EVENT, IN_THE_STORYLINE = "an example", "part of the followed event", "part of its storyline"
MOST_REASONS = 4


def stored_terms(db: Database, numbers: Iterable[int]) -> list[Terms]:
    return terms_of(follows.briefs(db, numbers))


class Follow:
    """Its changes stay in memory until `save`."""

    def __init__(self, db: Database, rule: Rule, watch: int | None = None) -> None:
        """It learns from the stored matches of `watch`. The topic's `matched` is left for the caller to fill."""
        self._db, self.rule = db, rule
        self.examples = stored_terms(db, rule.examples)
        self.topic = Topic([*self.examples, *map(terms_of_text, rule.texts)])
        self.matches = {} if watch is None else follows.matches(db, watch)
        self._changed: dict[int, Match] = {}
        self._dropped: set[int] = set()
        for story in stored_terms(db, [number for number, match in self.matches.items() if match.likeness is None]):
            self._keep(story.story.number, Match(self.matches[story.story.number].reason, self.topic.likeness(story)))
        likeness = {number: match.likeness or 0.0 for number, match in self.matches.items()}
        closest = sorted(likeness, key=lambda number: (likeness[number], number))[-CORE:]
        for story in stored_terms(db, {*closest, *sorted(likeness)[-LATEST:]}):
            self.topic.learn(story, likeness[story.story.number])
        self.regroup(follows.memberships(db, rule.examples))

    @property
    def checksum(self) -> tuple[int, int]:
        return len(self.matches), sum(self.matches)

    def regroup(self, memberships: Mapping[int, tuple[int, int]]) -> None:
        """Note where the followed event, the examples and the rejected stories are now, given those of the examples."""
        db, rule = self._db, self.rule
        self.topic.regroup(own := {number: memberships[number] for number in rule.examples if number in memberships})
        self.events = {event for event, _ in own.values()}.intersection(rule.events)
        for event in set(rule.events) - self.events:
            with suppress(NotFoundError):  # forgotten since
                self.events.add(events.resolve(db, event))
        self.rejections = Rejections(self.topic, stored_terms(db, rule.rejected) if rule.rejected else [])

    def judge(self, weighted: Weighted, judged: Tally, position: int) -> bool:
        """Take a story that is not a match, if it is on the topic. `judged` does not count it."""
        story = weighted.terms
        if reason := self._reason(weighted, judged, position, THRESHOLD):
            self._keep(story.story.number, Match(reason, self.topic.take(story)))
        return bool(reason)

    def review(self, weighted: Weighted, judged: Tally, position: int) -> bool:
        """Judge a story again, a match or not. `judged` counts it. True if it is newly taken."""
        story, number = weighted.terms.story, weighted.terms.story.number
        judged.add(story.event, story.storyline, -1)
        is_taken = False
        if number not in self.matches:
            is_taken = self.judge(weighted, judged, position)
        else:
            match = self.matches[number]
            self.drop(weighted.terms)
            if self._reason(weighted, judged, position, DOUBTFUL):
                self._keep(number, Match(match.reason, self.topic.take(weighted.terms)))
        judged.add(story.event, story.storyline)
        return is_taken

    def drop(self, story: Terms) -> None:
        self.topic.drop(story)
        del self.matches[story.story.number]
        self._changed.pop(story.story.number, None)
        self._dropped.add(story.story.number)

    def restore(self, stories: Sequence[Terms]) -> None:
        """Take these without judging them, unless they are rejected."""
        for story in stories:
            if story.story.number not in self.matches and not self.rejections.cover(story):
                self._keep(story.story.number, Match(self._shared(story), self.topic.take(story)))

    def save(self, watch: int) -> None:
        if self._dropped:
            watches.remove_matches(self._db, watch, list(self._dropped))
        follows.set_matches(self._db, watch, self._changed)
        self._changed, self._dropped = {}, set()

    def _keep(self, number: int, match: Match) -> None:
        self.matches[number] = self._changed[number] = match
        self._dropped.discard(number)

    def _reason(self, weighted: Weighted, judged: Tally, position: int, threshold: float) -> str:
        """Why it is on the topic, or nothing."""
        story, topic = weighted.terms, self.topic
        if story.story.number in topic.stored:
            return AN_EXAMPLE
        is_followed = story.story.event in self.events
        if not (is_followed or topic.is_near(story, judged)) or self.rejections.cover(story):
            return ""
        if is_followed:
            reason = IN_THE_EVENT
        elif topic.chance(weighted, judged, position) > threshold:
            reason = self._shared(story)
        else:
            return ""
        return reason if story.story.kind != FILLER or self._takes_filler() else ""

    def _takes_filler(self) -> bool:
        """Only if an example, stored or pasted, is filler."""
        return any(one.story.kind == FILLER for one in self.examples) or _has_filler(self.rule.texts)

    def _shared(self, story: Terms) -> str:
        keys: Collection[str] = self.topic.core.keys[0] | self.topic.latest.keys[0]
        shared = [word for word in keys if word in story.words][:MOST_REASONS]
        return ", ".join(spellings(story.story, shared)) or IN_THE_STORYLINE


@lru_cache(256)
def _has_filler(texts: tuple[str, ...]) -> bool:
    if not texts:
        return False
    from firststory.analysis.categories.classifier import Classifier

    return any(one.kind == FILLER for one in Classifier().categories([Story(text=text) for text in texts]))
