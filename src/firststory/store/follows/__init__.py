"""What follows read and keep."""

from firststory.store.follows.groups import groups_of, matched, memberships, of_events, of_storylines, sizes
from firststory.store.follows.matched_stories import (
    Match,
    checksums,
    clear_likeness,
    in_alerted_events,
    latest_matches,
    matches,
    set_matches,
)
from firststory.store.follows.stories import LEAD_CHARACTERS, Brief, briefs, earlier_wordings
from firststory.store.follows.taught import Lesson, add_lesson, lessons, remove_lesson

__all__ = [
    "LEAD_CHARACTERS",
    "Brief",
    "Lesson",
    "Match",
    "add_lesson",
    "briefs",
    "checksums",
    "clear_likeness",
    "earlier_wordings",
    "groups_of",
    "in_alerted_events",
    "latest_matches",
    "lessons",
    "matched",
    "matches",
    "memberships",
    "of_events",
    "of_storylines",
    "remove_lesson",
    "set_matches",
    "sizes",
]
