"""The list that every function of the Python API returns."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, Protocol, SupportsIndex, TypeVar, overload

from firststory.core.errors import MissingExtraError
from firststory.core.jinja import render

SHOWN_ROWS = 20

Dicts = Sequence[Mapping[str, Any]]


class Record(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Record)


class Records(list[R]):
    """A plain list that also converts to a data frame and shows as a table in a notebook."""

    @overload
    def __getitem__(self, index: SupportsIndex) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> "Records[R]": ...
    def __getitem__(self, index: Any) -> Any:
        return Records(super().__getitem__(index)) if isinstance(index, slice) else super().__getitem__(index)

    def to_dicts(self) -> list[dict[str, Any]]:
        return [record.to_dict() for record in self]

    def to_pandas(self) -> Any:
        return pandas_frame(list(map(self._frame_row, self)))

    def to_polars(self) -> Any:
        return polars_frame(list(map(self._frame_row, self)))

    def _frame_row(self, record: R) -> Mapping[str, Any]:
        return record.to_dict()

    def _shown_rows(self) -> Dicts:
        return [record.to_dict() for record in self[:SHOWN_ROWS]]

    def _repr_html_(self) -> str:
        return html_table(self._shown_rows(), f"{min(len(self), SHOWN_ROWS)} of {len(self):,}")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython would otherwise spell out a thousand records, and save them in the notebook."""
        rest = [f"... and {len(self) - SHOWN_ROWS:,} more"] if len(self) > SHOWN_ROWS else []
        printer.text("[" + ",\n ".join([*map(repr, self[:SHOWN_ROWS]), *rest]) + "]")


def pandas_frame(rows: Dicts) -> Any:
    columns = _columns(rows)
    pandas = _frame_library("pandas")
    for name, values in columns.items():
        # pandas would make floats of whole numbers that have gaps, and so round long ids.
        if set(map(type, values)) == {int, type(None)}:
            columns[name] = pandas.array(values)
    return pandas.DataFrame(columns)


def polars_frame(rows: Dicts) -> Any:
    return _frame_library("polars").DataFrame(rows, infer_schema_length=None)


def html_table(rows: Dicts, caption: str) -> str:
    return render("firststory.core", "table.html", rows=rows, columns=_columns(rows), caption=caption)


def _columns(rows: Dicts) -> dict[str, Any]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def _frame_library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise MissingExtraError(f"{name} is not installed. Run: pip install {name}") from error
