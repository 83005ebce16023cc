"""The kernel that turns frames into spans, using the expressions around each."""

from firststory.analysis.times import roles as m
from firststory.analysis.times.days import AFTER, BEFORE, days_of, first_day_of, month_of
from firststory.kernels.compiler import Array, int64, kernel, step

_LONGEST_LIST = 8


@kernel
def resolve(frames: Array, published: Array, spans: Array) -> int:
    """Write a span for each frame that names real days, and return their number. The last frame is a blank."""
    _share_months(frames)
    _agree_on_weekdays(frames)
    count, story, first = 0, -1, int64(0)
    today = prior_first = prior_last = prior_day = quarter = int64(0)
    for index in range(len(frames) - 1):
        before, frame, after = frames[index - 1], frames[index], frames[index + 1]
        if frame[m.FIELD] // 2 != story:
            story = frame[m.FIELD] // 2
            today = prior_day = int64(published[story])
            prior_first = prior_last = quarter = 0
        end = frames[_end_of_list(frames, index + 1)]
        anchor, tense, kind = today, int64(frame[m.TENSE]), frame[m.KIND]
        if kind == m.NO_DATE:  # a date that could not be read: nothing may be counted from it, or from an earlier one
            first = prior_first = prior_last = prior_day = 0
            continue
        if kind == m.TIME_OF_DAY:
            anchor = 0 if _leads_to(frame, after) else prior_day
            if anchor and not _same_sentence(before, frame) and _same_sentence(frame, after):
                start, stop = days_of(after, today, int64(after[m.TENSE]))
                anchor = start if start == stop and after[m.KIND] == m.DATE else anchor
        elif first and frame[m.JOIN] > m.AFTER_COMMA and _depends_on(frame, before, frame[m.JOIN]):
            anchor, tense = first, AFTER
        elif _depends_on(frame, end, after[m.JOIN]) and _completes(end, frame):
            anchor, tense = days_of(end, today, int64(end[m.TENSE]))[0], BEFORE
        elif kind == m.FRAGMENT or (kind == m.IF_FUTURE and tense != m.SURELY_FUTURE):
            first = 0
            continue
        elif frame[m.REFERS_BACK] == m.TO_LAST_DATE:
            anchor = prior_first if prior_first or frame[m.SHIFT] >= 0 else today  # "a year on" is no forecast
        first, last = days_of(frame, anchor, tense)
        if frame[m.REFERS_BACK] == m.TO_QUARTER and quarter:
            month = quarter - 12 * (frame[m.UNIT] == m.YEARS)
            first, last = first_day_of(month), first_day_of(month + 3) - 1
        elif frame[m.REFERS_BACK] == m.TO_LAST_DATE and last - first + 4 < prior_last - prior_first:
            first = 0  # "the next day" tells nothing after "in 1990"
        if first > 0:
            span, count = spans[count], count + 1
            span["first"], span["stop"] = frame[m.FIRST], frame[m.STOP]
            span["first_day"], span["last_day"] = prior_first, prior_last = first, last
            prior_day = first if first == last else prior_day
            quarter = month_of(first) if frame[m.FRACTION] == 3 and not quarter else quarter
    return count


@step
def _share_months(frames: Array) -> None:
    """Read "May 3-5, 2020" as "May 3 - May 5, 2020"."""
    for index in range(1, len(frames)):
        before, frame = frames[index - 1], frames[index]
        if frame[m.KIND] == m.FRAGMENT and frame[m.YEAR] and frame[m.JOIN] and before[m.MONTH] and before[m.DAY]:
            frame[m.KIND], frame[m.MONTH] = m.DATE, before[m.MONTH]


@step
def _end_of_list(frames: Array, start: int) -> int:
    """The first frame from `start` on that is not just an item of a list, such as the 4 of "3, 4 and 5 May"."""
    for index in range(start, start + _LONGEST_LIST):
        if not (frames[index, m.KIND] == m.FRAGMENT and frames[index + 1, m.JOIN]):
            return index
    return start


@step
def _same_sentence(one: Array, other: Array) -> bool:
    return bool((one[m.FIELD] == other[m.FIELD]) & (one[m.SENTENCE] == other[m.SENTENCE]))


@step
def _agree_on_weekdays(frames: Array) -> None:
    """A weekday whose tense is unsure takes the last sure tense of the same weekday in the story."""
    past = future = int64(0)
    for index in range(len(frames) - 1):
        frame = frames[index]
        if frame[m.FIELD] // 2 != frames[index - 1, m.FIELD] // 2:
            past = future = 0
        bit = 1 << frame[m.WEEKDAY] if frame[m.WEEKDAY] and not frame[m.DAY] and _recurs(frame) else 0
        if frame[m.TENSE] == m.SURELY_PAST:
            past, future = past | bit, future & ~bit
        elif frame[m.TENSE] == m.SURELY_FUTURE:
            past, future = past & ~bit, future | bit
        elif frame[m.TENSE] != m.PAST and bit & (past | future):
            frame[m.TENSE] = m.SURELY_PAST if bit & past else m.SURELY_FUTURE


@step
def _leads_to(time: Array, date: Array) -> bool:
    """Whether the two are one expression, as in "3 p.m. on Monday"."""
    return bool((time[m.FIELD] == date[m.FIELD]) & (date[m.FIRST] - time[m.STOP] < 2) & (date[m.KIND] == m.DATE))


@step
def _recurs(frame: Array) -> bool:
    """Whether it recurs: "Monday" and "3 May" do, "last Monday" and "3 May 2020" do not."""
    return not frame[m.YEAR] | frame[m.UNIT] | frame[m.SHIFT]


@step
def _depends_on(frame: Array, other: Array, join: int) -> bool:
    """Whether it can take its month or year from the expression that it is joined to."""
    alike = ((frame[m.DAY] > 0) == (other[m.DAY] > 0)) & ((frame[m.WEEKDAY] | frame[m.MONTH] | frame[m.DAY]) > 0)
    in_order = (join == m.RANGE) | (frame[m.KIND] == m.FRAGMENT) | ((join == m.LISTED) & (other[m.YEAR] > 0))
    return bool((join != m.APART) & _recurs(frame) & alike & in_order & (other[m.KIND] != m.TIME_OF_DAY))


@step
def _completes(end: Array, start: Array) -> bool:
    """Whether the end of a range says more than its start."""
    return bool((end[m.KIND] == m.DATE) & ((start[m.KIND] == m.FRAGMENT) | (not _recurs(end))))
