from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from babel.dates import format_date
from babel.dates import format_datetime as format_local
from hypothesis import given, settings
from hypothesis import strategies as st

from firststory.core.errors import InputError
from firststory.files import read
from firststory.files.cells import CellError
from firststory.files.dates.parser import AmbiguousDateError, parse_time
from firststory.files.dates.vocabulary import LOCALES

offsets = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
moments = st.datetimes(datetime(1977, 1, 1), datetime(2060, 1, 1), timezones=offsets).map(
    lambda moment: moment.replace(microsecond=0)
)
days = st.dates(date(1975, 1, 1), date(2060, 1, 1))

SPELLINGS = {
    "2026-03-27T00:00:00+00:00": [
        *("2026-03-27", " 2026-3-27 ", "2026.03.27", "20260327", 20260327, 46108, "46108", date(2026, 3, 27)),
        *("27/03/2026", "3/27/26", "27.3.2026", "27-Mar-26", "March 27th, 2026", "27. März 2026", "2026年3月27日"),
        *("27 de março de 2026", "27. maaliskuuta 2026", "27 марта 2026 г.", "２０２６－０３－２７"),
    ],
    "2026-03-27T09:15:00+00:00": [
        *("2026/3/27 09:15:00", "Sex, 27 Mar 2026 09:15:00", "2026-03-27 09:15:00 UTC", "20260327T091500Z"),
        *("20260327091500", 1774602900, 1774602900000, "1774602900000", 1774602900 * 10**9, "46108,3854166667"),
        *("3/27/2026 9:15 AM", "27.3.2026 klo 9.15", "27 mars 2026 à 9h15", "Fri Mar 27 09:15:00 +0000 2026"),
    ],
    "2026-03-27T21:15:00-04:00": [
        *("Fri, 27 Mar 2026 21:15:00 EDT", "March 27, 2026 at 9:15 p.m. ET", "2026-03-27 21:15 America/New_York"),
        *("Fri Mar 27 2026 21:15:00 GMT-0400 (Eastern Daylight Time)", "2026-03-27 21:15:00 -0400"),
    ],
    "2026-03-27T21:15:00+00:00": [
        *(
            "2026-03-27 오후 9:15",
            "2026/3/27 下午9:15:00",
            "27/3/26, 9:15 μ.μ.",
            "27 mars 2026, 21 h 15",
            "27/3/26 21.15",
        ),
        *("/Date(1774646100000)/", "26年3月27日 21:15", "27. marts 2026 21.15.00 UTC"),
    ],
    "2026-03-27T22:15:00+01:00": ["/Date(1774646100000+0100)/"],
    "2022-11-15T00:38:00+01:00": ["mar, 15 nov 2022 00:38:00 +0100", "Nov 15, 2022 12:38 AM CET"],
}


@pytest.mark.parametrize(("value", "meant"), [(value, meant) for meant, all in SPELLINGS.items() for value in all])
def test_usual_spellings(value, meant):
    assert parse_time(value).isoformat() == meant


@pytest.mark.parametrize("value", [None, "", " ", "NA", "0000-00-00", "0001-01-01T00:00:00Z", float("nan"), 0])
def test_ways_to_say_no_date(value):
    assert parse_time(value) is None


@pytest.mark.parametrize(
    "value", ["yesterday", "3 days ago", "March 2026", "2026-02-30", "31/31/2026", 2026, [1], "3 listopada 2026"]
)
def test_what_names_no_one_day_is_refused(value):
    with pytest.raises(CellError, match="as a date"):
        parse_time(value)


@given(moments)
def test_a_time_keeps_its_instant_and_its_offset(moment):
    patterns = ["%Y/%m/%d %H:%M:%S %z", "%B %d, %Y %I:%M:%S %p %z", "%d.%m.%Y, %H:%M:%S%z"]
    for spelling in [moment.isoformat(), format_datetime(moment), *map(moment.strftime, patterns)]:
        assert parse_time(spelling, day_first=True).isoformat() == moment.isoformat()


