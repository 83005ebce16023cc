"""When fetched items may be decided. They wait a little for slower feeds, so that the earliest story comes first."""

from collections.abc import Iterable
from dataclasses import dataclass

from firststory.store.feeds import FeedRow

QUIET, LONGEST_WAIT = 2.0, 10.0
"""Items wait until no feed of their round has answered for QUIET seconds, or for LONGEST_WAIT in all."""


@dataclass
class _Round:
    """Feeds that were asked together."""

    pending: set[int]
    first_polls: set[int]
    started: float
    answered: float
    has_backlog: bool = False
    has_news: bool = False

    def is_ready(self, now: float) -> bool:
        if not self.pending:
            return True
        # A backlog raises no alert, so it can wait for the other backlogs however long they take.
        if self.has_backlog and not self.has_news and self.pending & self.first_polls:
            return False
        return now >= min(self.answered + QUIET, self.started + LONGEST_WAIT)


class Rounds:
    """Times are those of a monotonic clock."""

    def __init__(self) -> None:
        self._rounds: list[_Round] = []

    def start(self, feeds: Iterable[FeedRow], now: float) -> None:
        is_first = {feed.id: feed.succeeded is None for feed in feeds}
        self._rounds.append(_Round(set(is_first), set(filter(is_first.get, is_first)), now, now))

    def answered(self, feed: int, items: int, now: float) -> None:
        for one in self._rounds:
            if feed in one.pending:
                one.pending.remove(feed)
                one.answered = now
                one.has_backlog |= items > 0 and feed in one.first_polls
                one.has_news |= items > 0 and feed not in one.first_polls

    def holds_items(self) -> bool:
        return any(one.has_backlog or one.has_news for one in self._rounds)

    def release(self, now: float) -> bool:
        """Whether all that has been fetched is to be decided now."""
        ready = [one for one in self._rounds if one.is_ready(now)]
        is_released = len(ready) == len(self._rounds) or any(one.has_backlog or one.has_news for one in ready)
        self._rounds = [one for one in self._rounds if one.pending]
        if is_released:
            for one in self._rounds:
                one.has_backlog = one.has_news = False
        return is_released
