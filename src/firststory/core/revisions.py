"""Whether one story is a revision of another, judged by their words.

The monitor and the detector's kernel share these rules. The monitor measures a `Likeness` on the stored text, and the
detector, which keeps no text, on hashes.
"""

from typing import NamedTuple

SUBSTANTIAL_WORDS = 25
"""Fewer words than that may recur by chance: "Man shot in Chicago"."""
UNRELATED_TITLES = 0.2
RECENT_DAYS = 2.0
"""After this long, a site may use a link or a short text again for another story."""


class Likeness(NamedTuple):
    same_title: bool
    same_text: bool
    titles: float
    """This and `texts` are overlaps, from 0 to 1. Two empty texts have none."""
    texts: float
    echo: float
    """The share of the later title that its text repeats."""
    titles_conflict: bool
    """Each title has a word that is in neither the other title nor its own text, as in notices for different towns."""


def is_identical(like: Likeness) -> bool:
    return like.same_title and like.same_text


def is_revision(like: Likeness, same_id: bool, recent: bool = True) -> bool:
    """For two stories with the same id, or else the same link. `recent`: they lie within RECENT_DAYS of each other.

    Sites reuse both for other stories, and links more often, so a shared link needs closer wording.
    """
    if is_identical(like):
        return True
    # A text that has nothing to do with its title is a cookie notice, and the same for different stories.
    texts_agree = like.texts >= 0.5 and (like.titles > UNRELATED_TITLES or like.echo >= 0.5)
    if same_id:
        return like.titles >= 0.5 or texts_agree
    return texts_agree and (like.same_text or (like.same_title and recent)) and not like.titles_conflict
