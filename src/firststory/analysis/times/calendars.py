"""How a language or a country writes dates, by Unicode's CLDR."""

import re
from functools import lru_cache
from typing import Any

from babel import localedata
from babel.core import get_global

from firststory.analysis.characters import fold
from firststory.analysis.times.roles import DAY_FIRST, MONTH_FIRST, UNKNOWN_ORDER

_MIXED_ORDERS = frozenset(["CA"])
"""Countries in which both orders are common, whatever the standard says."""


@lru_cache(1 << 10)
def numeric_order(language: str, country: str) -> int:
    """How a publisher in this country, which may be empty, means 3/4/2020.

    English has no order of its own, so there the country alone decides.
    """
    locales = [f"{language}_{country}", language]
    if language == "en":
        if not country or country in _MIXED_ORDERS:
            return UNKNOWN_ORDER
        spoken: Any = get_global("territory_languages").get(country, {})
        is_official = spoken.get("en", {}).get("official_status")
        locales[1 if is_official else 0 :] = sorted(spoken, key=lambda code: -spoken[code]["population_percent"])[:1]
    return next((Calendar(locale).order for locale in locales if localedata.exists(locale)), UNKNOWN_ORDER)


class Calendar:
    def __init__(self, code: str) -> None:
        self._tables = localedata.load(code)
        long, short = (str(self._look_up("date_formats", length).pattern) for length in ("long", "short"))
        order, short_order = (re.sub("'.*?'|[^yMd]", "", pattern) for pattern in (long, short))
        first = order[0] if short_order[0] == "y" else short_order[0]
        self.order = {"d": DAY_FIRST, "M": MONTH_FIRST}.get(first, UNKNOWN_ORDER)
        customs = {
            "month_first": order.find("M") < order.find("d"),
            "year_first": order.startswith("y"),
            "dotted": re.search(r"d\.\s?M", short),
        }
        self.customs = frozenset(custom for custom in customs if customs[custom])
        literals = re.sub("'(.*?)'|[a-zA-Z]+", lambda found: found[1] or " ", long)
        self.links = re.findall(r"[^\W\d][^\s.,()]*|-", fold(literals))
        """The words inside a date, such as "de" in "3 de mayo"."""
        counted = re.fullmatch(r"y(\w) ?M+(\w?) ?d(\w)", long)
        self.counters = counted.groups() if counted else None
        """The signs after the year, month and day, in dates such as 2027年1月2日."""

    def names(self, table: str, width: str, number: int) -> list[str]:
        """A month's or weekday's name alone, and its form in a date."""
        return [fold(self._look_up(table, context, width)[number]) for context in ("stand-alone", "format")]

    def _look_up(self, *keys: str) -> Any:
        """Follow aliases without Babel's `Locale`, which stores what it resolves in tables that languages share."""
        value: Any = self._tables
        for key in keys:
            value = value[key]
            if isinstance(value, localedata.Alias):
                value = self._look_up(*value.keys)
            elif isinstance(value, tuple):
                value = self._look_up(*value[0].keys) | value[1]
        return value
