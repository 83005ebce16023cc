"""When two links are the same link."""

import re

_PREFIX = re.compile(r"^(https?:)?//(www\.)?", re.IGNORECASE)
_TRACKER = re.compile(r"utm_|mc_[ce]id=|at_(medium|campaign)=|(fbclid|gclid|dclid|msclkid|igshid|ocid|cmpid|smid)=")


def canonical_url(url: str) -> str:
    """The link without its scheme, "www.", tracking parameters and final slash. For comparing, not for fetching.

    The fragment stays, because live blogs give each of their posts one.
    """
    address, _, fragment = _PREFIX.sub("", url.strip()).partition("#")
    address, _, query = address.partition("?")
    host, slash, path = address.rstrip("/").partition("/")
    kept = "&".join(sorted(pair for pair in query.split("&") if pair and not _TRACKER.match(pair))) if query else ""
    return f"{host.lower()}{slash}{path}{kept and '?'}{kept}{fragment and '#'}{fragment}"
