"""What the timeline and the map share."""

from typing import NamedTuple

from firststory.story import Story

BLUE, GREY, INK = "#2a6f97", "#6b7280", "#1f2933"


class Event(NamedTuple):
    id: int
    storyline: int
    stories: list[Story]
    """Oldest first."""
    positions: list[int]
    """The places of its records among the results."""

    def headline(self, width: int) -> str:
        """That of its first story, passing over those with no date if any has one."""
        return shortened(next((one for one in self.stories if one.time), self.stories[0]).headline, width)


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[:width].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
