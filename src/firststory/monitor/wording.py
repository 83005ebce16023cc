"""Small pieces of the sentences that the monitor writes."""

import re
from datetime import datetime

# Control characters, and the direction overrides that reorder the text around them.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plural(noun: str) -> str:
    return noun.replace("story", "storie") + "s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def clock_time(time: datetime) -> str:
    return f"{time.day} {time:%b %Y %H:%M}"


def one_line(text: str) -> str:
    return _INVISIBLE.sub("", " ".join(text.split()))


def joined(*parts: str | None, by: str = " · ") -> str:
    """Those that are not empty."""
    return by.join(filter(None, parts))
