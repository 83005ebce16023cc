"""Lags and ranks, as plots, tables and pages give them."""

from firststory.results.coverage.records import Absence, SourceCoverage, Uptake

PARTS = {
    "exclusive": "Only it had",
    "first": "Reported first",
    "unordered": "Order unknown",
    "later": "Followed or copied",
}


def parts_of(one: SourceCoverage) -> list[int]:
    """Its events, divided into the `PARTS`."""
    return [one.exclusives, one.firsts, one.unordered, one.events - one.leads]


def duration(minutes: float | None) -> str:
    if minutes is None:
        return ""
    if minutes < 59.5:
        return "<1 min" if 0 < minutes < 1 else f"{minutes:.0f} min"
    return f"{minutes / 60:.1f} h" if minutes < 48 * 60 else f"{minutes / 1440:.1f} days"


def standing(one: Uptake) -> str:
    """Such as "first" or "+12 min"."""
    if one.rank is None:
        return "before the first report"
    if one.first is not False:
        return "first" if one.first else "order unknown"
    return "later" if one.lag is None else f"+{duration(one.lag)}"


def origin(one: Uptake) -> str:
    return "" if one.same_as is None else f"{'copy of' if one.copy else 'same wording as'} {one.same_as}"


def habit(one: Absence) -> str:
    return f"had {one.covered} of {one.comparable} like it" + ", and others of this storyline" * one.in_storyline
