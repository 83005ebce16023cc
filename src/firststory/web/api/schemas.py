"""What the API's requests and answers have in common."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

import msgspec
from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field

from firststory.monitor import Monitor
from firststory.store.records import Page
from firststory.web.site import LARGEST_ID

if TYPE_CHECKING:
    from firststory.analysis.places import Place

T = TypeVar("T")
Number = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Numbers = Annotated[list[Number], Field(max_length=10_000)]
Words = Annotated[str, Field(max_length=4000)]
SomeWords = Annotated[list[Words], Field(max_length=20)]


class Body(BaseModel):
    """A misspelt field is refused, since ignoring it could widen a watch or a deletion."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Listing(BaseModel, Generic[T]):
    model_config = ConfigDict(use_attribute_docstrings=True)

    items: list[T]
    next_offset: int | None
    """The `offset` of the next page, if there is one."""
    partial: bool
    """So many stories matched that only the latest were considered."""


class Namesake(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    place: str
    """The `place` filter that means this one."""
    label: str
    kind: str


class AmbiguousPlace(BaseModel):
    typed: str
    taken: Namesake
    others: list[Namesake]


class Matches(Listing[T], Generic[T]):
    ambiguous_places: list[AmbiguousPlace]
    """The names in `place` that could mean several places."""


def answer(record: Any, status: int = 200) -> Response:
    """The library's records are encoded as they are. A route's `response_model` only documents them."""
    return Response(msgspec.json.encode(record), status, media_type="application/json")


def download(text: str, name: str, media_type: str) -> Response:
    return Response(text, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=media_type)


def listing(records: Sequence[Any], **more: object) -> Response:
    next_offset, partial = (records.next_offset, records.partial) if isinstance(records, Page) else (None, False)
    return answer({"items": list(records), "next_offset": next_offset, "partial": partial} | more)


def matches(records: Sequence[Any], monitor: Monitor, place: str | None) -> Response:
    """What passed the filters, and how their `place` was read."""
    return listing(records, ambiguous_places=_ambiguous_places(monitor, place))


def _ambiguous_places(monitor: Monitor, place: str | None) -> list[dict[str, Any]]:
    return [
        {
            "typed": choice.typed,
            "taken": _namesake(choice.taken),
            "others": list(map(_namesake, choice.others.values())),
        }
        for choice in monitor.place_choices(place)
    ]


def _namesake(place: "Place") -> dict[str, str]:
    return {"place": place.id, "label": place.label, "kind": place.kind}
