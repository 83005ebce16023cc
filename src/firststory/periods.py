"""Dates as a reader wants them."""

from datetime import date


def period(first: date | None, last: date | None) -> str:
    """Such as "9–12 Mar 2026", or nothing without dates."""
    if first is None or last is None:
        return ""
    if first == last:
        return f"{last.day} {last:%b %Y}"
    if first.year != last.year:
        return f"{first.day} {first:%b %Y} – {last.day} {last:%b %Y}"
    if first.month != last.month:
        return f"{first.day} {first:%b} – {last.day} {last:%b %Y}"
    return f"{first.day}–{last.day} {last:%b %Y}"
