"""Dates that come one after another, so that 13/03/2026 settles how 04/03/2026 is read."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from typing import Any

from firststory.files.cells import CellError
from firststory.files.dates.parser import AmbiguousDateError, iso_time, parse_time

FEWEST_DAYS = 5
"""So many days of one month are likelier than the same day of as many months."""


class DateColumn:
    def __init__(self, day_first: bool | None, all_dates: Callable[[], Iterable[Iterable[Any]]] | None) -> None:
        """`all_dates` gives the dates of every row, best first. A pipe has none, so only its earlier dates count."""
        self._day_first, self._all_dates = day_first, all_dates
        self._learning = all_dates is None and day_first is None
        self._orders: set[bool] = set()

    def parse(self, value: Any, zone: tzinfo = UTC) -> datetime | None:
        try:
            moment = parse_time(value, self._day_first, zone)
        except AmbiguousDateError:
            if self._all_dates:
                all_dates, self._all_dates = self._all_dates, None
                days = {self._learn_order(values) for values in all_dates()}
                self._orders = self._orders or _order_in_one_month(set(filter(None, days)))
            if len(self._orders) == 2 or not (self._orders or _is_dotted(value)):
                raise
            return parse_time(value, False not in self._orders, zone)
        if self._learning:
            self._learn_order([value])
        return moment

    def _learn_order(self, values: Iterable[Any]) -> date | None:
        """Where a row's date can be read either way, it is given with the day first."""
        unsettled = None
        for value in values:
            if len(readings := _readings(value)) == 1:
                self._orders.update(readings)
                return None
            unsettled = unsettled or readings.get(True)
        return unsettled and unsettled.date()


def _readings(value: Any) -> dict[bool, datetime | None]:
    """For each value of `day_first` with which it is a date, that date. Nothing where the order cannot matter."""
    readings = {}
    for day_first in (True, False) if isinstance(value, str) and not iso_time(value) else ():
        with suppress(CellError):
            readings[day_first] = parse_time(value, day_first)
    return readings


def _order_in_one_month(days: set[date]) -> set[bool]:
    """The order that puts them all in one month. Not January, since a monthly is dated the first of each month."""
    months = {True: {(day.year, day.month) for day in days}, False: {(day.year, day.day) for day in days}}
    if len(days) < FEWEST_DAYS:
        return set()
    return {day_first for day_first, found in months.items() if len(found) == 1 and min(found)[1] != 1}


def _is_dotted(value: str) -> bool:
    """Whether it is written like 04.03.2026, which no locale does with the month first."""
    return re.search(r"(?<![\d:])\d\d?\. ?\d\d?\. ?\d\d", value) is not None and "/" not in value
