"""The one grammar of all languages, as patterns of roles, and its compilation to a trie.

    (a|b|)   a, b or nothing             ~a   a, after any linking words ("of the")
    +a       a, with no space before     ,a   a, after a comma or linking words
    <a, >a   a stands before or after the expression, and is no part of it
    .a       a, after any linking words and full stops, even if one seems to end a sentence ("2020. MÁJUS 3.")

The longest match wins, and of equally long ones the first listed.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from firststory.analysis.times import roles as m
from firststory.kernels.compiler import Array

NODE = np.dtype(
    [
        ("role", "i8"),
        ("skips", "i8"),  # roles that may come first
        ("slots", "i4"),  # one bit for each slot that it fills
        ("mode", "i4"),
        ("depth", "i4"),
        ("below", "i4"),  # the node to try after a match
        ("sibling", "i4"),  # and after a failure: the next that is not under this one
        ("kind", "i4"),  # of the pattern that ends here, if any
        ("rank", "i4"),
    ],
    align=True,
)
"""The trie is laid out in preorder, so that a search needs no stack."""
PLAIN, TOUCHING, PAST_STOPS, BEHIND, AHEAD = range(5)
DEEPEST = 16
ANYTHING = -1

_MODES = {"+": TOUCHING, ".": PAST_STOPS, "<": BEHIND, ">": AHEAD}
_SKIPS = {"~": m.BITS["link"], ",": m.BITS["link"] | m.BITS["comma"], ".": m.BITS["link"] | m.BITS["dot"]}
_CHOICE = re.compile(r"\(([^()]*)\)")

_OF_YEAR = "~year|~near_year|~this year_word|~year_word this_after|~year_word year"
_YEARS = "year|year_word year|near_year|this year_word"
_BEFORE_DIGITS = "weekday ,|day_word |day_word weekday ,|"
_MINUTES = "+colon +minute|+dot +minute"

_NOT_DATES = [
    "<sign (year|day)",
    "(year|day) (measure|+dash +measure)",
    "(digits|year) (+dot|+comma|+colon) (+digits|+year)",
    "month day measure",
    "digits (+dash|+slash) +year",
    "year +dash +digits +dash",
    "<blocker (weekday|month|idiom|time_of_day|day ~month|unit ago)",
    "(<blocker|<digits) count (unit|units) ago",
    "(blocker|count) +dash +count (unit|units) ago",
    "digits +dot +digits +slash +year",
    "(weekday |day_word )day_number +slash +digits",
]
_NOT_YEAR_FIRST_DATES = [
    "digits link month (day|)",  # 令和2年5月3日, of another era
    "year .day +dot (to|and) .day .month",  # "2020. gada 3.-5. maijā", whose end would lose its year
]
_DATES = [
    "(part ~|)(near_day|near_year|idiom)",
    "near_day (,weekday|) (~time_of_day|)",
    "this time_of_day",
    "(part ~|)(this ~|)weekday (this_after|) (~time_of_day|)",
    "time_of_day (~weekday|~near_day)",
    "(this |)(weekday|short_weekday) (bracket day_number bracket|day_number >stop|,day_word day_number)",
    "(this |<cue )short_weekday (>stop|~time_of_day)",
    "weekday (~this unit|~unit this_after)",
    "this unit ~weekday",
    "(part ~|)(this unit|unit this_after)",
    "part ~unit",
    "(this |)unit ~part_after",
    "count (unit|units) ago",
    "ago_before (count |)unit",
    "ago_before count units",
    "unit ago",
    f"(part ~|)(lone_month|month_word ~month) (this_after|{_OF_YEAR}|)",
    f"(part ~|)month (this_after|{_OF_YEAR})",
    "(part ~this|this) (month_word ~|)month",
    "(part ~|<cue )month",
    "(this |)month (year |)part_after",
    "(year_word year|near_year|this year_word) (~month|part_after)",
    "(part ~|)(year_word year|lone_year)",
    "part ~year",
    "(<cue year|old_year) >stop",
    "(part ~|)ordinal (dot|+dash|) fraction",
    f"(part ~|)ordinal (dot|+dash|) (fraction|half) ({_OF_YEAR}|~year_word)",
    f"({_YEARS}|year_word) ~ordinal (dot|+dash|) fraction",
    f"idiom ({_OF_YEAR})",
    f"(weekday ,|this weekday ,|near_day ,|this |)(day_word |)day (dot|) ~month (this_after|{_OF_YEAR}|comma year|)",
    "(weekday ,|)day (dot|+dash|) short_month (dot|+dash|comma|dot comma|) year",
    "day link short_month (dot|) (~year|)",
    "day_number +dash +month +dash +year",
    "(this |)day_word day_number (>stop|~this month_word)",
    "day_number ~this month_word",
    "(weekday ,|)year (+dash +month_number +dash|+slash +month_number +slash|+dot +month_number +dot) +day_number",
]
_NUMERIC = [
    f"({_BEFORE_DIGITS})day_number +dot +month_number +dot +year",
    f"({_BEFORE_DIGITS})day_number +dash +month_number +dash +year",
    f"({_BEFORE_DIGITS})day_number +slash +month_number +slash (+year|+short_year)",
]
_BY_CUSTOM = {
    "month_first": [
        f"(weekday ,|this weekday ,|near_day ,|this |part |)month ~day (,year|{_OF_YEAR}|)",
        "short_month day ,year",
        "(weekday ,|)month_number +slash +day_number +slash (+year|+short_year)",
        "(weekday ,|)month_number (+dash +day_number +dash|+dot +day_number +dot) +year",
    ],
    "day_after_comma": ["(this |)weekday comma day_number (>comma|>dot)"],
    "year_first": [
        "year (.month|.month .day|.short_month .day|.day .month|.day .short_month)",
        "year +dot .month_number +dot .day_number",
    ],
    "abbreviated_eras": ["day (~month|~short_month) (.year|.short_year)", "(month|year_word) .year"],
    "dotted": [
        "(weekday ,|)day_number +dot +month_number +dot (year|+short_year|)",
        "(weekday ,|)day_number +dot month_number +dot year",
    ],
}
_FRAGMENTS = [
    "(day_word |)day (dot|) (>to|>and)",
    "day dot >comma",
    "(<to |<and )day (dot|) (>stop|comma year)",
    "(month|month_stem) (>to|>and)",
    "(<to |<and )month",
]
_TIMES_OF_DAY = [
    f"(clock_word |)hour ({_MINUTES}|) o_clock (o_clock|minute|)",
    f"clock_word hour ({_MINUTES}|hours|hours minute|~time_of_day)",
    f"(clock_word |)hour ({_MINUTES}) hours",
    f"(clock_word |)hour ({_MINUTES}|) (>to|>slash|>and) >hour (>colon >minute|>dot >minute|) >o_clock",
    "clock_time",
]


def spelled_out(pattern: str) -> list[str]:
    """Every choice among the brackets: "colo(u|)r" gives "colour" and "color"."""
    if "(" not in pattern:
        return [pattern]
    return list(map("".join, product(*(piece.split("|") for piece in _CHOICE.split(pattern)))))


@cache
def compiled(customs: frozenset[str]) -> tuple[Array, dict[int, int]]:
    """The trie for a language with these ways of writing dates, and its openings.

    Those are the roles that can open an expression, each with the roles that can come second.
    """
    kinds = [
        (m.TIME_OF_DAY, _TIMES_OF_DAY),
        (m.NO_DATE, _NOT_DATES),
        (m.NO_DATE, _NOT_YEAR_FIRST_DATES * ("year_first" in customs)),
        (m.NUMERIC, _NUMERIC),
        (m.DATE, [pattern for custom in sorted(customs) for pattern in _BY_CUSTOM[custom]] + _DATES),
        (m.TIME_OF_DAY, ["<cue time_of_day"]),
        (m.IF_FUTURE, ["within count (unit|units)"]),
        (m.FRAGMENT, _FRAGMENTS),
    ]
    trie: dict[str, Any] = {}
    openings: dict[int, int] = defaultdict(int)
    for rank, (kind, pattern) in enumerate((key, each) for key, listed in kinds for each in listed):
        for elements in map(str.split, spelled_out(pattern)):
            first, *rest = map(_test, elements[elements[0][0] == "<" :])
            openings[first[0]] |= rest[0][0] | rest[0][1] if rest else ANYTHING
            branch = trie
            for element in elements:
                branch = branch.setdefault(element, {})
            branch.setdefault("", (kind, rank))
    nodes: list[Any] = []
    _lay_out(trie, 0, nodes)
    return np.array(nodes, NODE), openings


def _lay_out(branch: dict[str, Any], depth: int, nodes: list[Any]) -> None:
    for element, below in branch.items():
        place, ending = len(nodes), below.pop("", (0, 0))
        nodes.append(None)
        _lay_out(below, depth + 1, nodes)
        nodes[place] = (*_test(element), depth, place + 1, len(nodes), *ending)


@cache
def _test(element: str) -> tuple[int, int, int, int]:
    role, mode = element.lstrip("~,.+<>"), _MODES.get(element[0], PLAIN)
    slots = sum(1 << slot for slot in m.ROLES[role]) if mode < BEHIND else 0
    return m.BITS[role], _SKIPS.get(element[0], 0), slots, mode
