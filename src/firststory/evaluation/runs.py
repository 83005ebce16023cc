"""Any system's output, checked and lined up with the stream."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from firststory.errors import InputError
from firststory.evaluation.arrays import NONE, Array, numbered
from firststory.evaluation.gold import Gold, is_missing, name_of
from firststory.reading import read_rows

FIELDS = ("id", "event", "storyline", "new", "novelty", "example", "score", "on_topic")
_FLAGS = {"true": True, "yes": True, "1": True, "1.0": True, "false": False, "no": False, "0": False, "0.0": False}


class Row(NamedTuple):
    """One record of a run. A field that is absent or blank reads as None."""

    run: str
    number: int
    fields: Mapping[str, Any]

    @property
    def where(self) -> str:
        return f"{self.run}, record {self.number}"

    def get(self, field: str) -> Any:
        value = self.fields.get(field)
        return None if is_missing(value) else value

    def label(self, field: str) -> Hashable:
        value = self.get(field)
        if not isinstance(value, Hashable):
            raise self._refused(field, "a string, a number or null")
        return value

    def flag(self, field: str) -> bool | None:
        value = self.get(field)
        flag = _FLAGS.get(str(value).strip().lower())
        if flag is None and value is not None:
            raise self._refused(field, "true or false")
        return flag

    def score(self, field: str) -> float | None:
        if (value := self.get(field)) is None:
            return None
        try:
            score = float(value.replace(",", ".") if isinstance(value, str) else value)
        except (TypeError, ValueError, OverflowError):
            score = math.nan
        if not math.isfinite(score):
            raise self._refused(field, "a finite number")
        return score

    def _refused(self, field: str, wanted: str) -> InputError:
        return InputError(f'{self.where}: "{field}" is {self.fields[field]!r:.60}. It must be {wanted}.')


def rows_of(run: Any, gold: Gold, name: str = "the run") -> list[Row]:
    """The records of a file, a frame, an iterable of records or of bare labels, or a mapping from id to label."""
    name, rows = name_of(run, name), []
    for number, item in enumerate(_items(run, name), start=1):
        if hasattr(item, "to_dict"):
            item = item.to_dict()
        elif not isinstance(item, Mapping):
            if number == 1:
                gold.require_one_order("a list of labels")
            if number > len(gold):
                raise InputError(
                    f"{name} has more labels than the {len(gold):,} stories of {gold.name}. Give one each."
                )
            item = {"id": gold.ids[number - 1], "event": item, "storyline": item}
        # An exact name wins over one in another letter case.
        fields = {str(key).strip().lower(): value for key, value in item.items() if key not in FIELDS} | dict(item)
        row = Row(name, number, {field: fields[field] for field in FIELDS if field in fields})
        if row.get("id") is None:
            raise InputError(f'{row.where} has no "id". Give each record the id of its story.')
        rows.append(row)
    return rows


def _items(run: Any, name: str) -> Iterable[Any]:
    if isinstance(run, str | PathLike):
        return read_rows(run)
    if isinstance(run, Mapping):
        return ({"id": key, "event": label, "storyline": label} for key, label in run.items())
    if hasattr(run, "to_dicts"):  # Polars, and this library's own results
        return list(run.to_dicts())
    if hasattr(run, "to_pylist"):
        return list(run.to_pylist())
    if hasattr(run, "columns"):
        return list((run.reset_index() if run.index.name == "id" and "id" not in run else run).to_dict("records"))
    if not isinstance(run, Iterable):
        raise InputError(f"{name} is a {type(run).__name__}. Give a file, a frame, or a record for each story.")
    return run


@dataclass(frozen=True, eq=False)
class Run:
    """What a detector or a clustering said about each story, in the stream's order."""

    clusters: Array
    """Numbered from 0. A story that the run put nowhere has a cluster to itself."""
    new: Array
    """1, 0, or NONE where the run did not say."""
    novelty: Array | None
    """None unless every labelled story has one."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, rows: list[Row], gold: Gold, name: str = "the run") -> "Run":
        field = "storyline" if gold.storylines else "event"
        rows = _in_stream_order(rows, gold, name)
        if not any(field in row.fields for row in rows):
            raise InputError(f'{name} has no "{field}" field. Give each record the {field} that its story was put in.')
        labels = [row.label(field) for row in rows]
        clusters, distinct = numbered(labels)
        alone = clusters == NONE
        clusters[alone] = len(distinct) + np.arange(alone.sum())
        new = np.array([NONE if (flag := row.flag("new")) is None else flag for row in rows], np.int64)
        novelty = np.array([row.score("novelty") for row in rows], float)
        unscored = int(np.isnan(novelty[gold.labelled]).sum())
        notes = []
        if 0 < unscored < len(gold.labelled):
            notes.append(f"{name} has no novelty for {unscored:,} of the labelled stories, so it has no minimum cost.")
        if labels.count(-1) + labels.count("-1") > 1:
            notes.append(f"{name}: the {field} -1 is scored as one cluster. If it marks outliers, write null instead.")
        return cls(clusters, new, None if unscored else novelty, tuple(notes))


def _in_stream_order(rows: list[Row], gold: Gold, name: str) -> list[Row]:
    """Stories that share an id take the records with that id in turn."""
    placed: dict[int, Row] = {}
    taken: Counter[int] = Counter()
    for row in rows:
        places = gold.places(row.get("id"), row.where)
        if taken[places[0]] == len(places):
            raise repeated(row, gold)
        placed[places[taken[places[0]]]] = row
        taken[places[0]] += 1
    if missing := [story_id for place, story_id in enumerate(gold.ids) if place not in placed]:
        raise InputError(
            f"{name} has no record for {len(missing):,} of the {len(gold):,} stories of {gold.name}, starting with "
            f"the id {missing[0]!r}. Run the system on the whole stream."
        )
    return [placed[place] for place in range(len(gold))]


def repeated(row: Row, gold: Gold) -> InputError:
    return InputError(
        f"{row.where}: the id {row.get('id')!r} comes more often than in {gold.name}. Give each story one record."
    )
