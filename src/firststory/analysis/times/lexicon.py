"""A language's time words: CLDR's names and date formats, and whatever its `times.toml` adds."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from babel import localedata

from firststory.analysis import tokens as t
from firststory.analysis.characters import fold, unaccent
from firststory.analysis.language import Language
from firststory.analysis.times import roles as m
from firststory.analysis.times.calendars import Calendar
from firststory.analysis.times.grammar import spelled_out
from firststory.analysis.words import Words
from firststory.kernels.compiler import Array

ENTRY = np.dtype([("roles", "i8"), ("child", "i4"), ("sibling", "i4"), ("word", "i4"), ("whole", "?")], align=True)
"""A word, or a phrase: its parent's words and then `word`. It is `whole` unless it only begins longer phrases."""
STOP_WORD, OTHER_WORD, OTHER_NUMBER, PAST_VERB, FUTURE_VERB = range(5)
"""The entries of words that are not listed. The boundary is a STOP_WORD."""

_TOKEN = re.compile(r"[^\W_][^\s.,'/()%°॰׳-]*|\S")
_MARKS = {"comma": ",،", "dot": ".", "slash": "/", "dash": "-–", "colon": ":", "bracket": "()", "to": "-–"}
_MARKS |= {"sign": "$€£¥#§©", "measure": "%€$£", "clause": ',;:"'}
_FIRST_YEAR, _LAST_YEAR, _LONE_YEARS = 1000, 2100, range(1801, 2060)


