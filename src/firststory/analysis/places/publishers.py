"""The country in which a story was published, from its web address or its source."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from firststory.core.story import Story

_HOST = re.compile(r"(?:\w+://)?([\w.-]{1,250}\.[a-z]{2,20})(?:[:/?]|$)", re.IGNORECASE)
_NATIONAL_DOMAINS = {"uk": "GB", "gov": "US", "edu": "US", "mil": "US"}
_GENERIC_DOMAINS = frozenset(
    ["AI", "AM", "CC", "CO", "EU", "FM", "GG", "IO", "LA", "LY", "ME", "NU", "SH", "TK", "TO", "TV", "WS"]
)


def publishers_country(story: Story) -> str:
    """The ISO 3166 code of a listed publisher or of a country domain such as .nz, or nothing."""
    for address in (story.url, story.source):
        if (host := _HOST.match(address)) and (code := _country_of(host[1])):
            return code
    return ""


@lru_cache(1 << 12)
def _country_of(host: str) -> str:
    labels = host.lower().split(".")
    if listed := _listed().get(".".join(labels[-2:])):
        return listed
    code = _NATIONAL_DOMAINS.get(labels[-1], labels[-1].upper())
    is_generic = code in _GENERIC_DOMAINS and labels[-2] not in ("com", "gov", "org")  # .co, but not .com.co
    return code if len(code) == 2 and not is_generic else ""


@cache
def _listed() -> dict[str, str]:
    table = tomllib.loads(Path(__file__).with_name("publishers.toml").read_text(encoding="utf-8"))
    return {name if "." in name else f"{name}.com": code for code, names in table.items() for name in names.split()}
