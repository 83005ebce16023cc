"""Why a story joined its event, in the story's own words."""

import numpy as np

from firststory.analysis.evidence import FRAGMENT, IN_NAME, IN_TITLE, NAME, NUMBER, PLACE, TERM, TIME, Evidence
from firststory.analysis.markup import as_read
from firststory.core.story import Story
from firststory.detection.arrays import NONE
from firststory.kernels.compiler import Array

_LABELS = {PLACE: "places", NAME: "names", TIME: "times", NUMBER: "numbers", TERM: "words"}
_ORDER_OF_KINDS = np.argsort([*_LABELS, FRAGMENT])
_MOST_OF_A_KIND, _LONGEST = 4, 60


def explain(stories: list[Story], evidence: Evidence, reasons: Array) -> list[str]:
    """For each story, such as "places: Lombok; names: Tunu Pratama; words: ferry, sank"."""
    explained, ranks = (reasons != NONE).nonzero()
    entries = evidence.entries.take(evidence.bounds[explained] + reasons[explained, ranks])
    kinds = np.where((entries["kind"] == TERM) & (entries["flags"] & IN_NAME != 0), NAME, entries["kind"])
    order = np.lexsort((_ORDER_OF_KINDS[kinds], explained))
    order = order[kinds[order] != FRAGMENT]
    ends = np.minimum(entries["end"], entries["start"] + _LONGEST)
    columns = (
        column[order].tolist() for column in (explained, kinds, entries["flags"] & IN_TITLE, entries["start"], ends)
    )
    whys, said, last_story, last_kind, listed = [""] * len(stories), "", NONE, NONE, 0
    for at, kind, in_title, start, end in zip(*columns, strict=True):
        if at != last_story:
            said, last_story, last_kind = " ", at, NONE
        elif kind == last_kind and listed == _MOST_OF_A_KIND:
            continue
        words = as_read((stories[at].title if in_title else stories[at].text)[start:end])
        # "Oslo" is a place, a name and a word, and "Solvang" is part of "Ingrid Solvang": say each once.
        if (lowered := f" {words.lower()} ") in said:
            continue
        said += lowered[1:]
        if kind == last_kind:
            whys[at], listed = f"{whys[at]}, {words}", listed + 1
        else:
            whys[at], last_kind, listed = f"{whys[at]}; {_LABELS[kind]}: {words}", kind, 1
    return [why.removeprefix("; ") for why in whys]
