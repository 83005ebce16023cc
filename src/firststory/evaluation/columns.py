"""Any system's output as columns, whatever form it came in. A cell that is absent or blank reads as None."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from typing import Any, TypeAlias, TypeVar

import numpy as np

from firststory.core.errors import InputError
from firststory.evaluation.arrays import NONE, Array
from firststory.evaluation.gold import Gold, is_missing, name_of
from firststory.files import Frame, StrPath, read_rows
from firststory.results.base import TAKEN_SUFFIX

T = TypeVar("T")
RunInput: TypeAlias = StrPath | Frame | Iterable[object]
"""A file, a frame, a record or a label for each story, or a mapping from id to label."""

FIELDS = ("id", "event", "storyline", "new", "novelty", "example", "score", "on_topic")
_FLAGS = {"true": 1, "yes": 1, "1": 1, "1.0": 1, "false": 0, "no": 0, "0": 0, "0.0": 0}
_CHUNK = 10_000


@dataclass(frozen=True)
class Columns:
    name: str
    """What to call the run in a message."""
    cells: dict[str, list[Any]]
    """Those of FIELDS that any record has."""

    @classmethod
    def of(cls, run: RunInput, gold: Gold, name: str = "the run") -> "Columns":
        name, count = name_of(run, name), 0
        records = _records(_items(run, gold, name), gold, name)
        cells: dict[str, list[Any]] = {"id": []}
        while chunk := list(islice(records, _CHUNK)):
            # An exact name wins over one in another letter case, and a joined frame's results over its gold labels.
            keys = sorted(set().union(*chunk), key=lambda key: (str(key).endswith(TAKEN_SUFFIX), key in FIELDS))
            for field, key in {str(key).strip().lower().removesuffix(TAKEN_SUFFIX): key for key in keys}.items():
                if field in FIELDS:
                    cells.setdefault(field, [None] * count).extend([record.get(key) for record in chunk])
            count += len(chunk)
            for column in cells.values():
                column += [None] * (count - len(column))
        columns = cls(name, cells)
        if True in (missing := list(map(is_missing, cells["id"]))):
            raise InputError(f'{columns.where(missing.index(True))} has no "id". Give each record its story\'s id.')
        return columns

    def __len__(self) -> int:
        return len(self.cells["id"])

    def where(self, record: int) -> str:
        return f"{self.name}, record {record + 1}"

    def labels(self, field: str) -> list[Hashable]:
        return self._parsed(field, _label, "a string, a number or null", None)

    def flags(self, field: str) -> Array:
        """1, 0, or NONE where a record does not say."""
        return np.array(self._parsed(field, _flag, "true or false", NONE), np.int64)

    def scores(self, field: str) -> Array:
        """NaN where a record has none."""
        return np.array(self._parsed(field, _score, "a finite number", math.nan), float)

    def _parsed(self, field: str, parse: Callable[[Any], T], wanted: str, absent: T) -> list[T]:
        if field not in self.cells:
            return [absent] * len(self)
        parsed = []
        try:
            for cell in self.cells[field]:
                parsed.append(absent if is_missing(cell) else parse(cell))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(f'{self.where(len(parsed))}: "{field}" is {cell!r:.60}. It must be {wanted}.') from None
        return parsed


def _label(cell: Any) -> Hashable:
    hash(cell)
    return cell  # type: ignore[no-any-return]


def _flag(cell: Any) -> int:
    return cell if type(cell) is bool else _FLAGS[str(cell).strip().lower()]


def _score(cell: Any) -> float:
    score = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    if not math.isfinite(score):
        raise ValueError(cell)
    return score


def _records(items: Iterable[Any], gold: Gold, name: str) -> Iterator[Mapping[Any, Any]]:
    for number, item in enumerate(items):
        if hasattr(item, "to_dict"):
            yield item.to_dict()
        elif isinstance(item, dict | Mapping):
            yield item
        elif isinstance(item, tuple | list):
            raise InputError(f"{name}, record {number + 1} is {item!r:.60}. Give dicts, or a dict from id to label.")
        else:
            if number == 0:
                gold.require_one_order("a list of labels")
            if number == len(gold):
                raise InputError(f"{name} has more labels than the {number:,} stories of {gold.name}. Give one each.")
            yield {"id": gold.ids[gold.rows[number]], "event": item, "storyline": item}


def _items(run: Any, gold: Gold, name: str) -> Iterable[Any]:
    if isinstance(run, str | PathLike):
        return read_rows(run)
    if isinstance(run, Mapping) or _is_series_by_id(run, gold):
        return ({"id": key, "event": label, "storyline": label} for key, label in run.items())
    if hasattr(run, "iter_rows"):  # Polars
        return run.iter_rows(named=True)  # type: ignore[no-any-return]
    if hasattr(run, "to_pylist"):
        return list(run.to_pylist())
    if hasattr(run, "itertuples"):
        return list((run.reset_index() if run.index.name == "id" and "id" not in run else run).to_dict("records"))
    if not isinstance(run, Iterable):
        raise InputError(f"{name} is a {type(run).__name__}. Give a file, a frame, or a record for each story.")
    return run


def _is_series_by_id(run: Any, gold: Gold) -> bool:
    """Whether a pandas series has the stories' ids for its index. Mere numbers there may be those of a frame's rows."""
    if getattr(run, "ndim", None) != 1 or not hasattr(run, "index"):
        return False
    return run.index.name == "id" or (run.index.dtype.kind == "O" and NONE not in gold.first_places(run.index))
