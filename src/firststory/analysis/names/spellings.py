"""One key for all the spellings of a word in a name: Zelensky, Zelenskyy, Selenskyj, Zełenskiego and Зеленський."""

import re
import tomllib
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from firststory.analysis.characters import fold, unaccent
from firststory.analysis.language import language

SHORTEST_RESPELLED, SHORTEST_BASE, LONGEST_ENDING = 5, 3, 7
_INNER_VOWELS = re.compile("(?<=[^aeiou])[aeiou]+(?=[^aeiou])")


class _Tables(NamedTuple):
    letters: dict[int, str]
    sibilants: dict[int, str]
    rules: list[tuple[re.Pattern[str], str]]
    loose_vowels: re.Pattern[str]
    transliterated: re.Pattern[str]
    variants: str
    same: str
    organisations: str


@cache
def _tables() -> _Tables:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    letters, sibilants = ({ord(pair[0]): pair[1:] for pair in data[name].split()} for name in ("letters", "sibilants"))
    rules = [(re.compile(pattern), replacement) for pattern, replacement in data["rules"]]
    patterns = (re.compile(data[name]) for name in ("loose_vowels", "transliterated"))
    lists = (data[name] for name in ("variants", "same", "organisations"))
    return _Tables(letters, sibilants, rules, next(patterns), next(patterns), *lists)


def well_known_names() -> list[list[str]]:
    """All the names of each listed organisation."""
    return [line.split(", ") for line in _tables().organisations.splitlines()]


@lru_cache(maxsize=1 << 15)
def keys_of(word: str, lang: str = "") -> tuple[str, ...]:
    """The key of a folded word as it is written, and then those of the plain forms that it may be a case of."""
    forms = [word, *base_forms(word, lang)]
    if not word.isascii():
        forms += [form.translate(_tables().sibilants) for form in forms]
    same = _equivalents(_tables().same, _key)
    return tuple(dict.fromkeys([same.get(key, key) for key in map(_key, forms)]))


@lru_cache(maxsize=1 << 15)
def loose_key(key: str) -> str:
    """More spellings share this. It serves where something else must agree too: another word, or the event."""
    if len(key) < SHORTEST_RESPELLED or not key.isalpha():
        return key
    for pattern, replacement in _tables().rules:
        if pattern.search(key):
            key = pattern.sub(replacement, key)
    return key.replace("e", "i").replace("o", "u") if _tables().loose_vowels.match(key) else key


@lru_cache(maxsize=1 << 15)
def given_name_key(key: str) -> str:
    """Beside a surname less has to agree: Mike is Michael, and Ahmed is Ahmad. Maria is not Mario."""
    if listed := _equivalents(_tables().variants, _given).get(key := loose_key(key)):
        return listed
    return _INNER_VOWELS.sub("*", key) if len(key) >= SHORTEST_RESPELLED else key


def base_forms(word: str, lang: str) -> list[str]:
    """What a folded word may stand for, by its longest case ending."""
    if endings := case_endings(lang):
        for cut in range(max(len(word) - LONGEST_ENDING, 1), len(word)):
            if (plain := endings.get(word[cut:])) is not None:
                forms = (word[:cut] + ending for ending in plain)
                return [form for form in forms if form != word and len(form) >= SHORTEST_BASE]
    return []


@lru_cache(maxsize=256)
def case_endings(lang: str) -> dict[str, list[str]]:
    data = language(lang).data("names") if lang else {}
    return {**data.get("case_endings", {}), **data.get("doubtful_case_endings", {})}


def _key(word: str) -> str:
    if not word.isascii():
        word = unaccent(word).replace("ου", "ou").translate(_tables().letters)
    return loose if _tables().transliterated.match(loose := loose_key(word)) else word


def _given(word: str) -> str:
    return loose_key(_key(word))


@cache
def _equivalents(groups: str, key_of: Callable[[str], str]) -> dict[str, str]:
    """From the key of each word to that of the first in its group."""
    keys = [list(map(key_of, group.split())) for group in fold(groups).split(",")]
    return {key: group[0] for group in keys for key in group}
