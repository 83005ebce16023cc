"""Rows become stories."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, time, tzinfo
from typing import Any

from firststory.core.errors import InputError, Option, Remedy
from firststory.core.story import Story
from firststory.files import cells
from firststory.files.cells import CellError, quoted
from firststory.files.columns import TEXT_FIELDS, Mapped
from firststory.files.dates.column import DateColumn
from firststory.files.dates.parser import is_clock, iso_time, parse_time, parse_zone
from firststory.files.formats.json_values import Skimmed, unskimmed
from firststory.files.inference import ChoiceError, DayParts, is_filled
from firststory.files.layouts import Layout, Layouts, Row, named_columns
from firststory.files.limits import STORY_CHARACTERS
from firststory.files.placeholders import has_words, last_resort
from firststory.files.publishers import link_and_publisher
from firststory.files.report import ReadReport
from firststory.files.services import flattened, nested_columns

Position = int | str
"""The number of a row, or its description."""
Rows = Iterator[tuple[Position, Row]]


def describe(position: Position) -> str:
    return f"row {position}" if isinstance(position, int) else position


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
        self._name, self._mapped, self._reread, self._file = name, mapped, reread, file
        self._report, self._used = report, report.columns if report else {}
        self._layouts = Layouts(mapped, decoded, self._all_rows if reread else None)
        self._keys: tuple[Any, ...] | None = None
        self._flat_keys: tuple[Any, ...] | None = None
        self._nested: tuple[str, ...] = ()
        self._layout: Layout
        self._dates = DateColumn(day_first, self._all_times if reread else None)

    def story(self, position: Position, row: Row) -> Story:
        if tuple(row) != self._keys or self._nested:
            row = self._use_keys(position, row)
        layout, used = self._layout, self._used
        fields: dict[str, Any] = {"time": self._time(position, row), "file": self._file}
        spare: tuple[tuple[str, str, str], ...] = ()
        for field, key, name, read, verbatim, ends in layout.steps:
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
            if ends and value.endswith(ends) and (rest := last_resort(value)) is not None:
                spare += ((field, name, rest),)
            else:
                fields[field], used[name] = value, field
        for field, name, rest in spare:
            if rest and field not in fields:
                fields[field], used[name] = rest, field
        if "url" in fields or fields.get("source", "").startswith("http"):
            url, source = link_and_publisher(fields.get("url", ""), fields.get("source", ""), fields.get("title", ""))
            fields["url"] = "" if ("url", "") in self._mapped else url
            fields["source"] = "" if ("source", "") in self._mapped else source
        story = Story(**fields)
        if layout.equal_columns:
            self._refuse_conflicts(position, row)
        if (size := len(story.title) + len(story.text)) > STORY_CHARACTERS:
            raise self.error(
                position, f"the story has {size:,} characters, and the limit is {STORY_CHARACTERS:,}. Cut it."
            )
        return story

    def is_wordless(self, story: Story, row: Row) -> bool:
        """Whoever switches off the title wants labels, of the same stories as are read with it."""
        if has_words(story):
            return False
        if ("title", "") not in self._mapped:
            return True
        named = named_columns(tuple(row), ())
        values = [row[key] for field in TEXT_FIELDS for key in named.get(field, ())]
        texts = (value if isinstance(value, str) else "x" for value in values if is_filled(value))
        return bool(values) and not any(has_words(Story(text=text)) and last_resort(text) != "" for text in texts)

    def time(self, position: Position, row: Row) -> datetime | None:
        if tuple(row) != self._keys or self._nested:
            row = self._use_keys(position, row)
        return self._time(position, row)

    def error(self, position: Position, problem: str, column: Any = None, remedy: Remedy | None = None) -> InputError:
        where = ", ".join(filter(None, (self._name, describe(position), column and f"column {quoted(column)}")))
        return InputError(f"{where}: {problem}" if where else problem, remedy)

    def _use_keys(self, position: Position, row: Row) -> Row:
        if (keys := tuple(row)) != self._keys:
            self._keys, self._nested = keys, nested_columns(keys, self._mapped)
        if self._nested:
            keys = tuple(row := flattened(row, self._nested))
        if keys == self._flat_keys:
            return row
        first, self._flat_keys = self._flat_keys is None, keys
        try:
            self._layout = self._layouts.of(row)
        except ChoiceError as error:
            raise self.error("" if first else position, error.message, remedy=error.remedy) from None
        if self._report:
            parents = {str(key).partition(".")[0] for key in keys if "." in str(key)} if self._nested else ()
            self._report.add_columns(key for key in keys if key not in parents)
        if first and (problem := self._missing_column(self._layout.fields)):
            # JSON leaves out what is empty, so the first row need not show every column.
            seen = set(self._layout.fields)
            for other in self._all_rows():
                seen.update(named_columns(tuple(other), self._mapped))
                if not (problem := self._missing_column(seen)):
                    return row
            names = ", ".join(map(quoted, keys[:20])) or "none"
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

    def _refuse_conflicts(self, position: Position, row: Row) -> None:
        for field, keys in self._layout.equal_columns:
            values = {str(value) for key in keys if (value := cells.plain(row[key])) not in (None, "")}
            if sum(last_resort(value) is None for value in values) > 1:
                choice = ChoiceError(field, keys)
                raise self.error(position, choice.message, remedy=choice.remedy)

    def _time(self, position: Position, row: Row) -> datetime | None:
        clock = clock_key = None
        for key in self._layout.times:
            value = _time_value(row, key)
            zone = self._zone(position, row, self._layout.zones[key]) if key in self._layout.zones else UTC
            if (moment := iso_time(value, zone)) and not clock:
                self._used[str(key)] = "time"
                return moment
            if isinstance(value, bool):  # "published" may be a yes or no
                continue
            if len(self._layout.times) > 1 and is_clock(value):  # the day has a column of its own
                clock, clock_key = value, key
                continue
            try:
                if not (moment := self._dates.parse(value, zone)):
                    continue
                self._used.update(dict.fromkeys(map(str, key if type(key) is DayParts else [key]), "time"))
                if clock and moment.time() == time():
                    self._used[str(clock_key)] = "time"
                    return parse_time(f"{moment.date()} {clock}", zone=moment.tzinfo or UTC)
                return moment
            except CellError as error:
                raise self.error(
                    position, error.message, key.day if type(key) is DayParts else key, error.remedy
                ) from None
        return None

    def _zone(self, position: Position, row: Row, key: Any) -> tzinfo:
        self._used[str(key)] = "time"
        try:
            return parse_zone(name) if (name := cells.read_name(_time_value(row, key))) else UTC
        except CellError as error:
            raise self.error(position, error.message, key) from None

    def _all_rows(self) -> Iterator[Row]:
        for _, row in self._reread() if self._reread else ():
            yield flattened(row, nested_columns(tuple(row), self._mapped))

    def _all_times(self) -> Iterator[list[Any]]:
        for row in self._all_rows():
            yield [_time_value(row, key) for key in self._layouts.of(row).times]


def _time_value(row: Row, key: Any) -> Any:
    if type(key) is DayParts:
        parts = [_time_value(row, part) for part in key]
        return "/".join(str(part).removesuffix(".0") for part in parts) if all(map(is_filled, parts)) else None
    value = row[key]
    return unskimmed(value) if type(value) is Skimmed else value
