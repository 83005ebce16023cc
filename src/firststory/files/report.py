"""What was read: how many stories, over which dates, from which columns, and what was left out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from firststory.core.story import Story
from firststory.core.wording import counted, joined, one_line, period, shortened

MOST_COLUMNS = 1000
"""JSON may have other keys in every row."""
PAUSE = Story()
"""Stands for a wordless row after which a pipe has no more, so that the stories before it are answered at once."""
_MOST_NAMED = 20


@dataclass(slots=True)
class ReadReport:
    """Filled in while the stories are read, so it is complete once the last has been taken. `str` gives one line."""

    stories: int = 0
    undated: int = 0
    wordless: int = 0
    """Rows with neither a title nor a text, which are not among the `stories`."""
    first: datetime | None = None
    last: datetime | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """Every column in the input's order, with the field that it gave a value to, or "". Feeds and pages have none."""
    skipped: list[str] = field(default_factory=list)
    """The sheets and files that were not read."""

    @property
    def used(self) -> dict[str, list[str]]:
        """For each field, the columns that it was read from."""
        used: dict[str, list[str]] = {}
        for column, name in self.columns.items():
            if name:
                used.setdefault(name, []).append(column)
        return used

    @property
    def ignored(self) -> list[str]:
        return [column for column, name in self.columns.items() if not name and column.strip()]

    def add_columns(self, columns: Iterable[object]) -> None:
        for column in columns if len(self.columns) < MOST_COLUMNS else ():
            self.columns.setdefault(str(column), "")

    def skip(self, what: str) -> None:
        """A file may be read more than once, and workbooks often share the names of their sheets."""
        if what not in self.skipped:
            self.skipped.append(what)

    def add(self, other: "ReadReport") -> None:
        self.stories += other.stories
        self.undated += other.undated
        self.wordless += other.wordless
        times = list(filter(None, (self.first, self.last, other.first, other.last)))
        self.first, self.last = min(times, default=None), max(times, default=None)
        self.columns.update({column: name or self.columns.get(column, "") for column, name in other.columns.items()})
        for what in other.skipped:
            self.skip(what)

    def counting(self, stories: Iterable[Story]) -> Iterator[Story]:
        for story in stories:
            if story is PAUSE:
                continue
            self.stories += 1
            if (time := story.time) is None:
                self.undated += 1
            elif self.last is None or time > self.last:
                self.first, self.last = self.first or time, time
            elif self.first is None or time < self.first:
                self.first = time
            yield story

    def __str__(self) -> str:
        dates = period(self.first, self.last)
        undated = f"{self.undated:,} undated" if dates and self.undated else ""
        used = [
            name if columns == [name] else f"{' + '.join(map(_short, columns[:3]))} as {name}"
            for name, columns in self.used.items()
        ]
        skipped = [f"{counted(self.wordless, 'row')} with no words"] * bool(self.wordless) + self.skipped
        parts = (
            joined(f"Read {counted(self.stories, 'story')}", dates or "undated" * bool(self.stories), undated, by=", "),
            used and f"Columns used: {', '.join(used)}",
            self.ignored and f"Ignored: {_some(list(map(_short, self.ignored)))}",
            skipped and f"Skipped: {_some(skipped)}",
        )
        return one_line(" ".join(f"{part}." for part in parts if part))


def _short(column: str) -> str:
    return shortened(column, 40)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
