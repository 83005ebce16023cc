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
    shared: dict[int, list[tuple[int, str]]] = {}
    fields = (entries[field].tolist() for field in ("kind", "flags", "start", "end"))
    for at, kind, flags, start, end in zip(explained.tolist(), *fields, strict=True):
        words = (stories[at].title if flags & IN_TITLE else stories[at].text)[start : min(end, start + _LONGEST)]
        shared.setdefault(at, []).append((NAME if kind == TERM and flags & IN_NAME else kind, " ".join(words.split())))
    return [_sentence(shared[at]) if at in shared else "" for at in range(len(stories))]


def _sentence(shared: list[tuple[int, str]]) -> str:
    parts, said = [], " "
    for kind, label in _LABELS.items():
        listed: list[str] = []
        for words in [words for of, words in shared if of == kind]:
            # "Oslo" is a place, a name and a word, and "Solvang" is part of "Ingrid Solvang": say each once.
            if len(listed) < _MOST_OF_A_KIND and f" {words.lower()} " not in said:
                listed.append(words)
                said += f"{words.lower()} "
        if listed:
            parts.append(f"{label}: {', '.join(listed)}")
    return "; ".join(parts)
