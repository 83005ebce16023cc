"""The records that flow through the library."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from firststory.core.wording import shortened

StoryId = str | int | float


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """One article or post. Every field may be left out."""

    id: StoryId | None = None
    title: str = ""
    text: str = ""
    time: datetime | None = None
    """When it claims to have been published. A time without a zone is read as UTC."""
    source: str = ""
    url: str = ""
    lang: str = ""
    """An ISO 639 code. Detected when empty."""
    categories: tuple[str, ...] = ()
    """Classes of one shared taxonomy. Only Makkonen's methods read them."""
    tags: tuple[str, ...] = ()
    vector: Sequence[float] | None = field(default=None, compare=False, repr=False)
    """A ready-made embedding, for `encoder="vectors"`."""
    event: StoryId | None = None
    """A gold label. Only evaluation and training read it."""
    path: tuple[StoryId, ...] = ()
    """Nested gold labels, outermost first. Only evaluation and training read them."""
    file: str = field(default="", compare=False, repr=False)
    """The file that it was read from, if any."""

    @property
    def headline(self) -> str:
        """The title on one line, cut if it is very long, or the start of the text where there is none."""
        if self.title.strip():
            return shortened(" ".join(self.title.split()))
        lead = " ".join(self.text[:400].split())
        return lead if len(lead) <= 140 else lead[:140].rsplit(" ", 1)[0] + "…"

    def to_dict(self) -> dict[str, Any]:
        """The fields that have a value, but for the vector and the file."""
        values = {name: getattr(self, name) for name in self.__slots__ if name not in ("vector", "file")}
        return {name: value for name, value in values.items() if value not in (None, "", ())}


@dataclass(frozen=True, slots=True)
class Decision:
    """What the detector said when a story arrived."""

    id: StoryId
    event: int
    storyline: int
    new: bool
    novelty: float
    """From 0 (surely reported before) to 1 (surely new)."""
    why: str = ""
    """What the story shares with the event that it joined."""
    copy_of: StoryId | None = None
    revision_of: StoryId | None = None

    def to_dict(self) -> dict[str, Any]:
        record = {
            "id": self.id,
            "event": self.event,
            "storyline": self.storyline,
            "new": self.new,
            "novelty": self.novelty,
        }
        if self.why:
            record["why"] = self.why
        if self.copy_of is not None:
            record["copy_of"] = self.copy_of
        if self.revision_of is not None:
            record["revision_of"] = self.revision_of
        return record
