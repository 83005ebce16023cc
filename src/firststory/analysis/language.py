"""A language: a folder of data files under `languages/`, each optional, with its word frequencies."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import Stemmer

from firststory.analysis.characters import fold, unaccent
from firststory.kernels.hashes import key_of

if TYPE_CHECKING:  # summaries read these tables too, and must not load numba
    from firststory.kernels.compiler import Array

_KEPT_BITS = np.uint64(24)


@dataclass(frozen=True)
class Background:
    """How common each stem is in ordinary news."""

    prefixes: Array = field(default_factory=lambda: np.zeros(1, np.uint64))
    """The top 40 bits of each stem's key, sorted."""
    story_shares: Array = field(default_factory=lambda: np.zeros(1, np.float16))

    @classmethod
    def of(cls, terms: Array, shares: Array) -> Background:
        order = np.argsort(terms)
        return cls(terms[order] >> _KEPT_BITS, shares[order].astype(np.float16))

    @classmethod
    def load(cls, path: Path) -> Background:
        if not path.exists():
            return cls()
        with np.load(path) as arrays:
            return cls(arrays["gaps"].cumsum(dtype=np.uint64), arrays["shares"])

    def save(self, path: Path) -> None:
        np.savez_compressed(path, gaps=np.diff(self.prefixes, prepend=np.uint64(0)), shares=self.story_shares)

    def __bool__(self) -> bool:
        return len(self.prefixes) > 1

    def shares(self, terms: Array) -> Array:
        """The share of stories that hold each stem; zero for one that is too rare to be listed."""
        wanted = terms >> _KEPT_BITS
        at = np.minimum(self.prefixes.searchsorted(wanted), len(self.prefixes) - 1)
        return np.where(self.prefixes[at] == wanted, self.story_shares[at], 0)

    def shares_of(self, stems: Sequence[str]) -> list[float]:
        """As `shares`, but from a few spelled-out stems, and without loading numba."""
        return list(self.shares(np.array(list(map(key_of, stems)), np.uint64)).tolist())


FOLDER = Path(__file__).with_name("languages")


class Language:
    def __init__(self, code: str, *, stop_words: bool = True, stemming: bool = True) -> None:
        self.code, self._stemming = code, stemming
        words = self.data("words")
        self.stop_words = frozenset(fold(words.get("stop_words", "")).split() if stop_words else ())
        self.abbreviations = frozenset(fold(words.get("abbreviations", "")).split())
        self._accents_are_foreign = words.get("accents_are_foreign", False)
        try:
            self._stemmer = Stemmer.Stemmer(words.get("stemmer", code), 0)
        except KeyError:  # Snowball does not know it, so its words stay whole
            self._stemmer = None

    @property
    def is_stemmed(self) -> bool:
        return self._stemmer is not None and self._stemming

    def data(self, topic: str) -> dict[str, Any]:
        """The contents of `languages/<code>/<topic>.toml`, or nothing."""
        path = FOLDER / self.code / f"{topic}.toml"
        return tomllib.loads(path.read_text(encoding="utf-8")) if self.code in supported() and path.exists() else {}

    @cached_property
    def background(self) -> Background:
        listed = self._stemming and self.code in supported()  # the tables hold stems
        return Background.load(FOLDER / self.code / "background.npz") if listed else Background()

    @cached_property
    def templates(self) -> list[tuple[str, re.Pattern[str]]]:
        """Each with its longest fixed part, which is quick to look for. Sites of any language use the English ones."""
        own = [_template(line) for line in self.data("words").get("templates", ())]
        return own if self.code == "en" else own + language("en").templates

    @cached_property
    def cut_templates(self) -> frozenset[str]:
        """What is left of a template where a feed cuts its texts at a fixed length: "Continue rea"."""
        openings = (line.partition("*")[0] for line in self.data("words").get("templates", ()))
        own = frozenset(one[:length] for one in openings for length in range(_SHORTEST_CUT, len(one)))
        return own if self.code == "en" else own | language("en").cut_templates

    def stem(self, folded: list[str], bare: list[str]) -> list[str]:
        """Stems without accents, from the same words with and without them."""
        if self._stemmer is None or not self._stemming:
            return bare
        stems = self._stemmer.stemWords(bare if self._accents_are_foreign else folded)
        return unaccent("\n".join(stems)).split("\n")


_SHORTEST_CUT = 6
_FEW_WORDS = r"(?:[^\n,.]|\.(?! )){0,80}"


@lru_cache(256)
def language(code: str) -> Language:
    """A shared one. Its stemmer is for one thread at a time."""
    return Language(code)


def _template(line: str) -> tuple[str, re.Pattern[str]]:
    """It must open a sentence and end its line. A * at its end stands for a few words, and no sentence may follow.

    Feeds often leave out the full stop before a footer. Its capital then opens a sentence, unless it is in Title Case.
    """
    parts = line.split("*")
    first, *others = map(re.escape, line.removesuffix("*").split("*"))
    openings = ("^", r"[.!?…\]”\"] ", r"[.!?…\]]", " " if re.match("[A-Z][a-z]+ [a-z]", line) else "  ")
    # A pattern that starts with fixed text is found many times faster.
    start = f"{first}(?:{'|'.join(f'(?<={opening}{first})' for opening in openings)})"
    pattern = ".{0,300}".join([start, *others]) + _FEW_WORDS * line.endswith("*") + "[.…»→> ]{0,9}$"
    return max(parts, key=len), re.compile(pattern, re.MULTILINE)


@cache
def supported() -> frozenset[str]:
    """The codes of the languages that have a folder."""
    return frozenset(path.name for path in FOLDER.iterdir())
