"""How to read the rows of one input: by the names of their columns, and then by their values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from firststory.files import cells
from firststory.files.columns import TEXT_FIELDS, Mapped, match, simplified
from firststory.files.dates.parser import is_clock
from firststory.files.formats.json_values import Skimmed, unskimmed
from firststory.files.inference import DOUBTFUL, LATER_TIMES, SUMMARIES, Found, infer, is_filled, is_link
from firststory.files.placeholders import TELLING_ENDS
from firststory.files.report import MOST_COLUMNS
from firststory.files.services import service_of, spelled

Row = Mapping[Any, Any]
Step = tuple[str, Any, str, Callable[[Any], Any], bool, tuple[str, ...]]
"""A field, its key, that key's name, its reader, whether a string needs no reading, and how a placeholder may end."""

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
SAMPLED_ROWS = 1000
SAMPLED_VALUES = 50
SAMPLED_CHARACTERS = 2000
_ZONES = ("tz", "zone", "timezone")


class Layout(NamedTuple):
    """How to read every row that has one set of keys."""

    fields: frozenset[str]
    steps: tuple[Step, ...]
    """The first step to give a value fills the field."""
    times: tuple[Any, ...]
    equal_columns: tuple[tuple[str, list[Any]], ...]
    zones: dict[Any, Any]
    """For a column of times, the one that names their zone, as "pubDateTZ" does for "pubDate"."""


class Names(NamedTuple):
    """What one set of keys tells by itself."""

    columns: Found
    unknown: list[Any]
    layout: Layout
    suffice: bool
    """Whether they leave no field to be looked for, unless a row's values say otherwise."""


@lru_cache(maxsize=1024)
def named_columns(keys: tuple[Any, ...], mapped: Mapped) -> Found:
    """By the user's choice, else by the service that wrote the row, else by the usual names."""
    found = {field: [key for group in groups for key in group] for field, groups in match(keys, mapped).items()}
    by_spelling = {spelled(key): key for key in keys}
    for field, columns in service_of(keys).columns.items():
        if field not in dict(mapped):
            declared = [by_spelling[column] for column in columns.split() if column in by_spelling]
            found[field] = declared + found.get(field, []) if columns else []
    return {field: list(dict.fromkeys(columns)) for field, columns in found.items() if columns}


class Layouts:
    """`reread` gives all the rows again, for their values. A pipe has none, so only the row at hand counts."""

    def __init__(self, mapped: Mapped, decoded: bool, reread: Callable[[], Iterable[Row]] | None) -> None:
        self._mapped, self._decoded, self._reread = mapped, decoded, reread
        self._known: dict[tuple[Any, ...], Layout] = {}
        self._samples: dict[Any, list[Any]] = {}
        self._beside: defaultdict[Any, set[str]] = defaultdict(set)
        """The fields that some row names beside a column. JSON leaves out what is empty, and it is no stand-in."""

    def of(self, row: Row) -> Layout:
        if (keys := tuple(row)) not in self._known:
            if len(self._known) >= MOST_COLUMNS:
                self._known.clear()
                self._beside.clear()
            self._known[keys] = self._layout(keys, row)
        return self._known[keys]

    def _layout(self, keys: tuple[Any, ...], row: Row) -> Layout:
        named, unknown, layout, suffice = _names(keys, self._mapped, self._decoded)
        if not suffice or _has_more(row, named, unknown):

            def candidates(field: str) -> list[Any]:
                return [key for key in unknown if field in named or field not in self._beside[key]]

            found = infer(named, self._sampled(row), candidates, set(dict(self._mapped)))
            layout = _layout_of(found, keys, self._mapped, self._decoded)
        for key in unknown:
            self._beside[key].update(named)
        return layout

    def _sampled(self, row: Row) -> dict[Any, list[Any]]:
        """The first rows are looked at, and all of them once a column turns up that those lack."""
        for most in (SAMPLED_ROWS, None)[bool(self._samples) :]:
            if self._reread and not self._samples.keys() >= row.keys():
                self._sample(islice(self._reread(), most))
                self._reread = self._reread if most else None
        own = {key: [value] if is_filled(value := _value(row, key)) else [] for key in row}
        return {key: self._samples.get(key) or own[key] for key in row}

    def _sample(self, rows: Iterable[Row]) -> None:
        self._samples.clear()
        keys: tuple[Any, ...] = ()
        for row in rows:
            if tuple(row) != keys and len(self._samples) < MOST_COLUMNS:
                fields = named_columns(keys := tuple(row), self._mapped)
                for key in keys:
                    self._samples.setdefault(key, [])
                    self._beside[key].update(fields)
            for key, value in row.items():
                if (values := self._samples.get(key)) is not None and len(values) < SAMPLED_VALUES and is_filled(value):
                    values.append(value.strip()[:SAMPLED_CHARACTERS] if isinstance(value, str) else value)


