"""What the timeline and the map share."""

from collections.abc import Callable
from typing import Any, NamedTuple

from firststory.errors import import_extra
from firststory.story import Story

BLUE, GREY, INK = "#2a6f97", "#6b7280", "#1f2933"
# What Linux, macOS and Windows have for the scripts that matplotlib's own font lacks.
WIDE_FONTS = (
    "Noto Sans CJK JP, Noto Sans Devanagari, Noto Sans Thai, Arial Unicode MS, "
    "Microsoft YaHei, Yu Gothic, Malgun Gothic, Nirmala UI, Leelawadee UI"
)


class Event(NamedTuple):
    id: int
    storyline: int
    stories: list[Story]
    """Oldest first."""
    positions: list[int]
    """The places of its records among the results."""


Headline = Callable[[Event], str]


def text_style() -> dict[str, Any]:
    """For publishers' text, in which a dollar sign starts no formula and any script may occur."""
    installed = {font.name for font in import_extra("matplotlib.font_manager", "plots").fontManager.ttflist}
    usual = import_extra("matplotlib", "plots").rcParams["font.family"]
    families = [*usual, *(family for family in WIDE_FONTS.split(", ") if family in installed)]
    return {"family": families, "parse_math": False, "size": 9, "color": INK}


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[:width].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
