"""Records that can be put beside the stories that they are about."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, Protocol, TypeVar

from firststory.core.errors import InputError
from firststory.core.records import SHOWN_ROWS, Dicts, Record, Records, pandas_frame, polars_frame
from firststory.core.story import Story, StoryId
from firststory.files import Stories, numbered
from firststory.files.objects import is_polars

TAKEN_SUFFIX = "_found"


class StoryRecord(Record, Protocol):
    @property
    def id(self) -> StoryId | None: ...


R = TypeVar("R", bound=StoryRecord)


class Results(Records[R]):
    """Records about stories. It keeps no text: the stories are read again when they are needed."""

    def __init__(self, records: Iterable[R], given: Stories) -> None:
        super().__init__(records)
        self._records = tuple(self)  # the list itself is the user's to sort
        self._given = given if given.repeatable else None

    def joined(self) -> Any:
        """The input's rows, with the results as further columns. A Polars frame stays one, and the rest become pandas.

        The rows keep their order and their index. A result whose name is taken, such as `event`, is `event_found`.
        """
        results, frame = list(map(self._frame_row, self._records)), self._stories.frame
        if frame is None:
            rows = pandas_frame([story.to_dict() for story in self._stories_of(range(len(results)))])
        else:
            rows = frame[self._rows] if is_polars(frame) else frame.iloc[self._rows]
        taken = {*rows.columns, *(() if is_polars(rows) else rows.index.names)}
        added = [_renamed(result, taken) for result in results]
        if is_polars(rows):
            return rows.with_columns(polars_frame(added))
        return rows.assign(**{name: column.array for name, column in pandas_frame(added).items()})

    @property
    def _stories(self) -> Stories:
        if self._given is None:
            raise InputError("the stories came from an iterator, which cannot be read again. Pass them as a list.")
        return self._given

    @cached_property
    def _rows(self) -> list[int]:
        """The place in the input of each record's story."""
        ids, wanted = [story.id for story in numbered(self._stories)], [record.id for record in self._records]
        if ids == wanted:
            return list(range(len(ids)))
        rows = {id: row for row, id in enumerate(ids)}
        if any(id not in rows for id in wanted):
            raise InputError("the input has changed since these results were made. Make them again.")
        if len(rows) < len(ids):
            repeated = next(id for row, id in enumerate(ids) if rows[id] != row)
            raise InputError(f"several stories have the id {repeated!r}, and cannot be told apart. Mend the ids.")
        return [rows[id] for id in wanted]

    def _stories_of(self, records: Sequence[int]) -> list[Story]:
        rows = [self._rows[record] for record in records]
        wanted = set(rows)
        stories = islice(numbered(self._stories), max(rows, default=0) + 1)
        found = {row: story for row, story in enumerate(stories) if row in wanted}
        return [found[row] for row in rows]

    def _shown_rows(self) -> Dicts:
        rows = super()._shown_rows()
        with suppress(InputError):  # the records are worth showing without their headlines
            if tuple(self[:SHOWN_ROWS]) == self._records[:SHOWN_ROWS]:
                stories = self._stories_of(range(len(rows)))
                return [
                    {"id": story.id, "headline": story.headline, **row}
                    for story, row in zip(stories, rows, strict=True)
                ]
        return rows


def _renamed(result: Mapping[str, Any], taken: set[Any]) -> dict[str, Any]:
    """The input's own id needs no second column."""
    kept = (name for name in result if name != "id" or name not in taken)
    return {name + TAKEN_SUFFIX if name in taken else name: result[name] for name in kept}
