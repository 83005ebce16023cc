"""Why a story joined its event, in the story's own words."""

from firststory.analysis.evidence import IN_NAME, IN_TITLE, NAME, NUMBER, PLACE, TERM, TIME, Evidence
from firststory.detection.layout import NONE
from firststory.kernels import Array
from firststory.story import Story

_LABELS = {PLACE: "places", NAME: "names", TIME: "times", NUMBER: "numbers", TERM: "words"}
_MOST_OF_A_KIND, _LONGEST = 4, 60


def explain(stories: list[Story], evidence: Evidence, reasons: Array) -> list[str]:
    """For each story, such as "places: Lombok; names: Tunu Pratama; words: ferry, sank"."""
    explained, ranks = (reasons != NONE).nonzero()
    entries = evidence.entries[evidence.bounds[explained] + reasons[explained, ranks]]
    shared: dict[int, dict[int, list[str]]] = {}
    fields = (entries[field].tolist() for field in ("kind", "flags", "start", "end"))
    for at, kind, flags, start, end in zip(explained.tolist(), *fields, strict=True):
        words = (stories[at].title if flags & IN_TITLE else stories[at].text)[start : min(end, start + _LONGEST)]
        shared.setdefault(at, {}).setdefault(NAME if flags & IN_NAME else kind, []).append(words)
    whys = [""] * len(stories)
    for at, by_kind in shared.items():
        whys[at] = "; ".join(
            [
                f"{label}: {', '.join(by_kind[kind][:_MOST_OF_A_KIND])}"
                for kind, label in _LABELS.items()
                if kind in by_kind
            ]
        )
    return whys
