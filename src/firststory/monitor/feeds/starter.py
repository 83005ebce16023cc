"""The starter list: well-known public feeds, for a user who has none yet."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from firststory.core.errors import OptionError
from firststory.core.wording import shortened
from firststory.store.records import Plain

PATH = Path(__file__).with_name("starter.toml")


@dataclass(frozen=True, slots=True)
class Starter(Plain):
    """A feed of the starter list."""

    group: str
    """Its language's code and its subject, such as "en/world"."""
    language: str
    """In that language."""
    subject: str
    title: str
    url: str


def read() -> list[Starter]:
    listed = tomllib.loads(PATH.read_text("utf-8"))
    languages = listed.pop("languages")
    return [
        Starter(f"{code}/{subject}", languages[code], subject, title, url)
        for code, subjects in listed.items()
        for subject, feeds in subjects.items()
        for title, url in feeds.items()
    ]


def by_group(starters: Iterable[Starter]) -> dict[str, list[Starter]]:
    groups: dict[str, list[Starter]] = {}
    for one in starters:
        groups.setdefault(one.group, []).append(one)
    return groups


def chosen(names: Iterable[str]) -> list[Starter]:
    """Each name is a group, or a language's code for all its groups."""
    groups = by_group(read())
    found: dict[str, list[Starter]] = {}
    for name in names:
        meant = {
            group: feeds for group, feeds in groups.items() if name.strip().lower() in (group, group.split("/")[0])
        }
        if not meant:
            raise OptionError(f'the starter list has no "{shortened(name, 60)}". Choose from: {", ".join(groups)}.')
        found |= meant
    if not found:
        raise OptionError("nothing was chosen. Choose at least one group of feeds.")
    return [one for feeds in found.values() for one in feeds]
