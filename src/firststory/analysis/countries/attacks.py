"""An attack happens where it lands: "US bombs Nigeria" is news of Nigeria first."""

import re
from functools import cache
from typing import NamedTuple

from firststory.analysis import evidence as e
from firststory.analysis.characters import fold
from firststory.analysis.language import Language, supported
from firststory.kernels.compiler import Array
from firststory.kernels.hashes import key_of

_WORDS = re.compile(r"\w+|[,:;]").findall
_LONGEST_TITLE = 300


class _Vocabulary(NamedTuple):
    attacks: set[str]
    inside: set[str]
    skipped: set[str]


def target_of(title: str, entries: Array, language: int) -> int | None:
    """The row of the first place that follows a word of attack: directly, or later and after a word such as "in"."""
    attacks, inside, skipped = _vocabulary(language)
    if attacks.isdisjoint(_WORDS(fold(title[:_LONGEST_TITLE]))):
        return None
    is_place = (entries["kind"] == e.PLACE) & (entries["flags"] & (e.IN_TITLE | e.DEMONYM) == e.IN_TITLE)
    for start, row in sorted(entries[is_place & (entries["start"] < _LONGEST_TITLE)][["start", "low"]].tolist()):
        before = [word for word in _WORDS(fold(title[:start])) if word not in skipped]
        if not attacks.isdisjoint(before) and (before[-1] in attacks or before[-1] in inside):
            return int(row)
    return None


@cache
def _vocabulary(language: int) -> _Vocabulary:
    """By the key of a language's code."""
    data = next((Language(code).data("places") for code in supported() if key_of(code) == language), {})
    attacks, inside, links, directions = (
        set(fold(data.get(key, "")).split()) for key in ("attacks", "inside", "attack_links", "directions")
    )
    return _Vocabulary(attacks, inside, links | directions)
