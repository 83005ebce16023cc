"""Rows become stories."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from firststory.core.errors import InputError, Option, Remedy
from firststory.core.story import Story
from firststory.files import cells
from firststory.files.cells import CellError, quoted
from firststory.files.columns import DOUBTFUL_TIMES, TEXT_FIELDS, Mapped, guesses, match, simplified
from firststory.files.dates.column import DateColumn
from firststory.files.dates.parser import AmbiguousDateError, is_clock, iso_time, parse_time
from firststory.files.formats.json_values import Skimmed, unskimmed
from firststory.files.limits import STORY_CHARACTERS
from firststory.files.report import ReadReport

Row = Mapping[Any, Any]
Position = int | str
"""The number of a row, or its description."""
Rows = Iterator[tuple[Position, Row]]
Step = tuple[str, Any, Callable[[Any], Any], bool]
"""A field, its key, its reader, and whether a string needs no reading."""

READERS: dict[str, Callable[[Any], Any]] = {
    "id": cells.read_id,
    "title": cells.read_text,
    "text": cells.read_text,
    "source": cells.read_name,
    "url": cells.read_name,
    "lang": cells.read_language,
    "categories": cells.read_tags,
    "tags": cells.read_tags,
    "vector": cells.read_vector,
    "event": cells.read_label,
    "path": cells.read_path,
}


def describe(position: Position) -> str:
    return f"row {position}" if isinstance(position, int) else position


class Layout(NamedTuple):
    """How to read every row that has one set of keys."""

    fields: frozenset[str]
    steps: tuple[Step, ...]
    """The first step to give a value fills the field."""
    times: tuple[Any, ...]
    doubtful_times: frozenset[Any]
    """Columns such as "data", whose value is ignored if it is not a date."""
    equal_columns: tuple[tuple[str, list[Any]], ...]


@lru_cache(maxsize=1024)
def layout_of(keys: tuple[Any, ...], mapped: Mapped, decoded: bool) -> Layout:
    found = match(keys, mapped)
    flat = {field: [key for group in groups for key in group] for field, groups in found.items()}
    guessed = guesses(keys, mapped)
    steps: list[Step] = [
        (field, key, cells.read_string, False) for field, key in guessed.items() if field in TEXT_FIELDS
    ]
    for field, reader in READERS.items():
        for key in flat.get(field, ()):
            is_html = field in TEXT_FIELDS and simplified(key).endswith("html")
            verbatim = decoded and not is_html and field in ("id", "title", "text")
            steps.append((field, key, cells.read_html if is_html else reader, verbatim))
    essential = ("id", "title", "text", "time")
    equal_columns = tuple((field, group) for field in essential for group in found.get(field, ())[:1] if len(group) > 1)
    times = flat.get("time") or [key for field, key in guessed.items() if field == "time"]
    doubtful = frozenset(key for key in times if "time" in guessed or simplified(key) in DOUBTFUL_TIMES)
    return Layout(frozenset([*found, *guessed]), tuple(steps), tuple(times), doubtful, equal_columns)


class RowReader:
    """Reads the rows of one input.

    `reread` gives all the rows again, to settle questions such as the order of day and month. A pipe has
    none, so only its earlier rows count. `decoded` says that the strings come from bytes, and so are well formed.
    """

    def __init__(
        self,
        name: str = "",
        mapped: Mapped = (),
        day_first: bool | None = None,
        reread: Callable[[], Iterable[tuple[Position, Row]]] | None = None,
        *,
        decoded: bool = False,
        file: str = "",
        report: ReadReport | None = None,
    ) -> None:
        self._file, self._report = file, report or ReadReport()
        self._name, self._mapped, self._reread, self._decoded = name, mapped, reread, decoded
        self._nested = [column for _, column in mapped if "." in str(column)]
        self._keys: tuple[Any, ...] | None = None
        self._layout: Layout
        self._dates = DateColumn(day_first, self._all_times if reread else None)

    def story(self, position: Position, row: Row) -> Story:
        if self._nested or tuple(row) != self._keys:
            row = self._use_keys(position, row)
        layout = self._layout
        fields: dict[str, Any] = {"time": self._time(position, row), "file": self._file}
        for field, key, read, verbatim in layout.steps:
            value = row[key]
            if value is None or field in fields:
                continue
            if not (verbatim and type(value) is str and len(value) > cells.LONGEST_BLANK):
                try:
                    value = read(value)
                except InputError as error:
                    raise self.error(position, error.message, key, error.remedy) from None
                except RecursionError:
                    raise self.error(position, "the value is nested too deeply. Flatten it.", key) from None
                if value is None:
                    continue
            fields[field] = value
            self._report.columns[str(key)] = field
        story = Story(**fields)
        if layout.equal_columns:
            self._refuse_conflicts(position, row)
        if (size := len(story.title) + len(story.text)) > STORY_CHARACTERS:
            raise self.error(
                position, f"the story has {size:,} characters, and the limit is {STORY_CHARACTERS:,}. Cut it."
            )
        return story

    def time(self, position: Position, row: Row) -> datetime | None:
        if self._nested or tuple(row) != self._keys:
            row = self._use_keys(position, row)
        return self._time(position, row)

    def error(self, position: Position, problem: str, column: Any = None, remedy: Remedy | None = None) -> InputError:
        where = ", ".join(filter(None, (self._name, describe(position), column and f"column {quoted(column)}")))
        return InputError(f"{where}: {problem}" if where else problem, remedy)

    def _use_keys(self, position: Position, row: Row) -> Row:
        row = self._flattened(row)
        first, self._keys = self._keys is None, tuple(row)
        self._layout = layout_of(self._keys, self._mapped, self._decoded)
        self._report.add_columns(self._keys)
        if first and (problem := self._missing_column(self._layout.fields)):
            # JSON leaves out what is empty, so the first row need not show every column.
            seen = set(self._layout.fields)
            for _, other in self._reread() if self._reread else ():
                seen |= layout_of(tuple(self._flattened(other)), self._mapped, self._decoded).fields
                if not (problem := self._missing_column(seen)):
                    return row
            names = ", ".join(map(quoted, self._keys[:20])) or "none"
            message = f"{problem.message} The columns are {names}."
            raise self.error("" if self._reread else position, message, remedy=problem.remedy)
        return row

    def _missing_column(self, fields: frozenset[str] | set[str]) -> InputError | None:
        for field, column in self._mapped:
            if column != "" and field not in fields:
                remedy = Remedy("Name one of those", Option("columns", {field: "COLUMN"}))
                return InputError(f"there is no column {quoted(column)} to read the {field} from.", remedy)
        # Whoever switches off both title and text wants only the labels.
        if fields.isdisjoint(TEXT_FIELDS) and not all((field, "") in self._mapped for field in TEXT_FIELDS):
            choices = Option("columns", {"text": "COLUMN"}), Option("columns", {"title": "COLUMN"})
            return InputError("found no title or text.", Remedy("Say which column to read", *choices))
        return None

    def _flattened(self, row: Row) -> Row:
        """Lift out the values that names such as "fields.body" point to."""
        for column in self._nested:
            with suppress(LookupError, TypeError, ValueError):
                value: Any = row
                for key in column.split("."):
                    value = value[int(key) if isinstance(value, list) else key]
                row = {column: value, **row}
        return row

    def _refuse_conflicts(self, position: Position, row: Row) -> None:
        for field, keys in self._layout.equal_columns:
            if len({str(value) for key in keys if (value := cells.plain(row[key])) not in (None, "")}) > 1:
                names = " and ".join(map(quoted, keys))
                remedy = Remedy("Choose one", Option("columns", {field: str(keys[0])[:60]}))
                raise self.error(position, f"{names} could each be the {field}.", remedy=remedy)

    def _time(self, position: Position, row: Row) -> datetime | None:
        clock = None
        for key in self._layout.times:
            value = row[key]
            if type(value) is Skimmed:  # of a line that was only skimmed
                value = unskimmed(value)
            if (moment := iso_time(value)) and not clock:
                self._report.columns[str(key)] = "time"
                return moment
            if isinstance(value, bool):  # "published" may be a yes or no
                continue
            if len(self._layout.times) > 1 and is_clock(value):  # the day has a column of its own
                clock, self._report.columns[str(key)] = value, "time"
                continue
            try:
                if moment := self._dates.parse(value):
                    self._report.columns[str(key)] = "time"
                    return parse_time(f"{moment.date()} {clock}") if clock and not moment.hour else moment
            except CellError as error:
                if isinstance(error, AmbiguousDateError) or key not in self._layout.doubtful_times:
                    raise self.error(position, error.message, key, error.remedy) from None
        return None

    def _all_times(self) -> Iterator[list[Any]]:
        for _, row in self._reread() if self._reread else ():
            row = self._flattened(row)
            yield [row[key] for key in layout_of(tuple(row), self._mapped, self._decoded).times]
