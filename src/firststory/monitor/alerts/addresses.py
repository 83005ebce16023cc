"""Addresses of a watch or the briefing. Their secrets are never shown, so each has a number and may have a name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from msgspec.structs import replace

from firststory.core.errors import Command, NotFoundError, OptionError, Remedy
from firststory.core.wording import joined, one_line, shortened
from firststory.monitor.alerts import sender
from firststory.monitor.alerts.watch_rules import Rule
from firststory.store import watches
from firststory.store.database import Database
from firststory.store.records import Plain

MOST_ADDRESSES = 50

Tags: TypeAlias = dict[str, tuple[int, str]]
"""The number and the name of each address."""


@dataclass(frozen=True, slots=True)
class Address(Plain):
    id: int
    """Its number within the watch."""
    name: str
    shown: str
    """Without its secrets, and with the recipients of mail."""
    waiting: int
    """How many alerts it has yet to accept, including those that it rejected."""
    error: str
    """Why it did not accept the latest of them."""

    def __str__(self) -> str:
        return joined(self.name, self.shown, by=": ")


def tags_of(rule: Rule) -> Tags:
    tags = rule.address_tags or [(number, "") for number in range(1, len(rule.notify) + 1)]
    return dict(zip(rule.notify, tags, strict=True))


def listed(db: Database, watch: int, rule: Rule) -> tuple[Address, ...]:
    queues = watches.queues_of(db, watch) if rule.notify else {}
    return tuple(
        Address(number, name, sender.described(target), *queues.get(target, (0, "")))
        for target, (number, name) in tags_of(rule).items()
    )


def target_of(watch: int, rule: Rule, address: int) -> str:
    for target, (number, _) in tags_of(rule).items():
        if number == address:
            return target
    remedy = Remedy("See which it has", Command.LIST_WATCHES)
    raise NotFoundError(f"{rule.role} {watch} has no address {address}.", remedy)


def with_targets(rule: Rule, targets: Iterable[str], name: str = "", named: Sequence[str] = ()) -> Rule:
    tags = tagged(tags_of(rule), targets, name, named)
    return replace(rule, notify=tuple(tags), address_tags=tuple(tags.values()))


def tagged(before: Tags, targets: Iterable[str], name: str = "", named: Sequence[str] = ()) -> Tags:
    """Those from before keep their numbers. Those that are `named` take the name, if one is given."""
    tags: Tags = {}
    for target in targets:
        unused = max((number for number, _ in (*before.values(), *tags.values())), default=0) + 1
        number, own = before.get(target, (unused, ""))
        tags[target] = number, shortened(one_line(name), 100) if name.strip() and target in named else own
    if len(tags) > max(MOST_ADDRESSES, len(before)):
        raise OptionError(f"that makes {len(tags):,} addresses. Give at most {MOST_ADDRESSES}.")
    return tags


def to_add(typed: Iterable[str]) -> tuple[str, ...]:
    if not (added := sender.checked(typed)):
        raise OptionError("there is no address to add. Give one, such as https://HOST/PATH.")
    return added


def move_queues(db: Database, watch: int, before: Rule, after: Rule) -> None:
    """The alerts that wait for a removed address go to the new ones. Without any, they are marked as never sent."""
    gained = [target for target in after.notify if target not in before.notify]
    for target in before.notify:
        if target not in after.notify:
            watches.readdress(db, watch, target, gained)
