"""What `analyze` finds in a story. An article has hundreds, so they are structs, which are cheap to make."""

from datetime import date
from enum import IntEnum
from typing import Any, Literal

import msgspec

Field = Literal["title", "text"]
NameKind = Literal["person", "organisation"]


class EntityKind(IntEnum):
    """A kind of name, as the store writes it."""

    ORGANISATION, PERSON = 0, 1
    OTHER = 2
    """A product, a building or a law, or a word that the tagger could not place. It is searched for, but not listed."""


class Term(msgspec.Struct, frozen=True, gc=False):
    stem: str
    text: str
    """The first word with this stem, in lower case."""
    count: int
    ranks: tuple[int, ...]
    """The sentence of each occurrence. The title and the text each count theirs from 1."""
    rank_score: float
    """The sum of 1 / 2^ln(rank): equation 1 of Makkonen et al. (2003)."""

    def to_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self) | {"ranks": list(self.ranks)}


class Mention(msgspec.Struct, frozen=True, gc=False):
    field: Field
    start: int
    end: int
    text: str
    """The characters from `start` up to `end` of the story's `field`."""
    rank: int
    """The sentence that it stands in."""

    def to_dict(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


class NameMention(Mention, frozen=True):
    kind: NameKind
    name: str
    """The fullest form of this name in the story."""


class PlaceMention(Mention, frozen=True):
    id: str
    name: str
    label: str
    """The name for a reader: "Lisbon, Portugal"."""
    kind: str
    country: str
    lat: float
    lon: float
    path: tuple[str, ...]
    """The places that hold it, outermost first."""
    demonym: bool
    """Whether it is a nationality word, such as "Finnish"."""
    main: bool
    """Whether this is the place that the story is mainly about."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"path": list(self.path)}


class TimeMention(Mention, frozen=True):
    first_day: date
    last_day: date
