"""Delivers queued alerts through Apprise, at least once each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from firststory.errors import OptionError
from firststory.store import watches
from firststory.store.database import Database
from firststory.store.records import Alert

FIRST_RETRY, LONGEST_RETRY, LEASE = 30.0, 3600.0, 120.0
_WITH_PLAIN_HOSTS = re.compile(r"(?:json|xml|form|mailto|apprise|gotify)s?://(?:[^/?]*@)?([\w.:-]+)(?:[/?][^@]*)?")
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def hidden(target: str) -> str:
    """For most services the whole address is the secret."""
    host = _WITH_PLAIN_HOSTS.fullmatch(target)
    scheme = re.match(r"\w{1,20}(?=://)", target)
    return f"{scheme[0] if scheme else '?'}://{f'{host[1]}/' if host else ''}…"


def checked(targets: Iterable[str]) -> tuple[str, ...]:
    listed = tuple(dict.fromkeys(target.strip() for target in targets if target.strip()))
    for target in listed:
        import apprise

        if apprise.Apprise.instantiate(target) is None:
            raise OptionError(
                f"Apprise cannot send to {hidden(target)} Write the address like ntfy://TOPIC, "
                "mailto://USER:PASSWORD@HOST or json://HOST/PATH."
            )
    return listed


def deliver(db: Database, clock: Callable[[], float], stopped: Callable[[], bool] = lambda: False) -> int:
    """Try what is due, all addresses at once. Returns how many messages were accepted."""
    queues = defaultdict(list)
    for alert, target, attempts in watches.deliveries(db, clock()):
        queues[target].append((alert, attempts))

    def send_all(target: str) -> int:
        sent, retry = 0, None
        for alert, attempts in queues[target]:
            if stopped():
                break
            with db.writing():
                claimed = watches.claim(db, alert, target, clock(), clock() + LEASE)
            if not claimed or not (found := watches.alerts_by_id(db, [alert])):
                continue
            # An address that is down would make each alert wait for a timeout, so the rest wait for the next try.
            accepted = retry is None and _send(target, found[0])
            with db.writing():
                if accepted:
                    watches.delivered(db, alert, target)
                    sent += 1
                elif retry is None:
                    retry = clock() + FIRST_RETRY
                    wait = min(FIRST_RETRY * 2 ** min(attempts, 20), LONGEST_RETRY)
                    watches.postpone(db, alert, target, clock() + wait, f"{hidden(target)} did not accept it")
                else:
                    watches.postpone(db, alert, target, retry, f"{hidden(target)} did not accept an earlier alert", 0)
        return sent

    if not queues:
        return 0
    with ThreadPoolExecutor(8) as senders:
        return sum(senders.map(send_all, queues))


def message(alert: Alert) -> tuple[str, str]:
    """A title and a body."""
    url = _INVISIBLE.sub("", alert.url).replace("<", "%3C").replace(">", "%3E").replace("@", "%40")
    lines = [_inert(f"{alert.watch_label}: {alert.reason}"), _inert(f"Event {alert.event}, {alert.source}".strip(", "))]
    return _inert(alert.title)[:250], "\n".join(filter(None, [*lines, url]))


def _inert(text: str) -> str:
    # A zero-width space keeps a headline from calling @everyone, or from posing as a link or a tag, in a chat.
    return re.sub(r"@|<|\](?=\()", "\\g<0>\u200b", _INVISIBLE.sub("", " ".join(text.split())))


def _send(target: str, alert: Alert) -> bool:
    import apprise

    title, body = message(alert)
    return bool(apprise.Apprise(target).notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT))
