"""One message to one address, through Apprise. For most services the address is a secret, and is never shown."""

import logging
import re
import threading
from collections.abc import Iterable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit, urlunsplit

from firststory.core.errors import OptionError
from firststory.core.wording import joined, one_line, shortened
from firststory.monitor.feeds.addresses import is_web
from firststory.store.records import Alert

if TYPE_CHECKING:
    from apprise import NotifyBase

    from firststory.monitor.queries.digest import Digest

SHORTEST_PAGE = 1500
"""A service that takes fewer characters in a message gets only a digest's top headlines, and not a flood of parts."""
MAIL_PAGE = 30_000
"""A chat service that takes HTML has only a few tags, and a lower limit than this."""

_WITH_PLAIN_HOSTS = re.compile(r"(?:json|xml|form|mailto|apprise|gotify)s?://(?:[^/?]*@)?([\w.:-]+)(?:[/?][^@]*)?")


class Fault(Enum):
    MESSAGE = auto()
    """The address is up, and will not take this message."""
    ADDRESS = auto()
    UNCLEAR = auto()


class Failure(NamedTuple):
    error: str
    fault: Fault


def hidden(target: str) -> str:
    host = _WITH_PLAIN_HOSTS.fullmatch(target)
    scheme = re.match(r"\w{1,20}(?=://)", target)
    return f"{scheme[0] if scheme else '?'}://{f'{host[1]}/' if host else ''}…"


def checked(targets: Iterable[str]) -> tuple[str, ...]:
    """A web address is a webhook that takes JSON, unless Apprise knows it as some service's."""
    listed = []
    for target in filter(None, map(str.strip, targets)):
        if is_web(target) and _service(target) is None:
            target = _as_webhook(target)
        if _service(target) is None:
            raise OptionError(
                f"Apprise cannot send to {hidden(target)} Write the address like https://HOST/PATH, ntfy://TOPIC "
                "or mailto://USER:PASSWORD@HOST."
            )
        listed.append(target)
    return tuple(dict.fromkeys(listed))


def message(alert: Alert) -> tuple[str, str]:
    """A title and a body. The link comes early, because some services cut a long body short."""
    url = _inert_link(alert.url)
    why = f"{alert.watch_label}: {alert.reason}"
    origin = joined(alert.source, f"event {alert.event}", f"watch {alert.watch}")
    return _inert(alert.title)[:250], joined(_inert(why), url, _inert(alert.excerpt), _inert(origin), by="\n")


class Sender:
    """For one address. Apprise spaces the messages of one sender as its service asks."""

    def __init__(self, target: str) -> None:
        self._service, self._shown = _service(target), hidden(target)

    def send_digest(self, digest: "Digest") -> Failure | None:
        """As HTML to mail, and else as text, in parts if need be."""
        from apprise import NotifyFormat, OverflowMode

        title, service = shortened(_inert(digest.subject), 200), self._service
        if service is None or (service.resolve_format() == NotifyFormat.HTML and service.body_maxlen >= MAIL_PAGE):
            return self.send(title, digest.to_html(), html=True)
        is_short = 0 < service.body_maxlen < SHORTEST_PAGE
        if service.overflow_mode == OverflowMode.UPSTREAM:
            service.overflow_mode = OverflowMode.TRUNCATE if is_short else OverflowMode.SPLIT
        if is_short:
            return self.send(digest.title, "\n".join(_inert(entry.headline) for entry in digest.top) or digest.lead)
        return self.send(title, digest.to_text(_inert, _inert_link))

    def send(self, title: str, body: str, *, html: bool = False) -> Failure | None:
        from apprise import Apprise, NotifyFormat

        if self._service is None:
            return Failure(f"{self._shown} is no longer an address that Apprise knows", Fault.ADDRESS)
        with Apprise(self._service).notify(
            body, title, body_format=NotifyFormat.HTML if html else NotifyFormat.TEXT
        ) as result:
            if result:
                return None
            log = " ".join(entry.message for entry in result.logs())
        # Apprise's own words may quote the address.
        if status := re.search(r"error=(\d{3})\b", log):
            return Failure(f"{self._shown} answered HTTP {status[1]}", _fault_of(int(status[1])))
        if "connection" in log.lower():
            return Failure(f"{self._shown} could not be reached", Fault.ADDRESS)
        return Failure(f"{self._shown} did not accept it", Fault.UNCLEAR)


def _fault_of(status: int) -> Fault:
    if status < 400 or status in (401, 404, 405, 407, 408, 410, 429, 502, 503, 504):
        return Fault.ADDRESS
    # A firewall answers 403 to some words, and a service to a revoked key.
    return Fault.UNCLEAR if status >= 500 or status in (402, 403, 423, 425) else Fault.MESSAGE


def _service(target: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset

    def is_anothers(record: logging.LogRecord) -> bool:
        return record.thread != thread

    # Apprise logs an address that it cannot read, secret and all.
    log, thread = logging.getLogger("apprise"), threading.get_ident()
    log.addFilter(is_anothers)
    try:
        # A redirected POST becomes a GET without the alert, which would then count as delivered.
        return Apprise.instantiate(target, AppriseAsset(http_redirects=False))
    finally:
        log.removeFilter(is_anothers)


def _as_webhook(url: str) -> str:
    parts = urlsplit(url)
    query = "&".join(f"-{pair}" for pair in parts.query.split("&") if pair)  # a minus has Apprise pass it on
    return urlunsplit((parts.scheme.replace("http", "json"), parts.netloc, parts.path, query, ""))


def _inert_link(url: str) -> str:
    return one_line(url).replace("<", "%3C").replace(">", "%3E").replace("@", "%40")


def _inert(text: str) -> str:
    # A zero-width space keeps a headline from calling @everyone, or from posing as a link or a tag, in a chat.
    return re.sub(r"@|<|\](?=\()", "\\g<0>\u200b", one_line(text))
