"""What a word can mean: a role, by which the grammar finds it, and values for the slots of a frame."""

from typing import NamedTuple

YEAR, MONTH, DAY, WEEKDAY, UNIT, SHIFT, COUNT, PART, ORDINAL, FRACTION, REFERS_BACK, NEARBY, VERB = range(13)
"""The slots that words fill; zero is empty. "Late in May two years ago" has PART, MONTH, COUNT, UNIT and SHIFT."""
FIRST, STOP, KIND, TENSE, JOIN, SENTENCE, FIELD = range(13, 20)
"""The rest of a frame says where the expression stands."""
WORD_SLOTS, SLOTS = FIRST, FIELD + 1

DAYS, WEEKS, WEEKENDS, MONTHS, QUARTERS, YEARS = range(1, 7)
EARLY, MIDDLE, LATE, EARLIER, LATER = range(1, 6)
SURELY_PAST, PAST, FUTURE, SURELY_FUTURE = -2, -1, 1, 2
TO_LAST_DATE, TO_QUARTER = 1, 2
"""What an expression refers back to: the date before it, or the quarter that a report is about."""
APART, AFTER_COMMA, LISTED, RANGE = range(4)
"""How an expression is joined to the one before it: not at all, by a comma, by "and", or by "to"."""
DATE, NO_DATE, FRAGMENT, TIME_OF_DAY, IF_FUTURE, NUMERIC = range(1, 7)
"""Kinds of expression. A FRAGMENT, such as the 3 of "3 to 5 May", is a date only next to the range's other end."""
UNKNOWN_ORDER, DAY_FIRST, MONTH_FIRST = range(3)
"""How a story means a NUMERIC date such as 3/4/2020, whose frame has the first number as its day."""

_RELATIVE = (UNIT, SHIFT, REFERS_BACK)
ROLES: dict[str, tuple[int, ...]] = {
    "year": (YEAR,),
    "lone_year": (YEAR,),  # more often a year than a count
    "old_year": (YEAR,),  # and only if no noun follows
    "short_year": (YEAR,),
    "month": (MONTH,),
    "lone_month": (MONTH,),  # never a name or a verb
    "short_month": (MONTH,),  # accepted only in a full date
    "month_number": (MONTH,),
    "month_stem": (MONTH,),
    "day": (DAY,),
    "day_number": (DAY,),
    "weekday": (WEEKDAY,),
    "short_weekday": (WEEKDAY,),
    "unit": (UNIT,),
    "units": (UNIT,),
    "fraction": (FRACTION,),
    "half": (FRACTION,),
    "ordinal": (ORDINAL,),
    "count": (COUNT,),
    "this": (SHIFT, REFERS_BACK, NEARBY),
    "this_after": (SHIFT, REFERS_BACK),
    "ago": (SHIFT, REFERS_BACK),
    "ago_before": (SHIFT,),
    "within": (SHIFT,),
    "part": (PART,),
    "part_after": (PART,),
    "near_day": _RELATIVE,
    "near_year": _RELATIVE,
    "idiom": (*_RELATIVE, MONTH, DAY, PART, ORDINAL, FRACTION),
    "year_word": (UNIT,),
    "month_word": (UNIT,),
    "verb": (),
}
"""Each role with the slots that it fills."""
_PLAIN = "link cue to and blocker measure sign clause article time_of_day o_clock hours clock_word clock_time day_word"
_BUILT_IN = "stop comma dot slash dash colon bracket digits hour minute"
ROLES |= dict.fromkeys(f"{_PLAIN} {_BUILT_IN}".split(), ())
BITS = {role: 1 << index for index, role in enumerate(ROLES)}


class Meaning(NamedTuple):
    role: str
    slots: dict[int, int]