@lru_cache(maxsize=1024)
def _names(keys: tuple[Any, ...], mapped: Mapped, decoded: bool) -> Names:
    named, chosen = named_columns(keys, mapped), dict(mapped)
    taken = {key for columns in named.values() for key in columns}
    unknown = [key for key in keys if key not in taken and key not in chosen.values()]
    is_dated = "time" in chosen or ("time" in named and simplified(named["time"][0]) not in LATER_TIMES)
    is_whole = not unknown or (is_dated and {*named, *chosen} >= TEXT_FIELDS)
    suffice = is_whole and DOUBTFUL.isdisjoint(map(simplified, taken))
    return Names(named, unknown, _layout_of(named, keys, mapped, decoded), suffice)


def _layout_of(found: Found, keys: tuple[Any, ...], mapped: Mapped, decoded: bool) -> Layout:
    steps, service = [], service_of(keys)
    for field, usual in READERS.items():
        for key in found.get(field, ()):
            reader, ends = usual, tuple[str, ...]()
            if field in TEXT_FIELDS:
                ends = ("",) if len(found[field]) > 1 else TELLING_ENDS
                reader = cells.read_text_or_html if key in service.html.split() else reader
                reader = cells.read_html if simplified(key).endswith("html") else reader
            verbatim = decoded and reader is usual and field in ("id", "title", "text")
            steps.append((field, key, str(key), reader, verbatim, ends))
    equal_columns = tuple(
        (field, group)
        for field in ("id", "title", "text", "time")
        for group in match(keys, mapped).get(field, ())[:1]
        if len(group) > 1 and group[0] in found.get(field, ())[:1] and field not in service.columns
    )
    times = tuple(found.get("time", ()))
    zoned = {simplified(key).removesuffix(end): key for key in keys for end in _ZONES if simplified(key).endswith(end)}
    zones = {key: zoned[simplified(key)] for key in times if key in keys and simplified(key) in zoned}
    return Layout(frozenset(found), tuple(steps), times, equal_columns, zones)


def _has_more(row: Row, named: Found, unknown: list[Any]) -> bool:
    """Whether another column may have the date, the time of day, the link or the whole of a summarised text."""
    times = named.get("time", [])
    if not unknown:
        return len(times) > 1 and any(is_clock(_value(row, key)) for key in times[1:])
    if times and (not is_filled(time := _value(row, times[0])) or isinstance(time, bool) or is_clock(time)):
        return True
    summary = next((key for key in named.get("text", ())[:1] if simplified(key) in SUMMARIES), None)
    for key in (*times[1:], *unknown):
        value = _value(row, key)
        if is_clock(value) or ("url" not in named and is_link(value)):
            return True
        if summary and isinstance(value, str) and len(value) > 2 * len(str(_value(row, summary))):
            return True
    return False


def _value(row: Row, key: Any) -> Any:
    return unskimmed(row[key]) if type(row[key]) is Skimmed else row[key]
