"""What all plots share. None goes through pyplot, which keeps each figure alive and may open a window."""

import io
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from firststory.core.errors import OptionError, import_extra
from firststory.core.story import Story
from firststory.files.output import atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
# For ticks that are years, months, days, hours, minutes and seconds apart.
_DATE_FORMATS = {
    "formats": ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S"],
    "zero_formats": ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"],
}

Target = str | PathLike[str] | None


def check_target(path: Target) -> None:
    """Refuse a plot that could not be made or saved, before any work is done."""
    import_extra("matplotlib", "plots")
    if path is not None and Path(path).suffix.lower() not in FORMATS:
        raise OptionError(f"cannot tell which format to draw {path} in. End its name with {', '.join(FORMATS)}.")


def new_figure(path: Target, width: float, height: float) -> Any:
    check_target(path)
    figure = import_extra("matplotlib.figure", "plots").Figure(figsize=(width, height), layout="constrained")
    figure._repr_png_ = partial(_png, figure)  # without pyplot, a notebook would show only its name
    return figure


def saved(figure: "Figure", path: Target) -> "Figure":
    if path is not None:
        with atomic_write(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=150)
    return figure


def mark_dates(axes: Any, most_ticks: int, zone: str = "UTC") -> None:
    """Label the x axis, which counts days since 1970."""
    dates = import_extra("matplotlib.dates", "plots")
    locator = dates.AutoDateLocator(minticks=3, maxticks=most_ticks)
    offsets = ["", "", "%Y", f"%Y, {zone}", f"%d %b %Y, {zone}", f"%d %b %Y, {zone}"]
    formatter = dates.ConciseDateFormatter(locator, offset_formats=offsets, **_DATE_FORMATS)
    axes.xaxis.set(major_locator=locator, major_formatter=formatter)


def _png(figure: Any) -> bytes:
    figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()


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
