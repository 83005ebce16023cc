"""A language is a folder of data files under `languages/`. Each file is optional."""

import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import Stemmer

from firststory.analysis.background import Background
from firststory.analysis.characters import fold, unaccent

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

    def data(self, topic: str) -> dict[str, Any]:
        """The contents of `languages/<code>/<topic>.toml`, or nothing."""
        path = FOLDER / self.code / f"{topic}.toml"
        return tomllib.loads(path.read_text(encoding="utf-8")) if self.code in _folders() and path.exists() else {}

    @cached_property
    def background(self) -> Background:
        listed = self._stemming and self.code in _folders()  # the tables hold stems
        return Background.load(FOLDER / self.code / "background.npz") if listed else Background()

    def stem(self, folded: list[str], bare: list[str]) -> list[str]:
        """Stems without accents, from the same words with and without them."""
        if self._stemmer is None or not self._stemming:
            return bare
        stems = self._stemmer.stemWords(bare if self._accents_are_foreign else folded)
        return unaccent("\n".join(stems)).split("\n")


@cache
def _folders() -> frozenset[str]:
    return frozenset(path.name for path in FOLDER.iterdir())
