"""Times, messages and publishers' text, worded for a page. Nothing here makes markup."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta

from firststory.hierarchy.passages import sentences
from firststory.monitor.wording import counted
from firststory.store.records import Dates, StoredStory

SHOWN_CHARACTERS = 100_000


def day(when: date) -> str:
    return f"{when.day} {when:%b} {when.year}"


def ago(time: datetime) -> str:
    passed = (datetime.now(UTC) - time).total_seconds()
    if 0 <= passed < 86400:
        return (
            "just now"
            if passed < 60
            else f"{passed // 60:.0f} min ago"
            if passed < 3600
            else f"{passed // 3600:.0f} h ago"
        )
    return f"{time.day} {time:%b}, {time:%H:%M}"


def span(first: date, last: date) -> str:
    if day(first) == day(last):
        return day(first)
    if first.year != last.year:
        return f"{day(first)} – {day(last)}"
    return f"{first.day}–{day(last)}" if first.month == last.month else f"{first.day} {first:%b} – {day(last)}"


def days_meant(dates: Dates) -> str:
    first, last = dates.first, dates.last
    ends_a_month = last == date.max or (last + timedelta(days=1)).day == 1
    if first.day == 1 and ends_a_month and first.year == last.year and last.month - first.month in (0, 11):
        return f"{first:%B} {first.year}" if first.month == last.month else str(first.year)
    return span(first, last)


def length(seconds: int) -> str:
    size, unit = next(pair for pair in ((86400, "day"), (3600, "hour"), (60, "minute")) if seconds >= pair[0])
    return counted(seconds // size, unit).removeprefix("1 ")


def sentence(message: str) -> str:
    """The library's messages begin in lower case, and some with a name or an address, which must stay as it is."""
    message = message.encode(errors="replace").decode()
    return message[:1].upper() + message[1:] if message.partition(" ")[0].isalpha() else message


def paragraphs(story: StoredStory) -> list[list[tuple[int, str]]]:
    """Each is a list of sentences, numbered through the story."""
    found: list[list[tuple[int, str]]] = [[]]
    split = (text for text in sentences(story.text, story.lang, SHOWN_CHARACTERS) if text.strip())
    for number, text in enumerate(split, 1):
        found[-1].append((number, text.strip()))
        if "\n" in text:
            found.append([])
    return [paragraph for paragraph in found if paragraph]


def sought_words(*queries: str | None) -> list[str]:
    wanted = re.sub(r'(?<!\S)(-"[^"]*"|-\S+|OR|AND)(?!\S)', " ", " ".join(filter(None, queries)))
    return re.findall(r"\w+", wanted)[:20]


def pieces(text: str, words: Iterable[str], whole: bool = False) -> Sequence[str]:
    """The text cut so that every second piece is one of the words or, unless `whole`, begins like one."""
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    if not longest_first:
        return [text]
    if whole:
        return re.split(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?!\w)", text)
    stems = (
        re.escape(re.sub("(?<=....)(es|s|ed|ing)$", "", word)) + r"\w*" * (len(word) > 3) for word in longest_first
    )
    return re.split(rf"(?i)\b({'|'.join(stems)})\b", text)


def instant(time: datetime) -> str:
    """As a filter takes it."""
    return f"{time:%Y-%m-%dT%H:%M}"
