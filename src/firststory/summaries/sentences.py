"""The sentences of a story that could be quoted, and how well each would read on its own."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from firststory.analysis.characters import is_unspaced
from firststory.analysis.cues import has_cue, openers
from firststory.core.wording import shortened
from firststory.summaries.choice import is_plain
from firststory.summaries.passages import Passage, passage
from firststory.summaries.sample import Sample

SHORTEST = 30
"""In bytes, so that it suits scripts without spaces too."""
LONG = 200
"""Beyond so many characters, a sentence is ever likelier to be two that ran together."""
SHORTEST_PART = 6
"""In words, on either side of a lost full stop."""
SHORT_LEAD = 130
"""A standfirst and a sentence together have more characters than this."""
UNFINISHED, LONGEST_STANDFIRST = 0.5, 160
"""A standfirst may lack its full stop. Any other sentence that does was cut off."""
KINDS = {"comment": 0.5, "roundup": 0.3, "filler": 0.1}
"""What a sentence's quality is multiplied by."""

_DATELINE = re.compile(  # such as "NEW YORK (AP) — "
    r"[A-ZÀ-Þ]{3}[A-ZÀ-Þ ][A-ZÀ-Þ]*(?:[ .,'-]+\w+){0,4}\.? ?(?:\([\w /]+\))?"
    r"(?: --|--| -| ?[–—]|(?<=[A-Z]):) +(?=[A-ZÀ-Þ])"
)
_CUT_OFF = re.compile(r"(?:…|\.\.\.|[,;:?])[\].]?$")
_FINISHED = re.compile(r"""[.!。！।]["'”’»)]*$""")
_DEBRIS = re.compile(r"[{}<>|•►→]|https?://|www\.|\s#\w|[a-z]{3}[.!?][A-Z][a-z]")


class Sentence(NamedTuple):
    story: int
    """Its story's position in the sample."""
    position: int
    """Among the sentences of its story. The title has 0."""
    text: str
    stems: frozenset[str]
    quality: float
    """1 for a whole sentence of a report, and 0 for one that is quoted only if there is no other."""


def stems_of(part: Passage) -> frozenset[str]:
    return frozenset(filter(None, part.stems))


def sentences_of(sample: Sample, split: Sequence[Sequence[Passage]]) -> Iterator[Sentence]:
    """`split` has each story's passages. Blurbs, sentences that ran together and a repeated title are left out."""
    bodies = [[part for part in parts if not part.is_title] for parts in split]
    # A publisher that runs one standfirst into its text does so always, and mostly where it cannot be seen.
    careless = {
        story.source
        for story, body in zip(sample.stories, bodies, strict=True)
        if story.source and body and _apart(body[0].text, story.lang)[1:]
    }
    for at, (story, kind, parts, body) in enumerate(zip(sample.stories, sample.kinds, split, bodies, strict=True)):
        code, factor, title = story.lang, KINDS.get(kind, 1.0), frozenset[str]()
        if parts and parts[0].is_title:
            title = stems_of(parts[0])
            if is_plain(story) and len(parts[0].text.encode()) >= SHORTEST:
                yield Sentence(at, 0, shortened(parts[0].text), title, factor)
        for position, text in enumerate((text for part in body for text in _apart(part.text, code)), 1):
            is_doubtful = story.source in careless and text == body[0].text and len(text) > SHORT_LEAD
            whole = passage(text[dateline.end() :] if (dateline := _DATELINE.match(text)) else text, code)
            is_unfit = len(whole.text.encode()) < SHORTEST or _is_blurb(text, code) or _says_it_twice(whole)
            if not (is_unfit or is_doubtful or stems_of(whole) == title):
                yield Sentence(
                    at,
                    position,
                    whole.text,
                    stems_of(whole),
                    factor * _quality(whole, position == 1),
                )


def _is_blurb(text: str, code: str) -> bool:
    return bool(_DEBRIS.search(text)) or has_cue(text, "blurb", code)


def _apart(text: str, code: str) -> list[str]:
    """The two sentences, where a standfirst has plainly run into the text."""
    words = text.split(" ")
    for at in range(SHORTEST_PART, len(words) - SHORTEST_PART):
        if words[at] in openers(code) and words[at - 1][-1].isalnum() and words[at + 1].islower():
            return [" ".join(words[:at]), " ".join(words[at:])]
    return [text]


def _quality(sentence: Passage, is_first: bool) -> float:
    text = sentence.text
    quotation_marks = sum(map(text.count, '“„”"'))
    if _CUT_OFF.search(text) or quotation_marks % 2:
        return 0.0
    if _FINISHED.search(text):
        return min(LONG / len(text), 1) ** 2
    ends_in_stop_word = sentence.words[-1].isalpha() and not sentence.stems[-1]
    return UNFINISHED * (is_first and len(text) <= LONGEST_STANDFIRST and not ends_in_stop_word)


def _says_it_twice(sentence: Passage) -> bool:
    """As a standfirst and the sentence that it has run into do."""
    if len(sentence.text) <= SHORT_LEAD or is_unspaced(sentence.text):
        return False
    stems, pairs = list(filter(None, sentence.stems)), list(filter(all, pairwise(sentence.stems)))
    repeats = len(stems) - len(set(stems)) + len(pairs) - len(set(pairs))
    names = (after for before, after in pairwise(sentence.words) if before.islower() and after.istitle())
    return repeats > (1 if len(sentence.text) > LONG else 2) or any(name.lower() in sentence.words for name in names)
