"""A list as people type it into a filter: "Nvidia, Intel", "Nvidia or Intel", "Europe, not Ukraine", "-Musk"."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from firststory.core.errors import OptionError

OR = " OR "
MOST_TERMS = 200

# With a capital, as in Food Not Bombs, the word is part of a name. After a comma, OR is Oregon.
_OPERATOR = re.compile(
    r'["“][^"“”]*["”]|(;|\n|(?<![^\s,;])(?:or|(?<!, )OR|OR(?= (?!OR )\S)|(?:but |and )?not|NOT|except)(?![^\s,;])'
    r"|(?<![^\s,;])-(?=[^\s-]))"
)
_COMMA = re.compile(r'["“][^"“”]*["”]|(,)(?!\s*(?i:inc|ltd|llc|llp|plc|corp|co|jr|sr|ii|iii|s\.a|n\.v)\.?\s*(?:,|$))')


class Terms(NamedTuple):
    """A story must have one of the `wanted`, if there are any, and none of the `unwanted`."""

    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " NOT ".join([OR.join(self.wanted), *self.unwanted]).strip()

    @property
    def all(self) -> tuple[str, ...]:
        return self.wanted + self.unwanted

    def map(self, change: Callable[[str], str]) -> "Terms":
        return self.expand(lambda term: [change(term)])

    def expand(self, split: Callable[[str], Iterable[str]]) -> "Terms":
        return Terms(*(tuple(dict.fromkeys(part for term in side for part in split(term))) for side in self))


@lru_cache(4096)  # each watch's filters are read again for every batch of stories
def clauses(value: str) -> Terms:
    """Split at every operator but the comma, whose meaning depends on the filter.

    "not" holds up to the next semicolon, and a minus up to the next "or".
    """
    wanted, unwanted, is_negated = list[str](), list[str](), False
    for operator, clause in _split(_OPERATOR, value):
        is_negated = operator.strip() not in (";", "") and (is_negated or operator not in ("or", "OR", "-"))
        if clause := clause.strip(", \t\r"):
            (unwanted if is_negated or operator == "-" else wanted).append(clause)
    return _counted(Terms(tuple(wanted), tuple(unwanted)))


@lru_cache(4096)
def listed(value: str) -> Terms:
    """Split at commas too, except within quotes and before "Inc." or "Jr."."""
    return _counted(clauses(value).expand(_parts))


@lru_cache(4096)
def listed_or_whole(value: str) -> Terms:
    """For a tag or a publisher, which must match in full: "Crime, Law and Justice" may be one or two."""
    return _counted(clauses(value).expand(lambda clause: [clause, *_parts(clause)]))


def any_of(values: Iterable[str]) -> str:
    """One filter for the values of a repeated option."""
    values = list(values)
    return ("; " if any(clauses(value).unwanted for value in values) else OR).join(values)


def _parts(clause: str) -> list[str]:
    return [part for _, text in _split(_COMMA, clause) if (part := re.sub(r'^["“](.*)["”]$', r"\1", text.strip()))]


def _split(separator: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    """Each piece, with the separator before it. The pattern matches quotes too, without its group, to skip them."""
    found = [one for one in separator.finditer(text) if one[1]]
    starts, ends = [0, *(one.end() for one in found)], [*(one.start() for one in found), len(text)]
    pieces = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    return list(zip(["", *(one[1] for one in found)], pieces, strict=True))


def _counted(terms: Terms) -> Terms:
    if len(terms.all) > MOST_TERMS:
        raise OptionError(f"a filter has {len(terms.all):,} alternatives. Give at most {MOST_TERMS}.")
    return terms
