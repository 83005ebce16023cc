"""The days that one frame stands for. Days are ordinals, and months are counted from January of year 0."""

from datetime import date

from firststory.analysis.times import roles as m
from firststory.analysis.tokens import UNDATED
from firststory.kernels.compiler import Array, int64, step

BEFORE, AFTER = -3, 3
"""Directions that, unlike a tense, are certain: one end of a range, seen from the other."""

_LAST_DAY = date.max.toordinal()
# How far ahead a date without a year may lie, for BEFORE, each tense, and AFTER. With a day of the month the tense
# matters less, because "said that the vote on 3 May" reads as past too.
_DAYS_AHEAD = (0, 0, 0, 1, 5, 6, 6)  # of a weekday
_DATE_AHEAD = (0, 14, 20, 33, 50, 75, 100)  # percent of the cycle
_MONTH_AHEAD = (0, 0, 0, 25, 40, 80, 100)


@step
def days_of(frame: Array, today: int, tense: int) -> tuple[int, int]:
    """The first and last day, or zeros."""
    unit, shift = frame[m.UNIT], int64(frame[m.SHIFT]) * max(frame[m.COUNT], 1)
    if today == UNDATED and not frame[m.YEAR]:
        return 0, 0
    if frame[m.MONTH] | frame[m.FRACTION] | frame[m.YEAR] | frame[m.DAY] | (unit >= m.MONTHS):
        first, last = _by_month(frame, today, tense, shift)
    else:
        first, last = _by_week(frame, today, tense, shift)
    if first < 1 or last > _LAST_DAY:
        return 0, 0
    return _part(int64(frame[m.PART]), first, last, today)


@step
def _by_week(frame: Array, today: int, tense: int, shift: int) -> tuple[int, int]:
    unit, weekday, monday = frame[m.UNIT], frame[m.WEEKDAY], today - (today - 1) % 7
    if unit == m.WEEKENDS:
        # On a weekday the tense decides, and without one the nearer weekend.
        ahead = 7 * shift + (5 if shift or tense > 0 else 3 if tense == 0 else 0)
        first = _latest(monday + 5, int64(7), today + ahead)
        return first, first + 1
    if unit == m.WEEKS:
        first = monday + 7 * shift + max(weekday - 1, 0)
        return first, first if weekday else first + 6
    if unit == m.DAYS or not weekday:
        return today + shift, today + shift
    ahead = 7 * shift + 6 * (shift < 0) if shift else _DAYS_AHEAD[tense - BEFORE]
    first = _latest(monday + weekday - 1, int64(7), today + ahead)
    return first, first


@step
def _by_month(frame: Array, today: int, tense: int, shift: int) -> tuple[int, int]:
    now, unit, day = month_of(today), frame[m.UNIT], int64(frame[m.DAY])
    month, length = int64(frame[m.MONTH] - 1), int64(1)
    if frame[m.FRACTION]:
        length = int64(frame[m.FRACTION])
        tense = max(min(tense - 1, 0), BEFORE)  # even expected results are of a past quarter
        month = (frame[m.ORDINAL] - (frame[m.ORDINAL] > 0)) * length
        month += 12 * (month < 0)
    if month > 11:
        return 0, 0
    if frame[m.YEAR] or unit == m.YEARS:
        length = length if month >= 0 else 12
        month = max(month, 0) + 12 * (frame[m.YEAR] if frame[m.YEAR] else now // 12 + shift)
    elif month >= 0:
        month = _latest(month, int64(12), month_of(today + _reach(day, tense, shift, int64(365)) - max(day - 1, 0)))
        month -= 12 * ((shift < 0) & (day == 0) & (month + length > now))  # "last May", said in May
    elif unit >= m.MONTHS:
        length = 3 if unit == m.QUARTERS else 1
        month = now - now % length + shift * length
    else:
        month = _month_with(day, today, m.FUTURE if frame[m.WEEKDAY] else tense, shift)
    first, stop = first_day_of(month), first_day_of(month + length)
    if first + day > stop:
        return 0, 0
    return (first + day - 1, first + day - 1) if day else (first, stop - 1)


@step
def _month_with(day: int, today: int, tense: int, shift: int) -> int:
    """The month of a bare day, such as "the 12th"."""
    if tense == AFTER:
        return month_of(today - day) + 1
    return month_of(today + _reach(day, tense, shift, int64(30)) - day + 1)


@step
def _reach(day: int, tense: int, shift: int, cycle: int) -> int:
    """How many days ahead a date that recurs every `cycle` days may start."""
    if shift:
        return cycle if shift > 0 else -1
    return (cycle - 1) * (_DATE_AHEAD if day else _MONTH_AHEAD)[tense - BEFORE] // 100


@step
def _part(part: int, first: int, last: int, today: int) -> tuple[int, int]:
    if part == 0 or last - first < 6:
        return first, last
    if part >= m.EARLIER:
        split = min(max(today, first), last)
        return (first, split) if part == m.EARLIER else (split, last)
    third = (last - first + 1) // 3
    second, final = first + third, first + 2 * third
    if third > 12:
        second, final = first_day_of(month_of(second + 14)), first_day_of(month_of(final + 14))
    return (first, second - 1) if part == m.EARLY else (second, final - 1) if part == m.MIDDLE else (final, last)


@step
def _latest(position: int, cycle: int, limit: int) -> int:
    """The last recurrence of `position` that is not past the limit."""
    return limit - (limit - position) % cycle


@step
def first_day_of(month: int) -> int:
    year, since_march = (month - 2) // 12, (month - 2) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * since_march + 2) // 5 - 305


@step
def month_of(day: int) -> int:
    month = (day + 365) * 4800 // 146097 + 1  # never too small
    while first_day_of(month) > day:
        month -= 1
    return month
