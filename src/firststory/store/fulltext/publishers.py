"""The keys by which a publisher is found: "BBC" finds bbc.co.uk and "BBC News", and nytimes.com finds its subdomains.

They are in the index, so they may change only together with a migration that starts a REINDEX.
"""

import re
from functools import lru_cache

from firststory.store.fulltext.index_text import words_of

_HOST = re.compile(r"(?:\w+://)?(?:www\.)?((?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24})(?:[:/?#]\S*)?")
_SUFFIXES = frozenset(["ac", "co", "com", "edu", "go", "gov", "ne", "net", "or", "org"])
"""Labels that stand between a name and its ending, as in bbc.co.uk and abcnews.go.com."""
_ORDINARY = re.compile(r"^the(?=...)|(?<=...)(?:news|online)$")


def keys_of(source: str) -> list[str]:
    """A story's keys: the domains above its own, and the names in it."""
    if not (host := _host(source)):
        return [f"named {name}" for name in [_name(source)] if name]
    labels, own = host.split("."), _own_labels(host)
    # The first label may be a section, such as "english", or the publisher, as in timesofindia.indiatimes.com.
    return [*(".".join(labels[at:]) for at in range(len(own))), *(f"at {_name(name)}" for name in own)]


@lru_cache(1 << 12)
def sought(typed: str) -> tuple[str, ...]:
    """A domain finds no other domain of that name, since independent.ie is not independent.co.uk."""
    if host := _host(typed):
        return host, f"named {_name(_own_labels(host)[-1])}"
    words = [word for word in words_of(typed) if word != "the"]
    shortened = [f"at {initials(typed)[:-1]}{words[-1]}"] if len(words) > 2 else []  # nytimes.com
    return *shortened, f"at {_name(typed)}", f"named {_name(typed)}"


def initials(name: str) -> str:
    return "".join(word[0] for word in words_of(name) if word != "the")


def _host(text: str) -> str:
    return found[1] if (found := _HOST.fullmatch(text.strip().casefold())) else ""


def _own_labels(host: str) -> list[str]:
    labels = host.split(".")
    return labels[:-2] if len(labels) > 2 and labels[-2] in _SUFFIXES else labels[:-1]


def _name(text: str) -> str:
    return _ORDINARY.sub("", "".join(words_of(text)))
