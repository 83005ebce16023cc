"""The wordings that give away a live blog, a teaser, an advert or a blurb, from each language's `cues.toml`."""

import re
from functools import lru_cache
from typing import Literal

from firststory.analysis.language import language

Cue = Literal["live", "teaser", "advert", "blurb", "sequel"]


def has_cue(text: str, cue: Cue, code: str) -> bool:
    return bool(_pattern(cue, code).search(text.lower().replace("’", "'")))


@lru_cache(256)
def _pattern(cue: Cue, code: str) -> re.Pattern[str]:
    codes = {code} if cue == "sequel" else {code, "en"}
    patterns = sorted(pattern for one in codes for pattern in language(one).data("cues").get(cue, ()))
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns) or '(?!)'})")


@lru_cache(256)
def openers(code: str) -> frozenset[str]:
    return frozenset(language(code).data("cues").get("openers", "").split())
