"""pandas and Polars frames, known by their methods so that neither library has to be imported."""

from collections.abc import Iterator
from typing import Any

from firststory.reading.rows import Row
from firststory.reading.tables import unique_names


def is_polars(data: Any) -> bool:
    return hasattr(data, "iter_rows")


def is_frame(data: Any) -> bool:
    return is_polars(data) or hasattr(data, "itertuples")


def snapshot_of(data: Any) -> Any:
    """A frame that shares the data, but stays as it is when the user's is sorted in place. None for anything else."""
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # Polars' lazy frame
        return data.collect()
    if not is_frame(data):
        return None
    return data.clone() if is_polars(data) else data.copy(deep=False)


def frame_rows(frame: Any) -> Iterator[Row]:
    if is_polars(frame):
        yield from frame.iter_rows(named=True)
        return
    index = frame.index.to_timestamp() if frame.index.dtype.name.startswith("period") else frame.index
    # An index counts as a column when it has a name or holds dates.
    levels = [name or ("date" if index.dtype.kind == "M" else None) for name in index.names]
    kept = [level for level, name in enumerate(levels) if name is not None and name not in frame.columns]
    names = unique_names([*frame.columns, *(levels[level] for level in kept)])
    columns = [frame.iloc[:, at] for at in range(frame.shape[1])] + [index.get_level_values(level) for level in kept]
    for cells in zip(*(column.tolist() for column in columns), strict=True):
        yield dict(zip(names, cells, strict=True))
