"""Finds the template text that one story alone gives away: a publisher's suffix, counters, footers and placeholders.

It is replaced by spaces, so every other character keeps its position. The linker learns the rest from repeats.
"""

import re
from functools import lru_cache

from firststory.analysis.language import Language
from firststory.core.story import Story

FOOTER_CHARACTERS = 600
LONGEST_SECTION, SHORTEST_HEADLINE = 4, 4
"""In words. After a title's last "|", a section, an author or a publisher is this short, and capitalised."""
_JOINING_WORDS = ("and", "&", "of", "the", "de")
_SUFFIX = re.compile(r"(.{8,1000}) (?:[-–—·•»|]|::) (.{1,80})", re.DOTALL)
_ENDS_SENTENCE = re.compile("[.。]$", re.MULTILINE)
_FIELD = re.compile(
    r"(?:^|(?<=\s))(?:(?:\w+ )?(?:URL|Link): (?=https?:)"
    r"|(?:# ?)?(?:Points|Comments|Likes|Views|Shares|Votes|Upvotes|Replies|Reposts): [\d,.]+[kKM]?\b)"
)


def without_templates(story: Story, language: Language) -> tuple[str, str]:
    """The title and the text."""
    title, text = story.title, story.text
    if (suffix := _SUFFIX.fullmatch(title)) and _is_template(suffix, story):
        title = suffix[1].ljust(len(title))
        # An aggregator's text is the same headline and publisher again, and perhaps the headlines of others.
        if text.startswith(suffix[1]) and (rest := text[len(suffix[1]) :].lstrip()).startswith(suffix[2]):
            rest = rest.removeprefix(suffix[2])
            text = rest.rjust(len(text)) if _ENDS_SENTENCE.search(rest) else ""
    if "s: " in text or ": http" in text:
        text = _FIELD.sub(lambda field: " " * len(field[0]), text)
    end = text[-FOOTER_CHARACTERS:]
    for cue, pattern in language.templates:
        if cue in end:
            end = pattern.sub(lambda found: " " * len(found[0]), end)
            text = text[: len(text) - len(end)] + end
    return title, text


def _is_template(suffix: re.Match[str], story: Story) -> bool:
    headline, name = suffix.groups()
    if story.title[len(headline) + 1] == "|" and _may_be_section(name):
        return headline.count(" ") >= SHORTEST_HEADLINE - 1 or names_publisher(name, story.source)
    is_echoed = (
        story.text.startswith(headline) and story.text[len(headline) :].lstrip().partition("\n")[0].strip() == name
    )
    host = story.url.partition("//")[2].partition("/")[0]
    return is_echoed or names_publisher(name, story.source) or names_publisher(name, host)


def _may_be_section(name: str) -> bool:
    words = name.split()
    capitalised = name[0].isupper() and all(word[0].isupper() or word in _JOINING_WORDS for word in words)
    return capitalised and len(words) <= LONGEST_SECTION


@lru_cache(4096)
def names_publisher(name: str, source: str) -> bool:
    """Whether "BBC News" is bbc.co.uk, say."""
    letters, own = _letters(name), _letters(source)
    labels = {_letters(label) for label in source.split(".")[:-1] if len(label) > 2} - {"www", ""}
    return bool(letters) and (letters == own or letters in labels or letters.removesuffix("news") in labels)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())).removeprefix("the")
