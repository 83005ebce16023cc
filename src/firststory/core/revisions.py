"""When the words of two stories allow that one is a revision of the other.

The monitor asks before it replaces a stored story's wording, and the detector's kernel compiles the same function.
"""

from typing import NamedTuple

SUBSTANTIAL_WORDS = 25
"""Fewer words than that may recur by chance: "Man shot in Chicago"."""
UNRELATED_TITLES = 0.2


class Likeness(NamedTuple):
    same_title: bool
    same_text: bool
    titles: float
    """This and `texts` are overlaps, from 0 to 1. Two empty texts have none."""
    texts: float
    echo: float
    """The share of the later title that its text repeats."""
    titles_conflict: bool
    """Each has a word that neither the other nor its own text has, as in a notice that is issued for many towns."""


def is_revision(like: Likeness, same_id: bool) -> bool:
    """For two stories with one id, or else with one link. Both are used again for other stories, a link more often."""
    if like.same_title and like.same_text:
        return True
    # A text that has nothing to do with its title is a cookie notice, and the same for different stories.
    texts_agree = like.texts >= 0.5 and (like.titles > UNRELATED_TITLES or like.echo >= 0.5)
    if same_id:
        return like.titles >= 0.5 or texts_agree
    return texts_agree and (like.same_title or like.same_text) and not like.titles_conflict
