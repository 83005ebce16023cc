"""Which addresses may be fetched, and how they are shown. Nothing here touches the network."""

import re
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import parse_qsl, quote, unquote, urlsplit, urlunsplit

from firststory.core.errors import Command, OptionError, Remedy

LONGEST_URL = 4000
_PARAMETER = re.compile(r"(?<![^&;])([^=&;]+)=[^&;]+")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_WORD = re.compile(
    r"\w*(token|secret(?!ar)|passw|pwd|credential|signature|auth(?!or)|authori[sz]ation|apikey|accesskey)\w*"
    r"|(?!(mon|don|tur|hoc|joc|whis)key)\w*keys?(id|code|hash)?"
    r"|(user|api|app|feed|rss)?(pass(code|phrase|hash)?|sig(n|ned)?|creds?)"
)
_QUOTED_ADDRESS = re.compile(r"(?<=://)(?:[^/?\s]*@)?([^/?#\s)]*)\S*?(?=\)?(?:\s|$))")
# The first choice is a password with a / or ? that should have been escaped.
_LOGIN = re.compile(r"(?<=://)[^/:@\[]*:(?!\d+[/?])[^@]*@(?![^/?]*@)|(?<=://)[^/?]*@|^[^/]*@")
_FEED_NAME = re.compile(r"(?i)(?<![a-z])(rss|atom|feeds?)(?![a-z])|\.(xml|rdf|json)(\?|$)")
_NAT64 = ip_network("64:ff9b::/96")


def feed_url(typed: str) -> str:
    """An address as a person typed or pasted it, made ready to fetch."""
    url = re.sub(r"(?i)^feed:(//)?", "", typed.strip().strip("<>"))
    if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?(/|\?|$)", url) and not re.fullmatch(r"[^/]*\.(xml|rss|atom|opml|json)", url):
        url = f"https://{url}"
    if not is_web(url):
        raise OptionError(
            f"{shown(url)[:200]} is not an http or https address.", Remedy("To read a file", Command.INGEST)
        )
    if "***@" in url or any(value == "***" and _is_secret(name) for name, value in parse_qsl(urlsplit(url).query)):
        raise OptionError(f"{shown(url)[:200]} has *** in place of its password or key. Give the whole address.")
    return urlunsplit(urlsplit(url)._replace(fragment=""))


def is_named_like_a_feed(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_FEED_NAME.search(f"{parts.path}?{parts.query}"))


def is_named_like_a_page(url: str) -> bool:
    """As is a site's list of its feeds, such as /rss-feeds/ or /help/rss.html."""
    return bool(re.search(r"(?i)(feeds/?|\.html?)$", urlsplit(url).path))


def with_secrets_of(stored: str, typed: str) -> str:
    """Fill in each *** of an address that was edited as it is shown. Secrets never move to another server."""
    if not (is_web(typed) and same_server(stored, typed)):
        return typed
    old, new = urlsplit(stored), urlsplit(typed)
    login, at, _ = old.netloc.rpartition("@")
    pairs = {pair[1]: pair[0] for pair in _PARAMETER.finditer(old.query)}
    query = _PARAMETER.sub(lambda pair: pairs.get(pair[1], pair[0]) if pair[0].endswith("=***") else pair[0], new.query)
    return urlunsplit(new._replace(netloc=new.netloc.replace("***@", login + at), query=query))


def with_login(url: str, user: str | None, password: str | None) -> str:
    """None keeps that part of the login as it is. An empty user and password remove it."""
    if user is None and password is None:
        return url
    parts = urlsplit(url)
    user = parts.username or "" if user is None else quote(user, safe="", errors="replace")
    password = parts.password or "" if password is None else quote(password, safe="", errors="replace")
    login = f"{user}:{password}@" if user or password else ""
    return urlunsplit(parts._replace(netloc=login + host(url)))


def with_login_of(typed: str, link: str) -> str:
    """A link, with the user's login if it stays on the user's server."""
    login, at, _ = urlsplit(typed).netloc.rpartition("@") if same_server(typed, link) else ("", "", "")
    return urlunsplit(urlsplit(link)._replace(netloc=login + at + host(link)))


def is_web(url: str) -> bool:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return valid and len(url) <= LONGEST_URL and url.isprintable() and " " not in parts.netloc


def shown(url: str) -> str:
    """With a user, a password and any parameter that is named like a secret hidden."""
    address, mark, query = _LOGIN.sub("***@", url).partition("?")
    return address + mark + _PARAMETER.sub(lambda pair: f"{pair[1]}=***" if _is_secret(pair[1]) else pair[0], query)


def _is_secret(name: str) -> bool:
    return any(_SECRET_WORD.fullmatch(word.lower()) for word in _NAME_WORD.findall(unquote(name)))


def host(url: str) -> str:
    return urlsplit(without_login(url)).netloc


def hosts_only(text: str, *urls: str) -> str:
    """Text in which every address is cut down to its host, and which quotes no path or query of `urls`."""
    text = _QUOTED_ADDRESS.sub(r"\1", text)
    for parts in map(urlsplit, urls):
        for part in (parts.path, unquote(parts.path), parts.query, unquote(parts.query)):
            if len(part) > 1:
                text = text.replace(part, "…")
    return text


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2]))


def same_server(typed: str, other: str) -> bool:
    """Whether a link stays on the server that the user chose, counting a step up from http to https."""
    ours, theirs = urlsplit(typed), urlsplit(other)
    default = {"http": 80, "https": 443}
    ports = ours.port or default[ours.scheme], theirs.port or default[theirs.scheme]
    same_port = ports[0] == ports[1] and ours.scheme == theirs.scheme
    return ours.hostname == theirs.hostname and (same_port or (ports == (80, 443) and theirs.scheme == "https"))


def is_public(address: str) -> bool:
    """False for loopback, private, link-local, multicast and reserved addresses, also when wrapped in IPv6."""
    parsed = ip_address(address.partition("%")[0])
    if isinstance(parsed, IPv6Address):
        inner = ip_address(int(parsed) & 0xFFFFFFFF) if parsed in _NAT64 else parsed.ipv4_mapped or parsed.sixtofour
        if inner:
            return is_public(str(inner))
        if parsed.is_site_local:
            return False
    return parsed.is_global and not (parsed.is_multicast or parsed.is_reserved)
