"""Dates as files and feeds spell them. A date is read as the day that it names, or refused: never as another day."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from firststory.core.errors import Option, Remedy
from firststory.files.cells import BLANKS, CellError, plain, quoted
from firststory.files.dates import vocabulary

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
LONGEST_DATE = 100

_NO_DATE = BLANKS | {
    "-",
    "–",
    "—",
    "?",
    "unknown",
    "Unknown",
    "n.d.",
    "undateable",
    "0000-00-00",
    "0000-00-00 00:00:00",
}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_CLOCK = re.compile(
    r"(?<![\d:+])(?P<hour>\d\d?)"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.? ?m\b\.?)?"
    r"(?:,? ?(?:gmt|utc)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?"
)
_DOTTED_CLOCK = re.compile(r"((?:\d{4}\b|/\d\d\b).* \d\d?)\.(\d\d)(?:\.(\d\d))?(?=(?: [a-z]+)?$)")
_SPELLED_CLOCK = re.compile(r"\b(\d\d?) h (\d\d)(?: min(?: (\d\d) s)?)?\b")
_HALVES = {vocabulary.fold(word): half for half, words in vocabulary.HALVES.items() for word in words.split()}
_HALF = "|".join(map(re.escape, _HALVES))
# Where the word comes first so does the year, which would be taken for the day if it had only two digits.
_HALF_FIRST = re.compile(rf"^(?P<day>\d{{4}}\D.*?)(?P<half>{_HALF}) ?(?P<clock>\d\d?:[\d:]+)")
_HALF_LAST = re.compile(rf"^(?P<day>.* )(?P<clock>\d\d?:[\d:]+) ?(?P<half>{_HALF})(?!\w)")
_SHORT_EASTERN_YEAR = re.compile(r"^(\d\d ?[年년])")
_DOTNET = re.compile(r"/Date\((\d+)([+-]\d{4})?\)/")
_REGION = re.compile(r"\[?\b([A-Z][a-z]+(?:/[A-Z][A-Za-z_]+)+)\]?$")
_TOKEN = re.compile(r"\d+|[^\W\d]+")
_SPACED = str.maketrans(dict.fromkeys("年月日년월일_", " "))
_regions = cache(available_timezones)


class AmbiguousDateError(CellError):
    """A date that could have its day or its month first."""


def parse_time(value: Any, day_first: bool | None = None, zone: tzinfo = UTC) -> datetime | None:
    """A time with its own offset, or in `zone` where it names none. None for a value that stands for no date."""
    moment = iso_time(value, zone)
    if moment is not None:
        return moment
    value = plain(value)
    try:
        moment = _parse(value.strip() if isinstance(value, str) else value, day_first)
    except AmbiguousDateError:
        raise
    except (ValueError, LookupError, OverflowError):
        order = "" if day_first is None else f" with the {'day' if day_first else 'month'} first"
        raise CellError(
            f"cannot read {quoted(value)} as a date{order}. Write it like 2026-03-04 or 2026-03-04T09:15:00+01:00, "
            "or leave it empty.",
            Remedy(
                "Or change where the time is read from",
                Option("columns", {"time": "COLUMN"}),
                Option("columns", {"time": ""}),
            ),
        ) from None
    if moment is None or moment.year == 1:  # how Go and .NET write "no date"
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def first_time(*claims: Any) -> datetime | None:
    """The first date that can be read, if any. The user cannot correct a publisher's date, so a bad one is no error."""
    for claim in claims:
        with suppress(CellError):
            if moment := parse_time(claim):
                return moment
    return None


def iso_time(value: Any, zone: tzinfo = UTC) -> datetime | None:
    """The quick way, for the commonest spelling. None for any other."""
    if type(value) is str and value[4:5] == "-" and value[10:11] in "T " and value > "1":
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return None
        return moment if moment.tzinfo else datetime.combine(moment, moment.time(), zone)
    return None


@lru_cache(maxsize=256)
def parse_zone(name: str) -> tzinfo:
    """A region in any case, an abbreviation or an offset."""
    if region := next((one for one in _regions() if "/" in one and one.casefold() == name.casefold()), None):
        return ZoneInfo(region)
    with suppress(ValueError, LookupError):
        if zone := _from_words(f"1 May 2020 12:00 {name}", None).tzinfo:
            return zone
    raise CellError(
        f"cannot read {quoted(name)} as a time zone. Write it like Europe/Paris or +01:00, or leave it empty."
    )


def is_clock(value: Any) -> bool:
    """Whether it is a time of day and no more."""
    if isinstance(value, str) and ":" in (value := value.lstrip())[:3]:
        clock = _CLOCK.match(value.lower())
        return clock is not None and not any(map(str.isdigit, value[clock.end() :]))
    return isinstance(value, time)


