"""How users supply names and places from a tagger of their own."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np

from firststory.analysis.tokens import NAME_SPAN, ORGANISATION, OTHER_NAME, PERSON, Tokens
from firststory.core.errors import OptionError
from firststory.core.story import Story
from firststory.kernels.compiler import Array


class Tagger(Protocol):
    def __call__(self, text: str, lang: str, /) -> Iterable[tuple[int, int, str]]:
        """The (start, end, label) of each name in a title or a text, so that `text[start:end]` is the name."""


PLACE = OTHER_NAME + 1
LABELS = (
    dict.fromkeys(["PERSON", "PER", "PRS"], PERSON)
    | dict.fromkeys(["ORGANISATION", "ORGANIZATION", "ORG"], ORGANISATION)
    | dict.fromkeys(["PLACE", "LOCATION", "LOC", "GPE", "NORP"], PLACE)
    | dict.fromkeys(["OTHER", "MISC", "PRODUCT", "EVENT", "WORK_OF_ART", "FAC", "LAW"], OTHER_NAME)
)
"""Taggers also label dates, sums and the like, which are ignored."""


def run_tagger(tagger: Tagger, lang: str, stories: Sequence[Story], tokens: Tokens) -> Array:
    """NAME_SPAN records with only their tokens and kind, which may be PLACE."""
    found: list[tuple[int, int, int]] = []
    for field, text in enumerate(text for story in stories for text in (story.title, story.text)):
        origin = tokens.bounds[field]
        records = tokens.records[origin : tokens.bounds[field + 1] - 1]
        if not len(records):
            continue
        starts, ends = records["start"].copy(), records["end"].copy()
        taken = {False: 0, True: 0}  # a place may lie within a name, but two places or two names never overlap
        for start, end, kind in sorted(_checked(tagger(text, lang), text), key=lambda span: (span[0], -span[1])):
            first, stop = int(ends.searchsorted(start, "right")), int(starts.searchsorted(end))
            if taken[kind == PLACE] <= first < stop:
                taken[kind == PLACE] = stop
                found.append((origin + first, origin + stop, kind))
    spans = np.zeros(len(found), NAME_SPAN)
    spans["first"], spans["stop"], spans["kind"] = np.array(found, np.int32).reshape(-1, 3).T
    return spans


def _checked(spans: Iterable[tuple[int, int, str]], text: str) -> Iterator[tuple[int, int, int]]:
    if not isinstance(spans, Iterable):
        raise OptionError(f"the tagger returned {spans!r}. Return a list of (start, end, label), empty if need be.")
    for span in spans:
        try:
            start, end, label = span
            start, end, label = operator.index(start), operator.index(end), label.upper()
        except (TypeError, ValueError, AttributeError):
            raise OptionError(
                f'the tagger gave {span!r} for {text[:40]!r}. Give (start, end, label), such as (0, 5, "PERSON").'
            ) from None
        if not 0 <= start < end <= len(text):
            raise OptionError(
                f"the tagger gave {span!r} for {text[:40]!r}, which has {len(text)} characters. "
                "Count characters, so that text[start:end] is the name."
            )
        if label in LABELS:
            yield start, end, LABELS[label]
