"""Text as the index holds it: each word without case and accents, and each word's stem in the story's language.

A row is deleted by indexing it again, so this may change only together with a migration that starts a REINDEX.
"""

import re
from collections.abc import Callable
from functools import lru_cache

MOST_PIECES = 100_000
"""A table of pieces is emptied when it passes this size."""
_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
# In UTF-8: dashes, curly quotes and the ellipsis. Without them most English is ASCII, which needs no table.
_PUNCTUATION = re.compile(b"\xe2\x80[\x90-\xa6]")
# A dictionary cuts a few of these characters differently from a sentence of them, so they are searched as phrases.
_HAN_OR_KANA = re.compile("[\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")


class _Pieces(dict[str, str]):
    """What each piece of text between ASCII's spaces and marks becomes. Pieces repeat, so each is analysed once."""

    def __init__(self, code: str | None) -> None:
        from firststory.analysis.language import language

        self._stem: Callable[[list[str], list[str]], list[str]] | None = language(code).stem if code else None

    def __missing__(self, piece: str) -> str:
        if len(self) > MOST_PIECES:
            self.clear()
        folded, words = ([piece], [piece]) if piece.isascii() else _split(piece)
        self[piece] = tokens = " ".join(self._stem(folded, words) if self._stem and words else words)
        return tokens


@lru_cache(maxsize=1 << 10)  # a new piece is asked for as a word, and then for its stem
def _split(piece: str) -> tuple[list[str], list[str]]:
    """Its words without case, and then without accents too."""
    from firststory.analysis import characters  # it loads NumPy, which ASCII can do without

    folded = characters.split_words(_HAN_OR_KANA.sub(r" \g<0> ", characters.fold(piece)))
    return folded, list(map(characters.unaccent, folded))


@lru_cache(maxsize=64)
def _table(code: str | None) -> _Pieces:
    return _Pieces(code)


def _spaced(text: str) -> str:
    return _PUNCTUATION.sub(b" ", text.encode(errors="replace")).translate(_SPACED).decode()


def _tokens(spaced: str, code: str | None = None) -> str:
    """The stems in this language, or without one the words."""
    if code:
        return " ".join(map(_table(code).__getitem__, spaced.split()))
    if spaced.isascii():
        return spaced
    table = _table(None)
    return " ".join([piece if piece.isascii() else table[piece] for piece in spaced.split()])


def pieces_of(indexed: str) -> list[str]:
    """The tokens that the index takes from a text or a query that is already in its form."""
    return _spaced(indexed).split()


def words_of(text: str) -> list[str]:
    """Without case and accents."""
    return _tokens(_spaced(text)).split()


def stems_of(text: str, code: str) -> list[str]:
    return _tokens(_spaced(text), code).split()


def indexed(text: str, code: str) -> tuple[str, str]:
    """Its words and its stems. Most stems are words of the text too, and then share their entry in the index."""
    spaced = _spaced(text)
    return _tokens(spaced), _tokens(spaced, code) if is_stemmed(code) else ""


def language_facet(code: str) -> str:
    """It keeps the stems of one language from matching those of another."""
    return f"l{code}0"


@lru_cache(maxsize=256)
def is_stemmed(code: str) -> bool:
    from firststory.analysis.language import language

    return language(code).is_stemmed


def libraries() -> str:
    """The versions of those that decide what is indexed."""
    import icu4py
    import Stemmer

    return f"PyStemmer {Stemmer.version()}, ICU {icu4py.icu_version}"
