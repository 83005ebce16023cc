"""Groups of countries, such as the EU and the Nordics."""

import re
from functools import cache
from pathlib import Path

import msgspec


class Group(msgspec.Struct, frozen=True):
    names: tuple[str, ...]
    countries: str
    place: str = ""
    headlines: tuple[str, ...] = ()


@cache
def groups() -> dict[str, Group]:
    """By id."""
    listed = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, Group])
    return {group.place or f"group:{key}": group for key, group in listed.items()}


def group_id(typed: str) -> str | None:
    """Of the group with this name or id."""
    return typed if typed in groups() else _ids().get(_key(typed))


@cache
def _ids() -> dict[str, str]:
    return {_key(name): id for id, group in groups().items() for name in group.names}


def _key(name: str) -> str:
    return re.sub(r"^the |\.| (?:countries|members|member states)$", "", " ".join(name.casefold().split()))
