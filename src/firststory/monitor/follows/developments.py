"""What a story says that its event has not yet said: a higher toll, or a step such as an arrest or a verdict."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from firststory.analysis.language_id import code_of
from firststory.store.follows import LEAD_CHARACTERS, Brief
from firststory.summaries.passages import sentences

TOLL_RISE = 1.1
"""A toll is news when it is this many times the highest so far, since sources count and round differently."""
_DIGITS = r"(?<![\d$£€.,-])\d{1,3}(?:[,. ]\d{3})+|(?<![\d$£€.,-])(?!(?:19|20)\d\d)\d{1,6}"


class Claim(NamedTuple):
    name: str
    """Of a step or a toll."""
    toll: int
    """0 for a step."""
    sentence: str
    is_lead: bool
    """Whether it is the story's news, and not its background."""


class Development(NamedTuple):
    name: str
    sentence: str


class _Cues(NamedTuple):
    unreal: re.Pattern[str]
    background: re.Pattern[str]
    numbers: list[str]
    steps: dict[str, re.Pattern[str]]
    synonyms: dict[str, re.Pattern[str]]
    tolls: dict[str, re.Pattern[str]]


@cache
def _cues(code: str) -> _Cues | None:
    with Path(__file__).with_suffix(".toml").open("rb") as file:
        if (table := tomllib.load(file).get(code)) is None:
            return None
    number = rf"({_DIGITS}|{'|'.join(table['numbers'].split())})(?![\w%-]|[,.]\d)"

    def compiled(pattern: str) -> re.Pattern[str]:
        uncaptured = re.sub(r"\((?!\?)", "(?:", re.sub(r"\n\s*", "", pattern))
        return re.compile(rf"(?<!\w)(?:{uncaptured.replace('N', number)})")

    unreal, background = (compiled(rf"({table.get(part, '(?!)')})\b") for part in ("unreal", "background"))
    named = ({name: compiled(one) for name, one in table.get(part, {}).items()} for part in _Cues._fields[3:])
    return _Cues(unreal, background, table["numbers"].split(), *named)


def claims(story: Brief) -> list[Claim]:
    """What its title and opening sentences state as fact. A story without a title has its first sentence for one."""
    return _claims(story.title.strip(), story.lead, code_of(story.lang))


@lru_cache(1 << 12)
def _claims(title: str, lead: str, code: str) -> list[Claim]:
    if (cues := _cues(code)) is None:
        return []
    parts = filter(None, (" ".join(one.split()) for one in [title, *sentences(lead, code, LEAD_CHARACTERS - 1)]))
    return [claim for at, sentence in enumerate(parts) for claim in _stated(sentence, cues, at == 0)]


def _stated(sentence: str, cues: _Cues, is_headline: bool) -> Iterator[Claim]:
    text = sentence.lower().replace("’", "'")
    if text.endswith("?"):
        return
    facts, news = (found.start() if (found := cue.search(text)) else len(text) for cue in cues[:2])
    for name, pattern in cues.tolls.items():
        for toll in pattern.finditer(text):
            number = next(filter(None, toll.groups()))
            count = cues.numbers.index(number) + 1 if number.isalpha() else int(re.sub(r"\D", "", number))
            if toll.start() <= facts:
                yield Claim(name, count, sentence, is_headline)
    for patterns in (cues.steps, cues.synonyms):
        for name, pattern in patterns.items():
            if (step := pattern.search(text)) and step.start() <= facts:
                yield Claim(name, 0, sentence, is_headline and patterns is cues.steps and step.start() < news)


class Said:
    """What the stories of an event have stated so far."""

    def __init__(self, stories: Iterable[Brief] = ()) -> None:
        self._highest: dict[str, int] = {}
        for story in stories:
            self.add(story)

    def add(self, story: Brief) -> Development | None:
        """What the story adds, if anything. A step must be in the headline: further down it is mostly background."""
        own = claims(story)
        new = [one for one in own if self._is_new(one) and (one.is_lead or one.name == "deaths")]
        for one in own:
            self._highest[one.name] = max(self._highest.get(one.name, 0), one.toll)
        if story.copy_of:  # an agency's update is a copy with a new toll
            new = [one for one in new if one.toll]
        if not new or story.kind not in ("report", "unknown"):
            return None
        return Development(new[0].name, new[0].sentence)

    def _is_new(self, claim: Claim) -> bool:
        if claim.name not in self._highest:
            return claim.is_lead
        return claim.toll > 0 and claim.toll >= TOLL_RISE * self._highest[claim.name]
