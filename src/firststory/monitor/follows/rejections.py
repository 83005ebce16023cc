"""What "not this" keeps out of a follow."""

from collections.abc import Sequence

from firststory.monitor.follows.profiles import Profile
from firststory.monitor.follows.terms import Terms
from firststory.monitor.follows.topic import Topic

ALIKE, ALIKE_IN_EVENT = 0.4, 0.15
"""How much of a rejected story's own key words another must have: in any event, and in the same one."""
TOPICAL = 0.3
"""A word of this share of the topic's core belongs to the topic."""


class Rejections:
    """A story is compared with what sets a rejected one apart from the topic, and never with what the two share.

    Otherwise a rejected story that is full of the topic's words would take most of the topic with it.
    """

    def __init__(self, topic: Topic, rejected: Sequence[Terms]) -> None:
        self._topic, self._rejected = topic, []
        for story in rejected:
            words = {
                word: share
                for word, share in story.words.items()
                if word not in topic.examples.keys[0] and not self._is_topical(word, story)
            }
            (apart := Profile(1)).add(0, story._replace(words=words))
            self._rejected.append((story, apart))

    def _is_topical(self, word: str, rejected: Terms) -> bool:
        core = [one for _, _, one in self._topic.core.members.values() if one.story.event != rejected.story.event]
        return sum(word in one.words for one in core) >= max(TOPICAL * len(core), 2)

    def cover(self, story: Terms) -> bool:
        """Whether it is a rejected story, a copy of one, or more like one than like the topic."""
        for rejected, apart in self._rejected:
            if rejected.story.number in (story.story.number, story.story.copy_of):
                return True
            least = ALIKE_IN_EVENT if story.story.event == rejected.story.event else ALIKE
            share = apart.key_share(story)
            if share >= least and share > max(self._topic.likeness(story), self._topic.core.key_share(story)):
                return True
        return False
