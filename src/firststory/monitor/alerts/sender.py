"""One message to one address, through Apprise. For most services the address is a secret, and is never shown."""

import logging
import re
import threading
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit, urlunsplit

from firststory.core.errors import OptionError
from firststory.core.wording import counted, joined, one_line, shortened
from firststory.monitor.feeds.addresses import is_web
from firststory.store.records import Alert

if TYPE_CHECKING:
    from apprise import NotifyBase

    from firststory.monitor.queries.digest import Digest

SHORTEST_PAGE = 1500
"""A service that takes fewer characters in a message gets only a digest's top headlines, and not a flood of parts."""
MAIL_PAGE = 30_000
"""A chat service that takes HTML has only a few tags, and a lower limit than this."""

_PLAIN = "json|xml|form|mailto|apprise|gotify"
_WITH_PLAIN_HOSTS = re.compile(rf"(?:{_PLAIN})s?://(?:[^/?]*@)?([\w.-]+(?::\d{{1,5}})?)(?:[/?][^@]*)?")
_LOGIN = re.compile(rf"(?i)^((?:{_PLAIN}|http)s?://)([^/?:]*:[^/?]*)(?=@)")
_BETWEEN = re.compile(r"[\r\n]|[\s,;](?=\w{1,20}://)")
_EMAIL = re.compile(r"(?:mailto:|\w+://[^@=]*[,;]\s+)?<?([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)>?(?:$|[,;\s])")
"""On its own, or listed after another address."""
_EXAMPLES = "Write the address like https://HOST/PATH, ntfy://TOPIC or mailto://USER:PASSWORD@HOST."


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


def described(target: str) -> str:
    """As `hidden`, but mail shows its recipients, which are no secret and tell two addresses apart."""
    mail = _service(_escaped(target)) if target.startswith(("mailto://", "mailtos://")) else None
    recipients = [address for _, address in getattr(mail, "targets", ())]
    if recipients:
        return f"mail to {shortened(', '.join(recipients), 100)}"
    return re.sub(r"^json(?=s?://)", "http", hidden(target))  # a webhook, as it was typed


def checked(typed: Iterable[str]) -> tuple[str, ...]:
    """A text may hold several. A web address is a webhook that takes JSON, unless Apprise knows it as a service's."""
    listed: list[str] = []
    for text in filter(None, typed):
        if not (targets := [one for piece in _BETWEEN.split(text) if (one := piece.strip().strip(",;").strip())]):
            raise OptionError(f"the address is blank. {_EXAMPLES}")
        listed += map(_checked, targets)
    return tuple(dict.fromkeys(listed))


def _checked(target: str) -> str:
    if email := _EMAIL.match(target):
        raise OptionError(
            f"to send mail to {email[1]}, it needs an account to send from. Write it like "
            f"mailtos://USER:PASSWORD@SMTP_SERVER?from=SENDER&to={email[1]}"
        )
    if is_web(target := _escaped(target)) and _service(target) is None:
        target = _as_webhook(target)
    if _service(target) is not None:
        return target
    if re.match(r"\w{1,20}://", target):
        raise OptionError(f"Apprise cannot send to {hidden(target)} {_EXAMPLES}")
    raise OptionError(f"an address must start with the kind of service, as https:// does. {_EXAMPLES}")


def _escaped(target: str) -> str:
    """Apprise would take what follows an @ in a password for the host, and so send it out and show it."""
    return _LOGIN.sub(lambda found: found[1] + found[2].replace("@", "%40").replace("#", "%23"), target)


def message(alert: Alert) -> tuple[str, str]:
    """A title and a body. The link comes early, because some services cut a long body short."""
    url = _inert_link(alert.url)
    why = f"{alert.watch_label}: {alert.reason}"
    excerpt = alert.excerpt if alert.development in ("", alert.title) else alert.development
    origin = joined(alert.source, f"event {alert.event}", f"watch {alert.watch}")
    return _inert(alert.title)[:250], joined(_inert(why), url, _inert(excerpt), _inert(origin), by="\n")


def bundle(alerts: Sequence[Alert], links: bool) -> tuple[str, str]:
    """A title and a body for several alerts of one watch."""
    title = f"{shortened(_inert(alerts[0].watch_label), 200)}: {counted(len(alerts), 'alert')}"
    if not links:
        return title, "\n".join(_inert(alert.development or alert.title) for alert in alerts)
    entries = (
        joined(
            _inert(alert.development or alert.title),
            _inert_link(alert.url),
            _inert(joined(alert.source, alert.reason, f"event {alert.event}")),
            by="\n",
        )
        for alert in alerts
    )
    return title, "\n\n".join([*entries, f"watch {alerts[0].watch}"])


class Sender:
    """For one address. Apprise spaces the messages of one sender as its service asks."""

    def __init__(self, target: str) -> None:
        self._service, self._shown = _service(target), hidden(target)

    def send_digest(self, digest: "Digest") -> Failure | None:
        """As HTML to mail, and else as text, in parts if need be."""
        from apprise import NotifyFormat

        title, service = shortened(_inert(digest.subject), 200), self._service
        if service is None or (service.resolve_format() == NotifyFormat.HTML and service.body_maxlen >= MAIL_PAGE):
            return self.send(title, digest.to_html(), html=True)
        if not self._takes_pages():
            return self.send(digest.title, "\n".join(_inert(entry.headline) for entry in digest.top) or digest.lead)
        return self.send(title, digest.to_text(_inert, _inert_link))

    def send_alerts(self, alerts: Sequence[Alert]) -> Failure | None:
        """As one message, in parts if need be."""
        return self.send(*(message(alerts[0]) if len(alerts) == 1 else bundle(alerts, self._takes_pages())))

    def _takes_pages(self) -> bool:
        """Whether a long text is sent in parts. If not, it is cut short."""
        from apprise import OverflowMode

        if (service := self._service) is None:
            return True
        is_short = 0 < service.body_maxlen < SHORTEST_PAGE
        if service.overflow_mode == OverflowMode.UPSTREAM:
            service.overflow_mode = OverflowMode.TRUNCATE if is_short else OverflowMode.SPLIT
        return not is_short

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
