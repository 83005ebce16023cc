"""Spellings that a search takes as equal."""

import re
import unicodedata
from functools import lru_cache

# These say what is indexed, and a row is deleted by indexing it again: change them only with a migration.
_INVISIBLE = re.compile("[\0\xad\u200b-\u200f\u2060\ufeff\u0591-\u05c7\u064b-\u0652]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ß": "ss", "ё": "е"}
_LETTERS |= {letter.upper(): plain.upper() for letter, plain in _LETTERS.items() if letter not in "ßı"}
_LETTER = re.compile(f"[{''.join(_LETTERS)}]")
_SPECIAL = re.compile("[^\x01-\x7f‘’“”–—£€]")
_ACCENTS = re.compile("[\u0300-\u036f]")


def plain(text: str) -> str:
    """Text as it is indexed. Scripts without spaces are indexed by the character, and searched as phrases."""
    if not _SPECIAL.search(text):
        return text
    text = _LETTER.sub(lambda found: _LETTERS[found[0]], unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)))
    return _UNSPACED.sub(r" \g<0> ", text)


def has_name(text: str, names: str) -> bool:
    """Whether any of these words, joined by "|", occurs other than all in small letters, as Shell and eBay do."""
    return not all(map(str.islower, _any_word(names).findall(without_accents(text))))


@lru_cache(256)
def _any_word(words: str) -> re.Pattern[str]:
    alternatives = dict.fromkeys(map(re.escape, without_accents(words).split("|")))
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b", re.IGNORECASE)


def without_accents(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", plain(text)))
