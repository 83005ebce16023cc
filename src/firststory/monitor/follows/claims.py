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

BELOW_HEADLINE = frozenset(["arrest", "charge", "plea", "verdict", "lawsuit", "ruling", "rescue", "evacuation"])
"""The steps that count in an opening sentence. The others mostly describe someone there: "the ousted leader"."""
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


def claims(story: Brief, *, every_step: bool = False) -> list[Claim]:
    """What its title and opening sentences state as fact. A story without a title has its first sentence for one.

    Without `every_step`, only the steps that can be news are sought below the headline.
    """
    return _claims(story.title.strip(), story.lead, code_of(story.lang), every_step)


@lru_cache(1 << 12)
def _claims(title: str, lead: str, code: str, every_step: bool) -> list[Claim]:
    if (cues := _cues(code)) is None:
        return []
    parts = filter(None, (" ".join(one.split()) for one in [title, *sentences(lead, code, LEAD_CHARACTERS - 1)]))
    return [claim for at, sentence in enumerate(parts) for claim in _stated(sentence, cues, at, every_step or not at)]


def _stated(sentence: str, cues: _Cues, position: int, every_step: bool) -> Iterator[Claim]:
    text = f" {sentence}".lower().replace("’", "'")
    if text.endswith("?"):
        return
    for name, pattern in cues.tolls.items():
        for toll in pattern.finditer(text):
            number = next(filter(None, toll.groups()))
            count = cues.numbers.index(number) + 1 if number.isalpha() else int(re.sub(r"\D", "", number))
            if count and not _is_after(cues.unreal, toll):
                yield Claim(name, count, sentence, position, True, bool(cues.lowering.search(text, 0, toll.end())))
    for name, pattern in cues.steps.items():
        is_sought = every_step or (position == 1 and name in BELOW_HEADLINE)
        if is_sought and (step := pattern.search(text)) and not _is_after(cues.unreal, step):
            yield Claim(name, 0, sentence, position, not _is_after(cues.background, step))
    for name, pattern in cues.synonyms.items() if every_step else ():
        if (step := pattern.search(text)) and not _is_after(cues.unreal, step):
            yield Claim(name, 0, sentence, position, False)


def _is_after(cue: re.Pattern[str], found: re.Match[str]) -> bool:
    return (first := cue.search(found.string)) is not None and first.start() < found.start()
