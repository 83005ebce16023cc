"""The kernel that turns frames into days. Months are counted from January of year 0."""

from firststory.analysis.spans import UNDATED
from firststory.analysis.times import meanings as m
from firststory.kernels import Array, int64, kernel, step

LAST_YEAR = 9999
_BEFORE, _AFTER = -3, 3
"""Directions that, unlike a tense, are certain: one end of a range, seen from the other."""


@kernel
def resolve(frames: Array, published: Array, spans: Array) -> int:
    """Write a span for each frame that names real days, and return their number."""
    count, story, told, told_day = 0, -1, (int64(0), int64(0)), int64(0)
    first, last = int64(0), int64(0)
    for index in range(len(frames)):
        frame = frames[index]
        if frame[m.FIELD] // 2 != story:
            story = frame[m.FIELD] // 2
            told_day = int64(published[story])
            told = (told_day, told_day)
        today, tense = int64(published[story]), int64(frame[m.TENSE])
        following = frames[min(index + 1, len(frames) - 1)]
        opens_range = index + 1 < len(frames) and _leans_on(frame, following, following[m.JOIN])
        if frame[m.KIND] == m.TIME_OF_DAY:
            first, last = told_day, told_day
            if (
                index + 1 < len(frames)
                and following[m.FIELD] == frame[m.FIELD]
                and following[m.FIRST] - frame[m.STOP] < 3
            ):
                continue
        elif first and _leans_on(frame, frames[index - 1], frame[m.JOIN]):
            first, last = _days(frame, first, int64(_AFTER))
        elif opens_range and (frame[m.KIND] == m.FRAGMENT or not _floats(following)):
            end = _days(following, today, int64(following[m.TENSE]))[0]
            first, last = _days(frame, end, int64(_BEFORE))
        elif frame[m.KIND] == m.FRAGMENT or (frame[m.KIND] == m.IF_FUTURE and tense != m.SURELY_FUTURE):
            first = 0
        elif frame[m.REFERS_BACK]:
            first, last = _days(frame, told[0], tense)
            if last - first + 4 < told[1] - told[0]:  # "the next day" tells nothing after "in 1990"
                first = 0
        else:
            first, last = _days(frame, today, tense)
        if first > 0:
            span, count = spans[count], count + 1
            span["first"], span["stop"], span["first_day"], span["last_day"] = (
                frame[m.FIRST],
                frame[m.STOP],
                first,
                last,
            )
            told, told_day = (first, last), first if first == last else told_day
    return count


@step
def _floats(frame: Array) -> bool:
    """Whether it comes round again: "Monday" and "3 May" do, "last Monday" and "3 May 2020" do not."""
    return not (frame[m.YEAR] | frame[m.UNIT] | frame[m.SHIFT])


@step
def _leans_on(frame: Array, other: Array, join: int) -> bool:
    """Whether it takes its month or year from the expression that it is joined to."""
    if join == m.APART or not _floats(frame) or m.TIME_OF_DAY in (frame[m.KIND], other[m.KIND]):
        return False
    alike = (frame[m.DAY] > 0) == (other[m.DAY] > 0) and (
        frame[m.DAY] > 0 or (frame[m.MONTH] > 0) == (other[m.MONTH] > 0)
    )
    return bool(alike and (join == m.RANGE or frame[m.KIND] == m.FRAGMENT or other[m.YEAR]))


@step
def _days(frame: Array, today: int, tense: int) -> tuple[int, int]:
    """The first and last day, or zeros."""
    unit, shift = frame[m.UNIT], int64(frame[m.SHIFT]) * max(frame[m.COUNT], 1)
    if today == UNDATED and not frame[m.YEAR]:
        return 0, 0
    if frame[m.MONTH] or frame[m.FRACTION] or frame[m.YEAR] or unit >= m.MONTHS or (frame[m.DAY] and not unit):
        first, last = _by_month(frame, today, tense, shift)
    elif unit == m.DAYS or not (unit or frame[m.WEEKDAY]):
        first = last = today + shift
    else:
        first, last = _by_week(frame, today, tense, shift)
    if first < 1 or last >= _first_day(int64(12 * (LAST_YEAR + 1))):
        return 0, 0
    return _part(int64(frame[m.PART]), first, last, today)


