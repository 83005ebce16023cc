"""The tolls that a story states, and the steps, such as an arrest or a verdict."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from firststory.analysis.language_id import code_of
from firststory.store.follows import LEAD_CHARACTERS, Brief
from firststory.summaries.passages import sentences

_DIGITS = r"(?<![\d$£€.,-])\d{1,3}(?:[,. ]\d{3})+|(?<![\d$£€.,-])(?!(?:19|20)\d\d)\d{1,6}"


class Claim(NamedTuple):
    name: str
    """Of a step or a toll."""
    toll: int
    """0 for a step."""
    sentence: str
    position: int
    """Of its sentence. The headline's is 0."""
    is_news: bool
    """Whether it is what its sentence reports, and not background."""
    is_correction: bool = False


class _Cues(NamedTuple):
    unreal: re.Pattern[str]
    background: re.Pattern[str]
    lowering: re.Pattern[str]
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
        # Searching for the character before a word is much quicker than looking behind at every letter.
        return re.compile(rf"\W(?:{uncaptured.replace('N', number)})")

    unreal, background, lowering = (compiled(rf"({table.get(part, '(?!)')})\b") for part in _Cues._fields[:3])
    named = ({name: compiled(one) for name, one in table.get(part, {}).items()} for part in _Cues._fields[4:])
    return _Cues(unreal, background, lowering, table["numbers"].split(), *named)


def claims(story: Brief) -> list[Claim]:
    """What its title and opening sentences state as fact. A story without a title has its first sentence for one."""
    return _claims(story.title.strip(), story.lead, code_of(story.lang))


@lru_cache(1 << 12)
def _claims(title: str, lead: str, code: str) -> list[Claim]:
    if (cues := _cues(code)) is None:
        return []
    parts = filter(None, (" ".join(one.split()) for one in [title, *sentences(lead, code, LEAD_CHARACTERS - 1)]))
    return [claim for at, sentence in enumerate(parts) for claim in _stated(sentence, cues, at)]


def _stated(sentence: str, cues: _Cues, position: int) -> Iterator[Claim]:
    text = f" {sentence}".lower().replace("’", "'")
    if text.endswith("?"):
        return
    facts, news = (found.start() if (found := cue.search(text)) else len(text) for cue in cues[:2])
    for name, pattern in cues.tolls.items():
        for toll in pattern.finditer(text):
            number = next(filter(None, toll.groups()))
            count = cues.numbers.index(number) + 1 if number.isalpha() else int(re.sub(r"\D", "", number))
            if count and toll.start() <= facts:
                yield Claim(name, count, sentence, position, True, bool(cues.lowering.search(text, 0, toll.end())))
    for patterns in (cues.steps, cues.synonyms):
        for name, pattern in patterns.items():
            if (step := pattern.search(text)) and step.start() <= facts:
                yield Claim(name, 0, sentence, position, patterns is cues.steps and step.start() < news)
