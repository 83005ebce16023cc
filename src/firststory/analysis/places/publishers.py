"""Where a story was published, as far as its web address tells."""

import re

from firststory.story import Story

_COUNTRY_DOMAIN = re.compile(r"(?:\w+://)?[\w.-]+\.([a-z]{2})(?:[:/?]|$)", re.IGNORECASE)
_SOLD_ABROAD = frozenset(
    ["AI", "AM", "CC", "CO", "FM", "GG", "IO", "LA", "LY", "ME", "NU", "SH", "TK", "TO", "TV", "WS"]
)


def publishers_country(story: Story) -> str:
    """The ISO 3166 code of a country domain such as .nz, or nothing."""
    domain = _COUNTRY_DOMAIN.match(story.url) or _COUNTRY_DOMAIN.match(story.source)
    code = domain[1].upper() if domain else ""
    return "GB" if code == "UK" else "" if code in _SOLD_ABROAD else code
