"""The kinds, subjects and industries that a story can have."""

from collections.abc import Sequence
from typing import NamedTuple

KINDS = ("report", "comment", "roundup", "filler")
FILLER = "filler"
SUBJECTS = (
    *("arts", "conflict", "crime", "disaster", "economy", "education", "environment", "health", "human-interest"),
    *("labour", "lifestyle", "politics", "religion", "science", "society", "sport", "weather"),
)
"""IPTC's top-level media topics."""
INDUSTRIES = ("aviation", "banking", "cars", "energy", "metals", "pharma")
UNKNOWN = "unknown"


class Categories(NamedTuple):
    kind: str = UNKNOWN
    subject: str = UNKNOWN
    industries: tuple[str, ...] = ()


def is_filler(kinds: Sequence[str]) -> bool:
    """Whether a group of stories is filler: most of them must be."""
    return 2 * kinds.count(FILLER) > len(kinds)