class Lexicon:
    def __init__(self, language: Language) -> None:
        self._data = data = language.data("times")
        self._index: dict[Any, int] = {}
        """The entry of each word, and of each (entry, next word's entry)."""
        self._roles = [m.BITS["stop"], 0, m.BITS["digits"], m.BITS["verb"], m.BITS["verb"]]
        self._values = {(PAST_VERB, m.VERB): m.PAST, (FUTURE_VERB, m.VERB): m.SURELY_FUTURE}
        self._whole: set[int] = set()
        self.customs: frozenset[str] = frozenset()
        self.usual_tense = m.FUTURE if data.get("present_is_future") else 0
        past, future = (data.get(f"{tense}_forms", "(?!)") for tense in ("past", "future"))
        self._verb = re.compile(f"(?P<future>{future})|{past}").fullmatch
        self._verb_shapes = (t.LOWER, t.UPPER, t.CAPITAL) if data.get("verbs_open_sentences") else (t.LOWER, t.UPPER)

        self._add_numbers()
        if localedata.exists(language.code):
            self._add_calendar(Calendar(language.code))
        for name, listed in data.get("words", {}).items():
            self._add(_forms(listed), *m.MEANINGS[name])
        self._add(_forms(data.get("not_dates", "")), "", {})
        for role, marks in _MARKS.items():
            self._add(marks, role, {})
        self._add([*language.stop_words, *"".join(_MARKS[role] for role in _MARKS if role != "sign")], "stop", {})
        self._doubtful = {
            (self._index[name], shape): self._doubtful_entry(name)
            for shape, key in [(t.LOWER, "doubtful_in_lower_case"), (t.CAPITAL, "doubtful_with_capital")]
            for name in _forms(data.get(key, ""))
        }
        self.entries, self.values = self._tables()
        words = [word for word in self._index if isinstance(word, str) and not word.isascii()]
        self._index = {unaccent(word): self._index[word] for word in words} | self._index

    def describe(self, words: Words, new: slice, entries: Array) -> None:
        """Find the entry of each new word."""
        rows = words.rows[new]
        entries[:] = list(map(self._entry_of, words.folded[new], rows["shape"].tolist(), rows["stop"].tolist()))

    def _entry_of(self, word: str, shape: int, stop: bool) -> int:
        if shape == t.NUMBER and not word.isascii():
            word = "".join(str(int(digit)) for digit in word)
        if entry := self._index.get(word):
            return self._doubtful.get((entry, shape), entry)
        if stop:
            return STOP_WORD
        if shape in self._verb_shapes and (verb := self._verb(word)):
            return PAST_VERB if not verb["future"] else OTHER_WORD if shape == t.CAPITAL else FUTURE_VERB  # "Irán"
        return OTHER_NUMBER if shape == t.NUMBER else OTHER_WORD

    def _add_numbers(self) -> None:
        data = self._data
        for number in range(100):
            digits = dict.fromkeys([str(number), f"{number:02}"])
            self._add(digits, "digits count", {m.COUNT: number})
            self._add(digits, "hour " * (number <= 24) + "minute" * (number < 60), {})
            if 1 <= number <= 31:
                self._add(digits, "day day_number", {m.DAY: number})
                self._add_ordinal(
                    [f"{number}{ending}" for ending in fold(data.get("ordinal_endings", "")).split()], number
                )
            if 1 <= number <= 12:
                self._add(digits, "month_number", {m.MONTH: number})
        era = data.get("era_offset", 0)
        # Two digits are of the language's own era, if it has one. Low ones may be of either, and are not read.
        for year in range(2001, 2050) if era else range(1950, 2050):
            self._add([f"{(year + era) % 100:02}"], "short_year", {m.YEAR: year})
        for year in range(_LONE_YEARS.start, _LAST_YEAR + 1) if era else ():
            self._add([str(year + era)], "year", {m.YEAR: year})
        for year in range(data.get("first_year", _FIRST_YEAR), data.get("last_year", _LAST_YEAR) + 1):
            alone = "" if year % 100 == 0 else "lone_year" if year in _LONE_YEARS else "old_year" * (year < 1800)
            self._add([str(year)], f"year {alone}", {m.YEAR: year})
        for number, forms in _numbered(data.get("ordinals", [])):
            self._add_ordinal(forms, number)
        for number, forms in _numbered(data.get("cardinals", [])):
            self._add(forms, "count", {m.COUNT: number})
            if data.get("cardinals_are_days") and number > 1:
                self._add(forms, "day", {m.DAY: number})
        for number in range(1, 5):
            self._add([str(number)] * data.get("dotted_ordinals", False), "ordinal", {m.ORDINAL: number})
            self._add([f"q{number}"], "idiom", {m.ORDINAL: number, m.FRACTION: 3})

    def _add_ordinal(self, forms: list[str], number: int) -> None:
        self._add(forms, "day ordinal" if number <= 4 else "day", {m.DAY: number, m.ORDINAL: number})

    def _add_calendar(self, calendar: Calendar) -> None:
        data, doubtful = self._data, set(_forms(self._data.get("doubtful_alone", "")))
        prefixes = data.get("month_prefixes", "").split()
        has_verbs = "past" in data.get("words", {})  # without them a lone month or weekday has no direction
        for month in range(1, 13):
            names = _inflected(calendar.names("months", "wide", month), data.get("month_endings", ""))
            names += _forms(data.get("months", [""] * 12)[month - 1])
            names += [prefix + name for prefix in prefixes for name in names]
            self._add(names, "month", {m.MONTH: month})
            self._add(set(names) - doubtful if has_verbs else [], "lone_month", {m.MONTH: month})
            short = [name.rstrip(".") for name in calendar.names("months", "abbreviated", month)]
            short += [name.replace("׳", "'") for name in short]  # as Hebrew is typed
            short += [prefix + name for prefix in prefixes for name in short]
            self._add([name for name in short if not name.isdecimal()], "short_month", {m.MONTH: month})
        for weekday in range(7 if has_verbs else 0):  # "Sunday" is also "week" in several languages
            names = _inflected(calendar.names("days", "wide", weekday), data.get("weekday_endings", ""))
            self._add(names, "weekday", {m.WEEKDAY: weekday + 1})
        for key, role, slot in [
            ("weekdays", "weekday", m.WEEKDAY),
            ("short_weekdays", "short_weekday", m.WEEKDAY),
            ("short_months", "month", m.MONTH),
            ("month_stems", "month_stem", m.MONTH),
        ]:
            for number, forms in _numbered(data.get(key, [])):
                self._add(forms, role, {slot: number})
        self.customs = calendar.customs | frozenset(data.get("customs", []))
        self._add(calendar.links, "link", {})
        if calendar.counters:
            self._add_counters(*calendar.counters)

    def _add_counters(self, year: str, month: str, day: str) -> None:
        self._add([year], "link", {})
        for role, slot, numbers, counter in [
            ("year", m.YEAR, _LONE_YEARS, year),
            ("month", m.MONTH, range(1, 13), month),
            ("day", m.DAY, range(1, 32), day),
        ]:
            for number in numbers if counter else ():
                self._add([f"{number}{counter}", f"{number} {counter}"], role, {slot: number})

    def _add(self, forms: Iterable[str], roles: str, slots: dict[int, int]) -> None:
        bits = sum(map(m.BITS.__getitem__, roles.split()))
        for form in forms:
            first, *rest = [form] if form.isalnum() else _TOKEN.findall(form)
            entry = self._entry(first)
            for word in rest:
                entry = self._entry((entry, self._entry(word)))
            self._whole.add(entry)
            self._roles[entry] |= bits
            for slot, value in slots.items():
                self._values[entry, slot] = value

    def _entry(self, key: str | tuple[int, int]) -> int:
        entry = self._index.setdefault(key, len(self._roles))
        if entry == len(self._roles):
            self._roles.append(0)
        return entry

    def _doubtful_entry(self, name: str) -> int:
        """A new entry for a month or weekday that, like an abbreviation, counts only inside a fuller date."""
        usual, weak = self._index[name], self._entry(name.upper())
        role, slot = ("short_month", m.MONTH) if (usual, m.MONTH) in self._values else ("short_weekday", m.WEEKDAY)
        self._roles[weak], self._values[weak, slot] = m.BITS[role], self._values[usual, slot]
        return weak

    def _tables(self) -> tuple[Array, Array]:
        entries, values = np.zeros(len(self._roles), ENTRY), np.zeros((len(self._roles), m.WORD_SLOTS), np.int16)
        entries["roles"] = self._roles
        entries["whole"][list(self._whole)] = True
        values[tuple(zip(*self._values, strict=True))] = list(self._values.values())
        child, sibling, word = entries["child"], entries["sibling"], entries["word"]
        for key, entry in self._index.items():
            if isinstance(key, tuple):
                sibling[entry], child[key[0]], word[entry] = child[key[0]], entry, key[1]
        return entries, values


def _forms(listed: str) -> list[str]:
    """The spellings in a list such as "day(|s), half a day"."""
    return [form for item in fold(listed).split(",") if item.strip() for form in spelled_out(item.strip())]


def _numbered(lists: list[str]) -> Iterator[tuple[int, list[str]]]:
    return enumerate(map(_forms, lists), 1)


def _inflected(names: list[str], endings: str) -> list[str]:
    return names + [names[0] + ending for ending in endings.split()]
