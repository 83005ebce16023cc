"""Counts, times, periods and long fields, as a reader is shown them. The stored story keeps all."""

import re
from datetime import date, datetime

# Control characters drive a terminal, and direction overrides reorder the text around them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plural(noun: str) -> str:
    return noun.replace("story", "storie") + "s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def day(when: date) -> str:
    return f"{when.day} {when:%b} {when.year}"


def clock_time(time: datetime) -> str:
    return f"{day(time)} {time:%H:%M}"


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


def one_line(text: object) -> str:
    """Publishers' text, safe to print."""
    return without_controls(" ".join(str(text).split()))


def joined(*parts: str | None, by: str = " · ") -> str:
    """The parts that are not empty."""
    return by.join(filter(None, parts))


def period(first: date | None, last: date | None) -> str:
    """Such as "9–12 Mar 2026", or nothing without dates."""
    if first is None or last is None:
        return ""
    if day(first) == day(last):
        return day(last)
    if first.year != last.year:
        return f"{day(first)} – {day(last)}"
    return f"{first.day}–{day(last)}" if first.month == last.month else f"{first.day} {first:%b} – {day(last)}"


LONGEST_LINE = 500
"""For a headline, a publisher, a name or a label. Real ones are shorter."""
LONGEST_LINK = 8000
"""RFC 9110 asks servers to take no more."""


def shortened(text: str, most: int = LONGEST_LINE) -> str:
    """At most `most` characters and an ellipsis. The cut is between words, unless no space is near."""
    if len(text.removesuffix("…")) <= most:
        return text
    space = text.rfind(" ", most - 20, most)
    return text[: space if space > 0 else most].rstrip(" ,;:.") + "…"


def web_link(url: str) -> str:
    """A file may give a `javascript:` link, which must reach no page."""
    return url if url[:8].lower().startswith(("http://", "https://")) else ""


def shown_link(url: str) -> str:
    """A link that is too long is left out, because a part of it would lead elsewhere."""
    return web_link(url) if len(url) <= LONGEST_LINK else ""
