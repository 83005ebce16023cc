from datetime import date, timedelta
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.analysis.language import FOLDER, Language
from firststory.analysis.times.days import first_day_of, month_of
from firststory.analysis.times.tagger import TimeTagger
from firststory.analysis.tokens import UNDATED
from firststory.analysis.words import Words

FRIDAY = date(2027, 1, 1)
WEDNESDAY = date(2025, 4, 16)


@cache
def reader(code):
    words = Words(Language(code))
    return words, TimeTagger(words)


def spans_of(texts, code="en", published=WEDNESDAY, country=""):
    """For each text, its expressions as (words, first day, last day)."""
    words, tagger = reader(code)
    tokens = words.split_fields([field for text in texts for field in ("", text)])
    spans = tagger.tag(
        tokens, np.full(len(texts), published.toordinal() if published else UNDATED, np.int32), [country] * len(texts)
    )
    found = [[] for _ in texts]
    for (first, stop, *days), field in zip(spans.tolist(), tokens.fields_of(spans["first"]), strict=True):
        quoted = texts[field // 2][tokens.records[first]["start"] : tokens.records[stop - 1]["end"]]
        found[field // 2].append((quoted, *map(date.fromordinal, days)))
    return found


def days(text, code="en", published=WEDNESDAY, country=""):
    """Intervals written as "2025-04-07/04-13", and single days as "2025-04-16"."""
    spans = spans_of([text], code, published, country)[0]
    return " ".join(str(first) if first == last else f"{first}/{last:%m-%d}" for _, first, last in spans)


def cases(table):
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


# Published on Wednesday 16 April 2025.
DATES = """
en | It closed yesterday and opens tomorrow | 2025-04-15 2025-04-17
en | The plant closed on Monday | 2025-04-14
en | The plant will be closed on Monday | 2025-04-21
en | On Monday, the mayor resigned | 2025-04-14
en | He said Monday that he will go on Friday | 2025-04-14 2025-04-18
en | Pope to visit Cuba on Sunday | 2025-04-20
en | It rained on Wednesday | 2025-04-16
en | last Wednesday, not next Wednesday | 2025-04-09 2025-04-23
en | last week | 2025-04-07/04-13
en | Tuesday last week | 2025-04-08
en | It rained over the weekend | 2025-04-12/04-13
en | It will rain this weekend | 2025-04-19/04-20
en | She was arrested in May | 2024-05-01/05-31
en | She will stand trial in May | 2025-05-01/05-31
en | last April | 2024-04-01/04-30
en | two days ago | 2025-04-14
en | three months ago | 2025-01-01/01-31
en | It will open in two weeks | 2025-04-28/05-04
en | early next year | 2026-01-01/04-30
en | mid-March | 2025-03-11/03-20
en | earlier this month | 2025-04-01/04-16
en | the third quarter of 2024 | 2024-07-01/09-30
en | First-quarter profit rose from a year earlier | 2025-01-01/03-31 2024-01-01/03-31
en | the second half of last year | 2024-07-01/12-31
en | Sept. 11, 2001 | 2001-09-11
en | the 3rd of May 2020 | 2020-05-03
en | 2020-02-29 | 2020-02-29
en | 25/12/2020, 12/25/2020 and 4/4/2020 | 2020-12-25 2020-12-25 2020-04-04
en | Friday 25/12/2020, or Friday, 12/25/2020 | 2020-12-25 2020-12-25
en | Friday 2020-04-03 | 2020-04-03
fr | le 3/4/2020, puis le vendredi 10-04-2020 | 2020-04-03 2020-04-10
pt | no dia 3/4/2020 | 2020-04-03
en | May 3-5 | 2025-05-03 2025-05-05
en | May 3-5, 2020 | 2020-05-03 2020-05-05
en | 3 to 5 May 2020 | 2020-05-03 2020-05-05
en | from November to February 2020 | 2019-11-01/11-30 2020-02-01/02-29
en | It ran from Friday to Monday | 2025-04-11 2025-04-14
en | 2010-2012 | 2010-01-01/12-31 2012-01-01/12-31
en | He left on 3 May 2020 and died two days later | 2020-05-03 2020-05-05
en | It happened at 9 p.m. Monday. He died at 11 p.m. | 2025-04-14 2025-04-14
en | He was shot Sunday. Police are quiet about Sunday's attack | 2025-04-13 2025-04-13
de | Um 20 Uhr beginnt das Fest am Freitag | 2025-04-18 2025-04-18
pt | no dia 1° de maio de 2020 e em 1º de junho de 2020 | 2020-05-01 2020-06-01
fi | Palo syttyi viime keskiviikkona | 2025-04-09
fi | Lakko alkaa maanantaina | 2025-04-21
fi | Mies kuoli perjantai-iltana | 2025-04-11
fi | viime vuoden helmikuussa | 2024-02-01/02-29
fi | 2. huhtikuuta 2021 | 2021-04-02
fi | Kokous oli 12.3. kello 12.10. | 2025-03-12 2025-03-12
fi | kaksi viikkoa sitten | 2025-03-31/04-06
fi | huhti-kesäkuussa 2024 | 2024-04-01/04-30 2024-06-01/06-30
fi | ensi vuoden alussa | 2026-01-01/04-30
de | Am Montagabend ist ein Mann abgestürzt | 2025-04-14
de | Das Konzert findet am Montag statt | 2025-04-21
de | Er kam Samstag morgen | 2025-04-12
de | vom 3. bis 5. Mai 2020 | 2020-05-03 2020-05-05
de | am 3., 4. und 7. Jänner 2020 | 2020-01-03 2020-01-04 2020-01-07
de | Der Verein veranstaltet am Samstag ein Fest | 2025-04-19
de | Die beliebte Band rockt am Samstag | 2025-04-19
de | vor zwei Tagen | 2025-04-14
de | Ende nächsten Jahres | 2026-09-01/12-31
es | Llegó el pasado lunes y saldrá mañana | 2025-04-14 2025-04-17
es | Murió el lunes | 2025-04-14
es | el siete de noviembre de 2020 | 2020-11-07
es | la mañana del miercoles | 2025-04-16
es | 3/4/2020 | 2020-04-03
fr | Il est arrivé avant-hier et partira lundi | 2025-04-14 2025-04-21
fr | le 1er mai 2020 | 2020-05-01
fr | l’an dernier | 2024-01-01/12-31
fr | il y a trois jours | 2025-04-13
pt | O avião caiu nesta segunda-feira (14) | 2025-04-14
pt | O deputado Marco Maia falou na terça-feira, 8, em Brasília | 2025-04-08
pt | a fase final, de 23 a 27 de agosto de 2006 | 2006-08-23 2006-08-27
pt | O julgamento será na segunda. | 2025-04-21
pt | no primeiro semestre do ano passado | 2024-01-01/06-30
it | il 3 maggio 2020 | 2020-05-03
ru | 3 мая 2020 года | 2020-05-03
hu | 2020. május 3. | 2020-05-03
hu | 2020. MÁJUS 3-ÁN | 2020-05-03
hu | 2020. Jan. 3. | 2020-01-03
hu | 2020. 05. 03. | 2020-05-03
hu | 2020 májusában | 2020-05-01/05-31
lv | 2020. GADA 3. MAIJĀ | 2020-05-03
lv | 2020. Gada 14. Decembris | 2020-12-14
th | เมื่อวันที่3พฤษภาคม2563 | 2020-05-03
th | 3 พฤษภาคม พ.ศ. 2563 | 2020-05-03
th | 3 มกราคม ค.ศ. 2020 | 2020-01-03
th | วันที่ 3 พ.ค. 63 | 2020-05-03
th | ๓ กุมภาพันธ์ ๒๕๖๓ | 2020-02-03
th | 3/4/2563 | 2020-04-03
th | ปี พ.ศ. 2563 | 2020-01-01/12-31
th | วันที่ 3 เดือนพฤษภาคม พ.ศ. 2563 | 2020-05-03
lo | 3 ພຶດສະພາ 2563 | 2020-05-03
vi | ngày 3 tháng 5 năm 2020 | 2020-05-03
hy | 2020 թվականի մայիսի 3-ին | 2020-05-03
lv | no 2020. gada 3. maija līdz 5. jūnijam | 2020-05-03 2020-06-05
he | 3 בספט' 2020 | 2020-09-03
he | ב-3 במאי 2020 | 2020-05-03
he | 14 בדצמ׳ 2020 | 2020-12-14
ur | 3 جنوری، 2020 | 2020-01-03
kk | 2020 ж. 3 қаңтар | 2020-01-03
sk | 3. 1. 2020 | 2020-01-03
zh | 会议于2020年5月3日举行 | 2020-05-03
ko | 2020년 5월 3일 | 2020-05-03
xx | 2020-05-03 | 2020-05-03
"""

NOT_DATES = """
en | Unions may march, a spokesman said
en | UNIONS MAY MARCH, A SPOKESMAN SAID
en | Unions May March, A Spokesman Said
en | This May Be Theresa May's Best Plan, Says April Ryan
en | It cost $1999 and 1950 people paid; call 555-1987
en | Shares rose 3 to 20 after the vote
en | They meet every Monday
en | USA Today and the Sunday Times
en | February 30, 2020
en | twenty-one years ago
en | It was built in two years
en | One year later, little has changed
ja | 令和2年5月3日
ne | २०७७/०१/२१
lv | 2020. GADA 3.–5. MAIJĀ
lv | 2020. gada 3. un 4. maijā
en | on Friday 3/4/2020
fr | le 3/4
fa | ۱۴۰۲/۰۲/۱۳
en | It shut on 3/4/2020 and opened two days later
fi | Lähes 400 vuotta sitten
de | rund 2000 Menschen
es | Julio Iglesias canta en Santo Domingo
pt | na segunda fase, no Rio de Janeiro, na avenida 23 de Maio
"""


@pytest.mark.parametrize(("code", "text", "expected"), cases(DATES))
def test_expressions_become_days(code, text, expected):
    assert days(text, code) == expected


@pytest.mark.parametrize(("code", "text"), cases(NOT_DATES))
def test_lookalikes_are_no_dates(code, text):
    assert days(text, code) == ""


@pytest.mark.parametrize(
    ("code", "country", "expected"),
    [
        ("en", "US", "2020-03-04"),
        ("en", "GB", "2020-04-03"),
        ("en", "IN", "2020-04-03"),
        ("en", "BR", "2020-04-03"),
        ("en", "CA", ""),
        ("en", "JP", ""),
        ("en", "", ""),
        ("de", "US", "2020-04-03"),
        ("es", "PA", "2020-03-04"),
        ("sv", "", "2020-04-03"),
        ("hu", "", ""),
        ("xx", "", ""),
    ],
)
@pytest.mark.parametrize("text", ["3/4/2020", "03-04-2020", "3.4.2020", "3/4/20"])
def test_a_date_in_numbers_follows_the_publishers_country(text, code, country, expected):
    assert days(text, code, country=country) == expected


@pytest.mark.parametrize("case", [str, str.upper, str.title])
def test_a_past_weekday_crosses_the_new_year(case):
    assert days(case("the plant closed on Tuesday"), published=FRIDAY) == "2026-12-29"


def test_a_span_covers_the_whole_expression_and_no_more():
    spans = spans_of(["In early May 2020 he left, and on Monday, June 1, 2020 he came back."])[0]
    assert [quoted for quoted, _, _ in spans] == ["early May 2020", "Monday, June 1, 2020"]


def test_without_a_publication_date_only_absolute_dates_resolve():
    text = "Yesterday, in May, on Monday and at 3 p.m. they recalled 3 May 2020 and the next day"
    assert days(text, published=None) == "2020-05-03 2020-05-04"


def test_days_outside_the_calendar_are_dropped():
    assert days("next year, and tomorrow", published=date.max) == ""
    assert days("last year, and yesterday", published=date.min) == ""


@given(st.dates())
def test_month_arithmetic_matches_the_calendar(day):
    month = month_of(day.toordinal())
    assert month == 12 * day.year + day.month - 1
    assert first_day_of(month) == day.replace(day=1).toordinal()


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.integers(0, 6))
def test_tense_sets_the_direction_of_a_weekday(published, offset):
    before, after = published - timedelta(offset), published + timedelta(offset)
    assert days(f"It closed on {before:%A}", published=published) == str(before)
    assert days(f"It will close on {after:%A}", published=published) == str(after)


PIECES = "May 3 31 2020 - , . / to and the next last day week quarter first a year ago later Monday p.m. will in \n"


@given(st.lists(st.lists(st.sampled_from(PIECES.split(" ")), max_size=12).map(" ".join), max_size=6))
def test_a_story_is_read_alike_alone_and_in_a_batch(texts):
    together = spans_of(texts)
    assert together == [spans_of([text])[0] for text in texts]
    assert all(first <= last for spans in together for _, first, last in spans)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", 0), ("7" * 1_000_000, 0), ("1 " * 200_000, 0), ("3., " * 100_000, 0), ("3 May 2020, " * 50_000, 50_000)],
    ids=["empty", "one number", "digits", "endless list", "dates"],
)
def test_walls_of_digits_give_an_ordinary_result(text, expected):
    assert len(spans_of([text])[0]) == expected


@pytest.mark.parametrize("code", sorted(folder.name for folder in FOLDER.iterdir()))
def test_every_language_reads_an_iso_date(code):
    assert days("2020-05-03", code) == "2020-05-03"
