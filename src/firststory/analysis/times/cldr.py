"""What Unicode's CLDR, as shipped with Babel, says about how a language writes dates."""

import re
from typing import Any

from babel import localedata

from firststory.analysis.characters import fold


class Calendar:
    def __init__(self, code: str) -> None:
        self._tables = localedata.load(code)
        long, short = (str(self._look_up("date_formats", length).pattern) for length in ("long", "short"))
        order = re.sub("[^yMd]", "", re.sub("'.*?'", "", long))
        customs = {
            "month_first": order.find("M") < order.find("d"),
            "year_first": order.startswith("y"),
            "dotted": "d.M" in short,
        }
        self.customs = frozenset(custom for custom in customs if customs[custom])
        self.links = fold(" ".join(re.findall(r"'\W*(\w+)\W*'", long))).split()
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
