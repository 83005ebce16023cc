"""Finds the template text that one story alone gives away: a publisher's suffix, counters, footers and placeholders.

It is replaced by spaces, so every other character keeps its position. The linker learns the rest from repeats.
"""

import re
from functools import lru_cache

from firststory.analysis.language import Language
from firststory.analysis.markup import prose_of
from firststory.core.story import Story

FOOTER_CHARACTERS, LONGEST_CUT = 600, 40
LONGEST_SECTION, SHORTEST_HEADLINE = 4, 4
"""In words. After a title's last "|", a section, an author or a publisher is this short, and capitalised."""
MOST_SUFFIXES = 2
"""As in "... | World News | Daily Post"."""
_JOINING_WORDS = ("and", "&", "of", "the", "de")
_SUFFIX = re.compile(r"(.{8,1000}) (?:[-–—·•»|]|::) (.{1,80})", re.DOTALL)
_ENDS_SENTENCE = re.compile("[.。]$", re.MULTILINE)
_FIELD = re.compile(
    r"(?:^|(?<=\s))(?:(?:\w+ )?(?:URL|Link): (?=https?:)"
    r"|(?:# ?)?(?:Points|Comments|Likes|Views|Shares|Votes|Upvotes|Replies|Reposts): \d+(?:[,.]\d+)*+[kKM]?\b(?!%))"
)
_FIELD_CUE = re.compile(r": (?:(?<=[et]s: |ws: )\d|(?<=URL: |ink: )http)")
"""Every field has one. Since it starts with fixed characters, it is many times quicker to look for."""
_UNFINISHED = re.compile(r"(?:[.!?…”\"] | (?=\w+ [a-z]))([A-Z][a-z ]+)\Z")
_RUBRIC = re.compile(
    r"^\[\w{1,20} [\w &'’-]{1,30}\](?= \S+ \S+ \S)| \([A-Z]\w+ [A-Z][\w .'’-]{1,40}/ ?[A-Z][\w .]+\)\Z"
)
"""As in "[Graphic News] ..." and "... (Jane Miller/Daily Post)". A lone [Sponsored] stays: it tells the kind."""


def without_templates(story: Story, language: Language) -> tuple[str, str]:
    """The title and the text."""
    title, text = story.title, story.text
    for _ in range(MOST_SUFFIXES):
        if not ((suffix := _SUFFIX.fullmatch(title.rstrip())) and _is_template(suffix, story)):
            break
        title = suffix[1].ljust(len(title))
        # An aggregator's text is the same headline and publisher again, and perhaps the headlines of others.
        if text.startswith(suffix[1]) and (rest := text[len(suffix[1]) :].lstrip()).startswith(suffix[2]):
            rest = rest.removeprefix(suffix[2])
            text = rest.rjust(len(text)) if _ENDS_SENTENCE.search(rest) else ""
    if title.startswith("[") or title.endswith(")"):
        title = _RUBRIC.sub(_blank, title)
    if ":" in text and _FIELD_CUE.search(text):
        text = _FIELD.sub(_blank, text)
    end = text[-FOOTER_CHARACTERS:]
    for cue, pattern in language.templates:
        if cue in end:
            end = pattern.sub(_blank, end)
            if "<" in end and pattern.search(prose := prose_of(end)):  # links divide it
                end = pattern.sub(_blank, prose)
            text = text[: len(text) - len(end)] + end
    if text[-1:].isalpha() and (cut := _UNFINISHED.search(text[-LONGEST_CUT:])) and cut[1] in language.cut_templates:
        text = text[: -len(cut[1])].ljust(len(text))
    return title, text


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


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
