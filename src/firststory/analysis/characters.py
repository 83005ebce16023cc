"""What each Unicode character means to the scanner, and how spellings of one word are made equal."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # the gazetteer folds names too, and must not load numba
    from firststory.kernels.compiler import Array

SPACE, NEWLINE, MARK, LETTER, JOINER, UNSPACED, UNSEEN = range(7)
"""A JOINER (an accent, a soft hyphen) only continues a word. UNSPACED letters need a dictionary to find words."""

KINDS = np.full(0x110000, UNSEEN, np.uint8)
"""The kind of each code point. `classify` fills it on demand, because filling it all takes half a second."""

_BLOCK = 256
_NEWLINES = "\n\r\v\f\x85\u2028\u2029"
_UNSPACED_SCRIPTS = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "HALFWIDTH KATAKANA",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
)
FIRST_UNSPACED = "\u0e00"
"""From Thai on, most scripts put no space between words or before their endings."""
_INVISIBLE = re.compile("[\xad\u034f\u061c\u0640\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_LOOKALIKES = dict.fromkeys("‘’‚‛ʼ`", "'") | dict.fromkeys("“”„«»", '"') | {"‐": "-", "−": "-", "—": "–", "―": "–"}
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"}
_LOOKALIKE, _STROKE = (re.compile(f"[{''.join(letters)}]") for letters in (_LOOKALIKES, _STROKED))


def classify(characters: "Array") -> None:
    """Make sure that KINDS knows these code points."""
    # Fill whole blocks, so that this is seldom needed: each call makes the scanner read its batch again.
    beyond = characters[characters >= _BLOCK]
    probes = np.append(beyond, 0)  # the zero stands for the first block, which nearly every text needs
    for block in set((probes[KINDS[probes] == UNSEEN] // _BLOCK).tolist()):
        points = range(block * _BLOCK, (block + 1) * _BLOCK)
        KINDS[points.start : points.stop] = [_kind(chr(point)) for point in points]


@lru_cache(maxsize=1 << 14)
def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in _NEWLINES:
        return NEWLINE
    if category[0] == "M" or category == "Cf":
        return JOINER
    if category[0] in "ZC":
        return SPACE
    if category[0] not in "LN" or character in _LOOKALIKES:
        return MARK
    return UNSPACED if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else LETTER


class _Spaced(dict[int, str]):
    """For `str.translate`: whatever is no part of a word becomes a space."""

    def __missing__(self, point: int) -> str:
        self[point] = kept = chr(point) if _kind(chr(point)) >= LETTER else " "
        return kept


_SPACED = _Spaced()


def split_words(text: str) -> list[str]:
    """The words that the scanner finds, for a short text and without numba."""
    return [word for run in text.translate(_SPACED).split() for word in segments(run) if is_word(word)]


def segments(run: str) -> list[str]:
    """A run of letters, cut into words by ICU's dictionaries if its script has no spaces."""
    if not is_unspaced(run):
        return [run]
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(run, "en"))


def is_unspaced(text: str) -> bool:
    return max(text, default="") >= FIRST_UNSPACED and any(_kind(character) == UNSPACED for character in text)


def is_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def without_invisibles(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def fold(text: str) -> str:
    """Normalise letter case, Unicode forms, quotes and dashes. Accents stay."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", without_invisibles(text)).replace("İ", "I")
    return _LOOKALIKE.sub(lambda found: _LOOKALIKES[found[0]], text.casefold())


def unaccent(folded: str) -> str:
    """Leixões as Leixoes: how a writer without those letters would spell it."""
    if folded.isascii():
        return folded
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", folded)))
    return _STROKE.sub(lambda found: _STROKED[found[0]], bare)