def _parse(value: Any, day_first: bool | None) -> datetime | None:
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())  # also sheds pandas' subclass
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return _from_number(float(value))
    if value is None or (isinstance(value, str) and value in _NO_DATE):
        return None
    if not isinstance(value, str) or len(value) > LONGEST_DATE:
        raise ValueError(value)
    if _NUMBER.fullmatch(value):
        return _from_number(float(value.replace(",", ".")))
    if counted := _DOTNET.fullmatch(value):
        zone = datetime.strptime(counted[2] or "+0000", "%z").tzinfo
        return (EPOCH + timedelta(milliseconds=int(counted[1]))).astimezone(zone)
    if re.match(r"\d{4}-\d\d-\d\d[T ]|\d{8}T", value):
        with suppress(ValueError):
            return datetime.fromisoformat(value)
    return _from_words(value, day_first)


def _from_number(number: float) -> datetime | None:
    """Each way of counting has a range of its own, for any date that news is likely to have."""
    digits = f"{number:.0f}"
    if number == 0:
        return None
    if len(digits) in (8, 12, 14) and digits.startswith(("18", "19", "20")):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]:0<6}")
    if 10_000 <= number < 80_000:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return EPOCH + timedelta(seconds=number / per_second)
    raise ValueError(number)


@lru_cache(maxsize=4096)  # a column of days repeats itself, and is read twice
def _from_words(value: str, day_first: bool | None) -> datetime:
    value = _SHORT_EASTERN_YEAR.sub(r"20\1", value)
    region = _REGION.search(value)
    text = vocabulary.fold((value[: region.start()] if region else value).translate(_SPACED))
    # JavaScript ends a date with "(Central European Time)", and Japanese has the weekday in brackets.
    text = re.sub(r"\((?![a-z]{2,4}\))[^\d()]*\)", " ", " ".join(text.split()))
    text = _with_plain_clock(text.strip())
    clock = _CLOCK.search(text)
    before, after = (text[: clock.start()], text[clock.end() :]) if clock else (text, "")
    zone: tzinfo | None = ZoneInfo(region[1]) if region else None
    tokens = _TOKEN.findall(before)
    for token in _TOKEN.findall(after):
        if token in vocabulary.ZONES:
            zone = timezone(timedelta(hours=vocabulary.ZONES[token]))
        elif token in vocabulary.SEASONAL_ZONES:
            zone = ZoneInfo(vocabulary.SEASONAL_ZONES[token])
        else:
            tokens.append(token)
    if clock and clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    return datetime.combine(_day(tokens, day_first, value), _time_of_day(clock) if clock else time(), zone)


def _with_plain_clock(text: str) -> str:
    """Respell "21.15", "21 h 15" and "下午9:15" as "21:15:00" or "9:15 pm"."""
    for pattern in () if ":" in text else (_DOTTED_CLOCK, _SPELLED_CLOCK):
        text = pattern.sub(lambda found: f"{found[1]}:{found[2]}:{found[3] or '00'}", text)
    for pattern in () if text.isascii() else (_HALF_FIRST, _HALF_LAST):
        text = pattern.sub(lambda found: f"{found['day']} {found['clock']} {_HALVES[found['half']]}", text)
    return text


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    second = min(int(clock["second"] or 0), 59)  # a leap second
    return time(hour, int(clock["minute"] or 0), second, int(f"{clock['fraction'] or '':0<6}"[:6]))


def _day(tokens: list[str], day_first: bool | None, value: str) -> date:
    numbers = [token for token in tokens if token.isdigit()]
    month = _month([token for token in tokens if not token.isdigit()])
    if month:
        day, year = reversed(numbers) if numbers and len(numbers[0]) == 4 else numbers
        return date(_year(year), month, int(day))
    if len(numbers[0]) == 4:
        year, middle, day = numbers
        return date(_year(year), int(middle), int(day))
    first, second, year = int(numbers[0]), int(numbers[1]), "/".join(numbers[2:])
    if day_first is None and first != second and max(first, second) <= 12:
        one, other = date(_year(year), second, first), date(_year(year), first, second)
        raise AmbiguousDateError(
            f"cannot tell whether {quoted(value)} is {one.day} {one:%B} or {other.day} {other:%B}.",
            Remedy("Say which comes first", Option("day_first", True), Option("day_first", False)),
        )
    if day_first or (day_first is None and first > 12):
        return date(_year(year), second, first)
    return date(_year(year), first, second)


def _month(words: list[str]) -> int | None:
    known = vocabulary.english()
    if not all(word in known.months or word in known.ignored for word in words):
        known = vocabulary.international()
    if not all(word in known.months or word in known.ignored for word in words):
        raise ValueError(words)
    named = [word for word in words if word in known.months]
    if len(named) == 2 and named[0] in vocabulary.international().ignored:
        del named[0]  # the "mar" of "mar, 15 nov 2022" is a Tuesday
    if not named:
        return None
    (month,) = set().union(*(known.months[word] for word in named))
    return int(month)


def _year(digits: str) -> int:
    if len(digits) == 2:
        return int(digits) + (2000 if int(digits) < 69 else 1900)
    if len(digits) != 4:
        raise ValueError(digits)
    return int(digits)
