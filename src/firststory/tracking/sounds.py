"""Rough spellings that a word keeps across scripts and inflections: Lombok, Lomboku and Ломбок."""

import re
from functools import lru_cache

from firststory.analysis.characters import fold, unaccent

_CYRILLIC = (
    "аa бb вv гg ґg дd ђd еe єe жz зz ѕz иi іi јi кk лl љl мm нn њn оo пp рr сs тt ћc уu фf хh цc чc џz шs щs ъa ыi ь "
    "эe юu яa"
)
_GREEK = "αa βv γg δd εe ζz ηi θt ιi κk λl μm νn ξks οo πp ρr σs τt υi φf χh ψps ωo"
_LATIN = "wv xks qk yi ji"
_LETTERS = str.maketrans({pair[0]: pair[1:] for pair in f"{_CYRILLIC} {_GREEK} {_LATIN}".split()})
_DIGRAPHS = {"sch": "s", "sh": "s", "sz": "s", "zh": "z", "cz": "c", "rz": "r", "ph": "f", "th": "t", "kh": "h"}
_DIGRAPH, _HARD_C = re.compile("|".join(_DIGRAPHS)), re.compile("c(?=[aouklrt])")
_DOUBLED = re.compile(r"(.)\1+")
_COARSE = str.maketrans("eiouzg", "aaaash")
_OPENING = re.compile("(?:a?[^a]){3,4}")
OPENING_LETTERS = 5


@lru_cache(maxsize=1 << 16)
def sounds_of(word: str) -> tuple[str, str]:
    """The word's first letters in Latin script, and its first consonants with all vowels alike. Either may be empty."""
    spelled = _HARD_C.sub("k", _DIGRAPH.sub(lambda found: _DIGRAPHS[found[0]], unaccent(fold(word))))
    latin = _DOUBLED.sub(r"\1", spelled.translate(_LETTERS))
    # "ch" is Ч in English and Х in Czech, so each spelling takes one reading.
    opening = latin.replace("ch", "c")[:OPENING_LETTERS].rstrip("aeiou")
    skeleton = _OPENING.match(_DOUBLED.sub(r"\1", latin.replace("ch", "h").translate(_COARSE)))
    return opening if len(latin) > 3 else "", f"~{skeleton[0]}" if skeleton else ""
