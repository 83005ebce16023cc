"""What services put where a story's words should be."""

import re
from collections.abc import Iterable

from firststory.core.errors import InputError
from firststory.core.story import Story

TELLING_ENDS = ("]", "PLANS")
"""How the texts end that `last_resort` changes. Any other is worth a look only where a second column may be better."""

_WITHHELD = r"(?:only available in [a-z ]+ plans?|\[(?:removed|deleted)\])\s*$"
_NOTICE = (
    r"\W*$|https?://\S+\s*$|(?:read more|continue reading|comments|loading|none|n/a)\W*$"
    r"|no (?:description|content|summary|text)(?: \w+){0,2}\W*$"
    r"|(?:please )?(?:(?:subscribe|log in|sign in|register) (?:\w+ ){0,3}?(?:to|for)|enable javascript)\b"
    r"|(?:this|the|full) (?:\w+ )?(?:article|story|content|text) is (?:only |not |un)?(?:available|for|reserved)\b"
)
_PLACEHOLDER = re.compile(rf"({_WITHHELD})|{_NOTICE}", re.IGNORECASE)
_CUT = re.compile(r" ?\[\+?\d+ chars\]$")
_LONGEST_NOTICE = 250
_NO_WORDS = " \t\r\n\xa0\u200b\ufeff-–—.…?_*"


def last_resort(text: str) -> str | None:
    """None for a real text. For a placeholder, or a text that an API cut off, what to keep if there is no other."""
    if text.endswith(" chars]") and (cut := _CUT.search(text, max(0, len(text) - 30))):
        return text[: cut.start()]
    if len(text) <= _LONGEST_NOTICE and (found := _PLACEHOLDER.match(text)):
        return "" if found[1] else text
    return None


def has_words(story: Story) -> bool:
    """A ready-made vector stands for its words."""
    return bool(story.title.strip(_NO_WORDS) or story.text.strip(_NO_WORDS)) or story.vector is not None


def require_words(stories: Iterable[Story]) -> None:
    for number, story in enumerate(stories, 1):
        if not has_words(story):
            raise InputError(f"story {number} has no words. Give it a title or a text.")
