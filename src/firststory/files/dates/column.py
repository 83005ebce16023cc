"""Dates that come one after another, so that 13/03/2026 settles how 04/03/2026 is read."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from firststory.files.cells import CellError
from firststory.files.dates.parser import AmbiguousDateError, iso_time, parse_time


class DateColumn:
    def __init__(self, day_first: bool | None, all_dates: Callable[[], Iterable[Iterable[Any]]] | None) -> None:
        """`all_dates` gives the dates of every row, best first. A pipe has none, so only its earlier dates count."""
        self._day_first, self._all_dates = day_first, all_dates
        self._learning = all_dates is None and day_first is None
        self._orders: set[bool] = set()

    def parse(self, value: Any) -> datetime | None:
        try:
            moment = parse_time(value, self._day_first)
        except AmbiguousDateError:
            if self._all_dates:
                all_dates, self._all_dates = self._all_dates, None
                for values in all_dates():
                    self._learn_order(values)
            if len(self._orders) == 2 or not (self._orders or _is_dotted(value)):
                raise
            return parse_time(value, False not in self._orders)
        if self._learning:
            self._learn_order([value])
        return moment

    def _learn_order(self, values: Iterable[Any]) -> None:
        for value in values:
            if len(orders := _readable_orders(value)) == 1:
                self._orders.update(orders)
                return


def _readable_orders(value: Any) -> list[bool]:
    """The values of `day_first` with which it is a date, if they could matter."""
    orders = []
    for day_first in (True, False) if isinstance(value, str) and not iso_time(value) else ():
        with suppress(CellError):
            parse_time(value, day_first)
            orders.append(day_first)
    return orders


def _is_dotted(value: str) -> bool:
    """Whether it is written like 04.03.2026, which no locale does with the month first."""
    return re.search(r"(?<![\d:])\d\d?\. ?\d\d?\. ?\d\d", value) is not None and "/" not in value
