"""Which sources are one publisher: "BBC News" is bbc.co.uk, and so is news.bbc.co.uk.

The keys are in the store's index, so they may change only together with a migration that starts a REINDEX.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from firststory.files.publishers import host_of

_HOST = re.compile(r"(?:\w+://)?(?:www\.)?((?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24})(?:[:/?#]\S*)?")
_SUFFIXES = re.compile(
    "ac|co|com|edu|europa|gc|go|gob|gouv|gov|govt|gv|mil|ne|net|nhs|nic|or|org|police"
    "|beehiiv|blogspot|ghost|github|hatenablog|indiatimes|livejournal|medium|substack|tumblr|typepad|wordpress"
)
"""Labels that many publishers have between their name and its ending, as in bbc.co.uk and ann.substack.com."""
_ORDINARY = re.compile(r"^the(?=...)|(?<=...)news$")
_EDITION = re.compile(r"(?<=\w) ?\(.*| [-–|»>] .*")
"""As in "The Guardian (London)" and "BBC News - World"."""


class Publishers:
    """Gives all the sources of one publisher one name, which is its host if that is among them.

    It is made from each story's source and link. A story that names no source goes by its link's host.
    """

    def __init__(self, stories: Iterable[tuple[str, str]]) -> None:
        self._names = {"": ""}
        spellings, links = defaultdict[str, list[str]](list), defaultdict[str, Counter[str]](Counter)
        sites: dict[str, str] = {}
        for (source, link), count in Counter((name or host_of(url), host_of(url)) for name, url in stories).items():
            if host := _host(source):
                sites.setdefault(host, source.strip())
            elif source.strip():
                links[_identity(source)][link] += count
            spellings[_identity(source)].append(source)

        def top(host: str) -> str:
            return next((domain for domain in reversed(keys_of(host)) if domain in sites), "")

        alike = defaultdict[str, set[str]](set)
        for site in sites:
            for key in keys_of(site):
                alike[key].add(top(site))
        linked = {name: max(hosts, key=hosts.__getitem__) for name, hosts in links.items()}
        linking = Counter(map(top, linked.values()))
        for identity, sources in spellings.items():
            if identity in linked:
                link, keys = _host(linked[identity]), sought(_EDITION.sub("", sources[0]))
                site, found = top(link), {one for key in keys for one in alike.get(key, ())}
                if not set(keys).isdisjoint(keys_of(link)):  # its own site: "ABC News" at abcnews.go.com is not abc.es
                    found = {one for one in found if _own_labels(one)[-1] == _own_labels(link)[-1]}
                # "The Independent" may be two sites, and a portal carries many publishers.
                if site not in found and (found or linking[site] > 1):
                    site = found.pop() if len(found) == 1 else ""
            else:
                site = top(identity)
            self._names.update(dict.fromkeys(sources, sites[site] if site else _common_name(sources)))

    def __call__(self, source: str, url: str = "") -> str:
        return self._names[source or host_of(url)]


@lru_cache(1 << 12)
def marks_of(source: str, host: str) -> frozenset[str]:
    """Sources that share none of these are not one publisher."""
    return frozenset([_identity(source), *keys_of(source), *sought(_EDITION.sub("", source)), *keys_of(host)])


@lru_cache(1 << 12)
def keys_of(source: str) -> tuple[str, ...]:
    """A story's keys: the domains above its own, and the names in it."""
    if not (host := _host(source)):
        return tuple(f"named {name}" for name in dict.fromkeys(map(_name, (source, _EDITION.sub("", source)))) if name)
    labels, own = host.split("."), _own_labels(host)
    # The first label may be a section, such as "english", or the publisher, as in gazzetta.gelocal.it.
    return *(".".join(labels[at:]) for at in range(len(own))), *(f"at {_name(name)}" for name in own)


@lru_cache(1 << 12)
def sought(typed: str) -> tuple[str, ...]:
    """A domain finds no other domain of that name, since independent.ie is not independent.co.uk."""
    if host := _host(typed):
        return host, f"named {_name(_own_labels(host)[-1])}"
    words = [word for word in _words(typed) if word != "the"]
    shortened = [f"at {initials(typed)[:-1]}{words[-1]}"] if len(words) > 2 else []  # nytimes.com
    return *shortened, f"at {_name(''.join(words))}", f"at {_name(typed)}", f"named {_name(typed)}"


def initials(name: str) -> str:
    return "".join(word[0] for word in _words(name) if word != "the")


@lru_cache(1 << 12)
def _identity(source: str) -> str:
    return _host(source) or f"named {_name(_EDITION.sub('', source)) or source.strip()}"


def _common_name(sources: list[str]) -> str:
    """The first spelling, without its edition if there are several."""
    name = sources[0] if len(set(map(_name, sources))) == 1 else _EDITION.sub("", sources[0])
    return unicodedata.normalize("NFC", name).strip()


def _host(text: str) -> str:
    return found[1] if (found := _HOST.fullmatch(text.strip().casefold())) else ""


def _own_labels(host: str) -> list[str]:
    labels = host.split(".")[:-1]
    while len(labels) > 1 and _SUFFIXES.fullmatch(labels[-1]):
        labels.pop()
    return labels


def _name(text: str) -> str:
    """Zeit Online is Zeit, but TODAYonline is not Today."""
    words = _words(text)
    return _ORDINARY.sub("", "".join(words[:-1] if words[1:][-1:] == ["online"] else words))


def _words(text: str) -> list[str]:
    """Without case and accents."""
    if text.isascii():
        return re.findall("[a-z0-9]+", text.lower())
    from firststory.analysis import characters  # it loads numpy

    return list(map(characters.unaccent, characters.split_words(characters.fold(text))))
