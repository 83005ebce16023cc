"""What `Monitor.ingest` and `Monitor.post` return."""

from dataclasses import dataclass, fields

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

    def __add__(self, other: "Ingested") -> "Ingested":
        return Ingested(*(getattr(self, one.name) + getattr(other, one.name) for one in fields(self)))


@dataclass(frozen=True, slots=True)
class Receipt(Plain):
    """What became of a posted story. One that the store already had gets the decision that was made then."""

    id: StoryId | None
    outcome: str
    """stored, revised, repeated or forgotten. A forgotten story has no decision."""
    number: int
    event: int | None = None
    storyline: int | None = None
    new: bool = False
    novelty: float = 0.0
    why: str = ""
    copy_of: int | None = None
    revision_of: int | None = None
