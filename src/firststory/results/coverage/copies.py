"""Which stories of an event have the same wording: a copied text, or a headline that cannot have recurred by chance."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from firststory.results.coverage.reports import Report

OWN_WORDS, USUAL_WORD = 6.75, 0.5
"""A headline needs this many words of its own. One that all the event's other headlines use counts for less."""
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}\-–—/]+")
_PUNCTUATION = re.compile(r"""[.,:;!?'"‘’“”„«»()\[\]|…、。「」！？：，]""")


def originals(reports: Sequence[Report]) -> list[int]:
    """For each of an event's reports, which are oldest first, the position of the first with its wording."""
    first = list(range(len(reports)))

    def root(at: int) -> int:
        while first[at] != at:
            at = first[at]
        return at

    for one, other in (*_same_texts(reports), *_same_headlines(reports)):
        earlier, later = sorted((root(one), root(other)))
        first[later] = earlier
    return [root(at) for at in range(len(reports))]


def _same_texts(reports: Sequence[Report]) -> Iterator[tuple[int, int]]:
    """Also two copies of a story that is gone, and one story that came through two feeds."""
    seen: dict[int, int] = {}
    for at, report in enumerate(reports):
        for number in (report.number, report.repeats):
            if number is not None and seen.setdefault(number, at) != at:
                yield seen[number], at


def _same_headlines(reports: Sequence[Report]) -> Iterator[tuple[int, int]]:
    """Two newsrooms may well both write "US seizes Venezuela-linked oil tanker", since all use those words."""
    having = defaultdict(list)
    for at, report in enumerate(reports):
        having[tuple(_WORD.findall(_PUNCTUATION.sub("", report.headline.casefold())))].append(at)
    if len(having) == len(reports):
        return
    uses = Counter(word for words in having for word in set(words))
    for words, (first, *rest) in having.items():
        if rest and sum(1 - USUAL_WORD * (uses[word] - 1) / len(having) for word in set(words)) >= OWN_WORDS:
            yield from ((first, at) for at in rest)
