"""What `Monitor.ingest` and `Monitor.post` return."""

from dataclasses import dataclass, fields
from typing import ClassVar

from firststory.core.story import StoryId
from firststory.store.records import Alert, Plain


@dataclass(frozen=True, slots=True)
class Ingested(Plain):
    stored: int = 0
    first_stories: int = 0
    backfilled: int = 0
    """These and the `first_stories` are also counted in `stored`."""
    revised: int = 0
    repeated: int = 0
    """The store already had them, or had been told to forget them."""
    alerts: tuple[Alert, ...] = ()
    import_id: int = 0
    """The import that can be undone, or 0 if no file changed anything."""
    replaced: int = 0
    """The earlier import that was undone to make way for this one, or 0."""
    beside: int = 0
    """An earlier import that read other stories from the same file, and stays. Or 0."""

    def __add__(self, other: "Ingested") -> "Ingested":
        return Ingested(*(getattr(self, one.name) + getattr(other, one.name) for one in fields(self)))


@dataclass(frozen=True, slots=True)
class Receipt(Plain):
    """What became of a posted story. One that the store already had gets the decision that was made then."""

    __pydantic_config__: ClassVar = {"use_attribute_docstrings": True}  # for the API's reference

    id: StoryId | None
    """The id that it came with."""
    outcome: str
    """stored, revised, repeated or forgotten. A forgotten story has no decision."""
    number: int
    """Its number in the store, by which the API knows it."""
    event: int | None = None
    """The event that it opened or joined."""
    storyline: int | None = None
    """That event's storyline."""
    new: bool = False
    """Whether it is the first story of its event."""
    novelty: float = 0.0
    """The chance that it is a first story, from 0 to 1."""
    why: str = ""
    """What it shares with the event that it joined."""
    copy_of: int | None = None
    """The number of the story that it reprints."""
    revision_of: int | None = None
    """The number of the story that it is an edit of, where that has another id."""