@step
def _by_week(frame: Array, today: int, tense: int, shift: int) -> tuple[int, int]:
    monday, weekday = today - (today - 1) % 7, frame[m.WEEKDAY]
    if frame[m.UNIT] == m.WEEKENDS:
        if shift == 0 and today - monday < 5 and (tense < 0 or (tense == 0 and today - monday < 2)):
            shift = -1
        return monday + 7 * shift + 5, monday + 7 * shift + 6
    if frame[m.UNIT] == m.WEEKS:
        monday += 7 * shift
        return (monday + weekday - 1, monday + weekday - 1) if weekday else (monday, monday + 6)
    ahead = 7 * shift - (shift < 0) + 7 * (shift < 0) if shift else 6 if tense > 0 else 0
    day = _latest(monday + weekday - 1, int64(7), today + ahead)
    return day, day


@step
def _by_month(frame: Array, today: int, tense: int, shift: int) -> tuple[int, int]:
    now, unit, day = _month_of(today), frame[m.UNIT], frame[m.DAY]
    length = 1 if frame[m.MONTH] or day else frame[m.FRACTION] if frame[m.FRACTION] else 0
    month = int64(frame[m.MONTH] - 1) if frame[m.MONTH] else (frame[m.ORDINAL] - (frame[m.ORDINAL] > 0)) * length % 12
    if frame[m.ORDINAL] * frame[m.FRACTION] > 12:
        return 0, 0
    if frame[m.YEAR] or unit == m.YEARS:
        month += 12 * (frame[m.YEAR] if frame[m.YEAR] else now // 12 + shift)
        length = length if length else 12
    elif not (frame[m.MONTH] or frame[m.FRACTION]):
        length = 3 if unit == m.QUARTERS else 1
        month = now - now % length + shift * length
        if not unit:
            month = _month_of(today + _reach(tense, shift, int64(30)) - day + 1)
    else:
        month = _latest(month, int64(12), _month_of(today + _reach(tense, shift, int64(365)) - max(day - 1, 0)))
        if shift < 0 and not day and month + length > now:
            month -= 12
    first, stop = _first_day(month), _first_day(month + length)
    if day:
        return (first + day - 1, first + day - 1) if first + day <= stop else (0, 0)
    return first, stop - 1


@step
def _reach(tense: int, shift: int, cycle: int) -> int:
    """How many days ahead a date that comes round every `cycle` days may start."""
    if shift:
        return cycle if shift > 0 else -1
    # A tense only tips the balance, because "said that it is due on 3 May" reads as past too.
    share = (0, 8, 20, 33, 50, 85, 97)[tense - _BEFORE]
    return cycle * share // 100


@step
def _part(part: int, first: int, last: int, today: int) -> tuple[int, int]:
    if part == 0 or last - first < 6:
        return first, last
    if part >= m.EARLIER:
        if not first <= today <= last:
            return first, last
        return (first, today) if part == m.EARLIER else (today, last)
    third = (last - first + 1) // 3
    second, final = first + third, first + 2 * third
    if third > 12:
        second, final = _first_day(_month_of(second + 14)), _first_day(_month_of(final + 14))
    return (first, second - 1) if part == m.EARLY else (second, final - 1) if part == m.MIDDLE else (final, last)


@step
def _latest(position: int, cycle: int, limit: int) -> int:
    """The last return of `position` that is not past the limit."""
    return limit - (limit - position) % cycle


@step
def _first_day(month: int) -> int:
    year, since_march = (month - 2) // 12, (month - 2) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * since_march + 2) // 5 - 305


@step
def _month_of(day: int) -> int:
    month = (day + 365) * 4800 // 146097 + 1  # never too small
    while _first_day(month) > day:
        month -= 1
    return month
