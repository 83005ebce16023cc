"""Readable words and phrases that several stories share and ordinary text lacks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log

from firststory.analysis.characters import is_unspaced
from firststory.analysis.language import language
from firststory.summaries.passages import Passage

RAREST = 0.001
"""All words that occur in less than this share of stories weigh the same."""
FIRST_MENTION = 0.7
"""Subtracted from a word's count of stories, because a word that only one story has says little about the group."""
TITLE_BONUS = 0.7
WEIGHED_STEMS = 120
LONGEST_PHRASE = 4
PHRASE_SHARE = 0.5
"""A word is shown in a phrase if this share of its uses are in that phrase."""


def rarities(stems: Sequence[str], code: str) -> list[float]:
    """Each stem's inverse document frequency in ordinary news."""
    return [-log(0.9 * share + RAREST) for share in language(code).background.shares_of(stems)]


def stem_weights(stories: Sequence[Sequence[Passage]], code: str) -> dict[str, float]:
    """The stems that most stories hold, heaviest first."""
    held = Counter(stem for story in stories for stem in dict.fromkeys(s for part in story for s in part.stems))
    titled = Counter(stem for story in stories for part in story[:1] for stem in set(part.stems))
    del held[""]
    stems = [stem for stem, _ in held.most_common(WEIGHED_STEMS)]
    weights = {
        stem: (held[stem] - FIRST_MENTION + TITLE_BONUS * titled.get(stem, 0)) * rarity
        for stem, rarity in zip(stems, rarities(stems, code), strict=True)
    }
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def keywords(passages: Sequence[Passage], weights: dict[str, float], count: int) -> tuple[str, ...]:
    """The heaviest stems, each as it is usually written, and within its phrase where it has one."""
    uses: dict[str, list[tuple[Passage, int]]] = {stem: [] for stem in weights}
    for passage in passages:
        for at, stem in enumerate(passage.stems):
            if stem in uses:
                uses[stem].append((passage, at))
    chosen: list[str] = []
    shown: set[str] = set()
    for stem, places in uses.items():
        if len(chosen) == count:
            break
        if any(map(str.isalpha, stem)) and not any(_same_root(stem, other) for other in shown):
            # Without spaces, a run of words would read as a clause.
            places, length = (places, 1) if is_unspaced(stem) else _phrase_around(places, shown)
            shown.update(places[0][0].stems[places[0][1] : places[0][1] + length])
            chosen.append(_spelling(places, length))
    return tuple(chosen)


def _same_root(stem: str, other: str) -> bool:
    """True for Iran and Iranian, which stemmers keep apart."""
    short, long = (stem, other) if len(stem) < len(other) else (other, stem)
    return long.startswith(short) and (short == long or (len(short) >= 4 and len(long) - len(short) <= 3))


def _phrase_around(places: list[tuple[Passage, int]], shown: set[str]) -> tuple[list[tuple[Passage, int]], int]:
    """The phrase that a word usually occurs in: the places where it starts, and its length."""
    length, needed = 1, max(2, PHRASE_SHARE * len(places))
    while length < LONGEST_PHRASE and len(places) >= needed:
        neighbours: dict[tuple[int, str], list[tuple[Passage, int]]] = {}
        for passage, start in places:
            for at in (start - 1, start + length):
                stem = passage.stems[at] if 0 <= at < len(passage.stems) else ""
                if stem and stem not in shown and not is_unspaced(stem):
                    neighbours.setdefault((at - start, stem), []).append((passage, min(at, start)))
        # Reprints of one sentence would make a phrase of any run of its words.
        best = max(neighbours.values(), key=len, default=[])
        if len(best) < needed or len({passage.text for passage, _ in best}) < 2:
            break
        places, length = best, length + 1
    return places, length


def _spelling(places: list[tuple[Passage, int]], length: int) -> str:
    votes: dict[str, int] = defaultdict(int)
    for passage, start in places:
        spelling = " ".join(passage.words[start : start + length])
        # Capitals in a title or at the start of a sentence say little.
        votes[spelling] += 1 if (passage.is_title or start == 0) and not spelling.islower() else 4
    return max(votes, key=votes.__getitem__)
