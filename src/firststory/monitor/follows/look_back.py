"""A follow's search of the stories that are already stored."""

from itertools import combinations

from firststory.monitor.follows.follow import Follow, stored_terms
from firststory.monitor.follows.follower import count_groups
from firststory.monitor.follows.profiles import Profile
from firststory.monitor.follows.terms import Terms
from firststory.monitor.follows.window import WINDOW, Weighted, Window
from firststory.monitor.ingest.calendar import DAY
from firststory.store import follows, stories
from firststory.store.database import Database
from firststory.store.fulltext import queries
from firststory.store.search import Selection

MOST_FOUND = 1000
"""How many stories one search gives: the latest, and again as many from the days around the first example."""
SEARCHED_WORDS = 6


def look_back(db: Database, follow: Follow, after: int = 0) -> None:
    """Take the stored stories that are on the topic, of those after this number. No match is dropped."""
    position, topic = stories.cursor(db), follow.topic
    read = {one.story.number: one for one in stored_terms(db, range(max(position - WINDOW, 0) + 1, position + 1))}
    window = Window(read.values())
    wanted = {*follow.rule.examples, *(number for event in follow.events for number in stories.of_event(db, event))}
    # The second search is by what the first has taught it.
    for profile in (topic.examples, topic.core):
        storylines = topic.storylines | {one.story.storyline for _, _, one in topic.core.members.values()}
        wanted.update(follows.of_storylines(db, storylines, MOST_FOUND), _search(db, follow, profile))
        read |= {one.story.number: one for one in stored_terms(db, wanted - read.keys())}
        pool = [one for number, one in read.items() if number not in follow.matches and number > after]
        _judge(db, follow, pool, window, is_first=profile is topic.examples)


def _judge(db: Database, follow: Follow, pool: list[Terms], window: Window, is_first: bool) -> None:
    """The likeliest first, so that the topic is known before the doubtful ones come."""
    topic, position = follow.topic, stories.cursor(db)
    judged = count_groups(db, pool, {0: follow})
    for group in follows.groups_of(db, follow.matches):
        topic.matched.add(*group)
    for one in pool if is_first else ():
        judged.add(one.story.event, one.story.storyline, -1)
    for one in sorted(pool, key=topic.likeness, reverse=True):
        if not is_first:
            judged.add(one.story.event, one.story.storyline, -1)
        follow.judge(Weighted(one, window), judged, position)
        judged.add(one.story.event, one.story.storyline)


def _search(db: Database, follow: Follow, profile: Profile) -> list[int]:
    """Stories with its best word, or with two of its next best."""
    if not (words := [queries.prefix(word) for word in list(profile.keys[0])[:SEARCHED_WORDS]]):
        return []
    match = queries.any_of([words[0], *map(queries.all_of, combinations(words[1:], 2))])
    found = stories.newest(db, Selection(match), MOST_FOUND)
    for time in [one.story.time for one in follow.examples[:1] if len(found) == MOST_FOUND]:
        found += stories.newest(db, Selection(match, since=time - DAY, until=time + 4 * DAY), MOST_FOUND)
    return found