_UNITS = {"day": DAYS, "week": WEEKS, "weekend": WEEKENDS, "month": MONTHS, "quarter": QUARTERS, "year": YEARS}
_PARTS = {"early": EARLY, "middle": MIDDLE, "late": LATE, "earlier": EARLIER, "later": LATER}
_SHIFTS = {
    "before_last": {SHIFT: -2},
    "last": {SHIFT: -1},
    "this": {NEARBY: 1},
    "next": {SHIFT: 1},
    "previous": {SHIFT: -1, REFERS_BACK: TO_LAST_DATE},
    "that": {REFERS_BACK: TO_LAST_DATE},
    "following": {SHIFT: 1, REFERS_BACK: TO_LAST_DATE},
}
_NEAR_DAYS = {"day_before_yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "day_after_tomorrow": 2}
_VERBS = {"past": SURELY_PAST, "likely_past": PAST, "likely_future": FUTURE, "future": SURELY_FUTURE}

MEANINGS = {
    **{name: Meaning(name, {}) for name in _PLAIN.split()},
    **{name: Meaning("unit", {UNIT: unit}) for name, unit in _UNITS.items()},
    **{f"{name}s": Meaning("units", {UNIT: unit}) for name, unit in _UNITS.items()},
    **{name: Meaning("part", {PART: part}) for name, part in _PARTS.items()},
    **{f"{name}_after": Meaning("part_after", {PART: part}) for name, part in _PARTS.items()},
    **{name: Meaning("this", slots) for name, slots in _SHIFTS.items()},
    **{f"{name}_after": Meaning("this_after", slots) for name, slots in _SHIFTS.items()},
    **{name: Meaning("near_day", {UNIT: DAYS, SHIFT: days}) for name, days in _NEAR_DAYS.items()},
    **{f"{name}_day": Meaning("near_day", {UNIT: DAYS} | slots) for name, slots in _SHIFTS.items()},
    **{f"{name}_week": Meaning("idiom", {UNIT: WEEKS} | slots) for name, slots in _SHIFTS.items()},
    **{f"{name}_month": Meaning("idiom", {UNIT: MONTHS} | slots) for name, slots in _SHIFTS.items()},
    **{f"{name}_year": Meaning("near_year", {UNIT: YEARS} | slots) for name, slots in _SHIFTS.items()},
    **{
        f"{name}_in_{unit}": Meaning("idiom", {UNIT: _UNITS[unit], PART: part})
        for name, part in _PARTS.items()
        for unit in ("week", "month", "year")
    },
    **{name: Meaning("verb", {VERB: tense}) for name, tense in _VERBS.items()},
    "ago": Meaning("ago", {SHIFT: -1}),
    "from_now": Meaning("ago", {SHIFT: 1}),
    "before_that": Meaning("ago", _SHIFTS["previous"]),
    "after_that": Meaning("ago", _SHIFTS["following"]),
    "ago_before": Meaning("ago_before", {SHIFT: -1}),
    "from_now_before": Meaning("ago_before", {SHIFT: 1}),
    "within": Meaning("within", {SHIFT: 1}),
    "year_word": Meaning("year_word", {UNIT: YEARS}),
    "month_word": Meaning("month_word", {UNIT: MONTHS}),
    "lone_year": Meaning("lone_year", {}),
    "final": Meaning("ordinal", {ORDINAL: -1}),
    "nth_quarter": Meaning("fraction", {FRACTION: 3}),
    "nth_half_year": Meaning("fraction", {FRACTION: 6}),
    "nth_half": Meaning("half", {FRACTION: 6}),
    "the_weekend": Meaning("idiom", {UNIT: WEEKENDS}),
    "the_quarter": Meaning("idiom", {UNIT: QUARTERS, SHIFT: -1, REFERS_BACK: TO_QUARTER}),
    "year_on_year": Meaning("idiom", {UNIT: YEARS, SHIFT: -1, REFERS_BACK: TO_QUARTER}),
    "christmas_eve": Meaning("idiom", {MONTH: 12, DAY: 24}),
    "christmas_day": Meaning("idiom", {MONTH: 12, DAY: 25}),
    "new_years_eve": Meaning("idiom", {MONTH: 12, DAY: 31}),
    "new_years_day": Meaning("idiom", {MONTH: 1, DAY: 1}),
}
"""The keys under `[words]` in a language's `times.toml`."""
