"""The words in a date: months, weekdays and zones."""

import unicodedata
from functools import cache
from typing import NamedTuple

LOCALES = (
    "en ar bg ca cs da de de_AT el es et fi fr he hr hu id it lt lv ms nb nl pl pt ro ru sk sl sr sr_Latn sv sw tr uk"
)
FILLERS = (
    "of the at on st nd rd th t er o de del a as la las le alle ore um am den om kl klo uhr "
    "г года ч р року в r m d gada น"
)
ENGLISH_MONTHS = "january february march april may june july august september october november december"
ENGLISH_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"

# Hours east of UTC. Where an abbreviation has several meanings, this is the one that feeds use.
_ZONES_BY_OFFSET = (
    "-10 hst, -9 akst, -8 pst akdt, -7 mst pdt, -6 cst mdt, -5 est cdt, -4 edt ast, -3 adt brt art,"
    "0 z tu ut utc gmt wet, 1 bst west cet mez wat, 2 cest mesz eet cat sast, 3 eest msk eat, 5 pkt, 5.5 ist,"
    "7 wib ict, 8 hkt sgt pht awst, 9 jst kst, 9.5 acst, 10 aest, 10.5 acdt, 11 aedt, 12 nzst, 13 nzdt"
)
ZONES = {zone: float(hours) for hours, *zones in map(str.split, _ZONES_BY_OFFSET.split(",")) for zone in zones}
HALVES = {"am": "上午 凌晨 早上 清晨 午前 오전 π.μ. πμ ص", "pm": "下午 晚上 中午 午後 오후 μ.μ. μμ م"}
SEASONAL_ZONES = {"et": "America/New_York", "ct": "America/Chicago", "pt": "America/Los_Angeles"}


class Vocabulary(NamedTuple):
    months: dict[str, set[int]]
    """A word can name two months: "listopad" is November in Polish and October in Croatian."""
    ignored: frozenset[str]


def fold(text: str) -> str:
    """Lower case, plain digits and spaces, and no accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.lower().replace("−", "-").replace("–", "-").replace("‑", "-"))
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


@cache
def english() -> Vocabulary:
    months = {name[:end]: {number} for number, name in enumerate(ENGLISH_MONTHS.split(), 1) for end in (3, 4, None)}
    weekdays = {name[:end] for name in ENGLISH_WEEKDAYS.split() for end in (3, 4, 5, None)}
    return Vocabulary(months, frozenset(weekdays | set(fold(FILLERS).split())))


@cache
def international() -> Vocabulary:
    """From CLDR, which takes a moment to load, so only a date with a word that is not English asks for it."""
    from babel import Locale

    months: dict[str, set[int]] = {"maerz": {3}, "mrz": {3}, "fev": {2}, "setiembre": {9}}
    ignored = set(english().ignored)
    for locale in map(Locale.parse, LOCALES.split()):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    # Catalan has "de març" and "d’abril".
                    months.setdefault(fold(name).replace("’", " ").split()[-1].strip("."), set()).add(number)
                for name in locale.days[context][width].values():
                    ignored.update(fold(name).replace("-", " ").replace(".", " ").split())
    return Vocabulary(months | english().months, frozenset(ignored))
