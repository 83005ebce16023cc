"""The list that every function of the Python API returns."""

from html import escape
from typing import Any, Protocol, TypeVar

from firststory.errors import MissingExtraError

SHOWN_ROWS = 20


class Record(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Record)


class Records(list[R]):
    """A plain list that also converts to a data frame and shows as a table in a notebook."""

    def to_dicts(self) -> list[dict[str, Any]]:
        return [record.to_dict() for record in self]

    def to_pandas(self) -> Any:
        return _frame_library("pandas").DataFrame(self.to_dicts())

    def to_polars(self) -> Any:
        return _frame_library("polars").DataFrame(self.to_dicts(), infer_schema_length=None)

    def _repr_html_(self) -> str:
        rows = [record.to_dict() for record in self[:SHOWN_ROWS]]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        head = "".join(f"<th>{escape(column)}</th>" for column in columns)
        cells = ("".join(f"<td>{escape(str(row.get(column, '')))}</td>" for column in columns) for row in rows)
        body = "".join(f"<tr>{row}</tr>" for row in cells)
        return f"<table><caption>{len(rows)} of {len(self):,}</caption><tr>{head}</tr>{body}</table>"


def _frame_library(name: str) -> Any:
    try:
        return __import__(name)
    except ImportError as error:
        raise MissingExtraError(f"{name} is not installed. Run: pip install {name}") from error