@given(moments)
def test_counted_times(moment):
    seconds = int(moment.timestamp())
    for number in (seconds, str(seconds), seconds * 1000, seconds / 86_400 + 25_569):
        assert parse_time(number) == moment


@settings(max_examples=20)
@given(days)
def test_a_date_in_any_language_is_that_day_or_refused(day):
    for locale in LOCALES.split():
        for width in ("medium", "long", "full"):
            try:
                assert parse_time(format_date(day, width, locale)).date() == day
            except AmbiguousDateError:
                assert width == "medium"
            except CellError:
                assert locale not in ("en", "de", "es", "fr", "it", "nl", "pt", "ru", "sv", "fi")


@settings(max_examples=10)
@given(moments)
def test_a_time_in_any_language_is_that_minute_or_refused(moment):
    moment = moment.replace(second=0, tzinfo=UTC)
    for locale in [*LOCALES.split(), "en_GB", "fr_CA", "ja", "ko", "zh", "zh_TW", "th", "vi"]:
        for width in ("medium", "long"):
            try:
                assert parse_time(format_local(moment, width, locale=locale)) == moment, locale
            except AmbiguousDateError:
                assert width == "medium", locale
            except CellError:
                is_midnight = locale == "zh_TW" and moment.hour == moment.minute == 0  # it has a word of its own
                assert is_midnight or locale in ("ar", "fr_CA", "he", "hr", "ko", "ms", "pl", "th", "vi", "zh")


@settings(max_examples=300)
@given(st.text("0123456789 /.:-+TZapmMr", max_size=30) | st.text() | st.floats() | st.integers())
def test_any_value_gives_an_aware_time_or_a_message(value):
    try:
        moment = parse_time(value)
    except CellError as error:
        assert error.remedy.choices
    else:
        assert moment is None or moment.utcoffset() is not None


def dated(*dates):
    return [{"title": "News", "date": value} for value in dates]


@pytest.mark.parametrize(
    ("dates", "day_first", "month"),
    [
        (["04/03/2026", "13/03/2026"], None, 3),
        (["04/03/2026", "04/13/2026"], None, 4),
        (["04/03/2026"], True, 3),
        (["04/03/2026"], False, 4),
        (["04.03.2026"], None, 3),
        (["04.03.2026", "04.13.2026"], None, 4),
    ],
)
def test_the_whole_column_decides_the_order(dates, day_first, month):
    assert next(iter(read(dated(*dates), day_first=day_first))).time.month == month


@pytest.mark.parametrize("spelling", ["{day:02}/{month:02}/2026", "{month}/{day}/26 9:15"])
def test_five_days_of_one_month_settle_the_order_but_a_monthly_does_not(spelling):
    def days(month, count):
        rows = dated(*(spelling.format(day=day, month=month) for day in range(1, count + 1)))
        return [(story.time.month, story.time.day) for story in read(rows)]

    assert days(12, 5) == [(12, day) for day in range(1, 6)]
    for month, count in (12, 4), (1, 12):
        with pytest.raises(InputError, match="cannot tell whether"):
            days(month, count)


@pytest.mark.parametrize("others", [[], ["13/03/2026", "03/14/2026"]])
def test_a_column_that_does_not_decide_is_refused(others):
    with pytest.raises(InputError, match=r'row 1.*"04/03/2026" is 4 March or 3 April. Say which.*day_first=True'):
        list(read(dated("04/03/2026", *others)))


def test_a_stream_is_judged_by_its_dates_so_far():
    assert list(read(iter(dated("13/03/2026", "01/04/2026"))))[1].time.month == 4


def test_a_date_against_the_stated_order_is_refused():
    with pytest.raises(InputError, match="with the day first"):
        list(read(dated("03/14/2026"), day_first=True))


def test_a_day_and_a_clock_in_two_columns():
    (story,) = read([{"title": "News", "Date": "27/03/2026", "Time": "9:15 PM"}])
    assert story.time == datetime(2026, 3, 27, 21, 15, tzinfo=UTC)
