"""The sentences of a summary: one that says what happened, and then those that add to it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import sqrt

from firststory.analysis.cues import has_cue
from firststory.summaries.choice import Choice
from firststory.summaries.passages import Passage, passage
from firststory.summaries.sample import Sample
from firststory.summaries.sentences import Sentence, sentences_of, stems_of

STRAY, RELATED = 3.0, 0.2
"""A story is not quoted if it is this much less typical than the title's, in log odds, and less like it than this."""
NEW_SHARE = 0.55
"""A sentence adds something only if this share of its stems have not been said."""
RESTATED = 0.6
"""One with this share of the title's stems says the same in other words."""
SHARED_STEMS = 2
"""One that does not go on from the last needs so many of the stems that have been said."""
STALE, QUOTED = 0.5, 0.7
"""For a story from before the last that was quoted, and for each time that a story has been quoted."""
USUAL_STEMS = 12
"""Added to a sentence's length, so that the shortest do not win."""
_COUNT = re.compile(r"\d{1,3}(?:[,.]\d{3}){1,3}|(?!(?:19|20)\d\d$)\d{1,9}")


def quoted(
    sample: Sample, split: Sequence[Sequence[Passage]], choice: Choice, weights: dict[str, float], count: int
) -> list[Sentence]:
    """`split` has each story's passages, and `weights` the stems that the group is about."""
    titled, least = sample.stories[choice.title], choice.typicality[choice.title] - STRAY
    headline = split[choice.title][0] if titled.title.strip() else passage(titled.headline, titled.lang)
    title = stems_of(headline)
    found = [
        one
        for one in sentences_of(sample, split)
        if one.story >= choice.first and sample.stories[one.story].lang == titled.lang
        if choice.typicality[one.story] >= least or choice.likeness[one.story] >= RELATED
        if len(one.stems - title) > (0 if one.position else NEW_SHARE * len(one.stems))
        if not _is_outdated(passage(one.text, titled.lang), headline)
    ]
    if not found:
        return []

    def as_opening(one: Sentence) -> tuple[bool, bool, float]:
        stands_alone = bool(one.quality) and not has_cue(one.text, "sequel", titled.lang)
        return stands_alone, bool(one.position), _as_lead(one, title, choice, weights)

    opening = max(found, key=as_opening)
    held = Counter(stem for stem, _ in {(stem, one.story) for one in found for stem in one.stems})
    # Headlines stand in for sentences only in a feed that has none.
    left = [one for one in found if one.quality and bool(one.position) == bool(opening.position)]
    left = [one for one in left if len(one.stems & title) <= RESTATED * len(title)]
    chosen, said = [opening], _roots(title)

    def worth(one: Sentence) -> float:
        """What has not been said counts by how many stories report it."""
        new = sorted(stem for stem in one.stems if _roots([stem]) - said)
        if len(new) < NEW_SHARE * len(one.stems):
            return 0.0
        goes_on = (one.story, one.position) == (chosen[-1].story, chosen[-1].position + 1)
        if not goes_on and (len(one.stems) - len(new) < SHARED_STEMS or has_cue(one.text, "sequel", titled.lang)):
            return 0.0
        news = sum(sqrt(held[stem]) - 0.7 for stem in new) / sqrt(len(one.stems) + USUAL_STEMS)
        fit = (1 - len(one.stems & title) / (len(title) + 1)) * (0.2 + min(choice.likeness[one.story], 0.3))
        fresh = STALE if one.story < chosen[-1].story else 1.5 - 0.5 * choice.closeness[one.story]
        return news * fit * one.quality * fresh * QUOTED ** sum(other.story == one.story for other in chosen)

    while len(chosen) < count:
        said |= _roots(chosen[-1].stems)
        if not (best := max(left, key=worth, default=None)) or not worth(best):
            break
        chosen.append(best)
    return chosen


def _as_lead(one: Sentence, title: frozenset[str], choice: Choice, weights: dict[str, float]) -> float:
    """The best is a report's lead that says in full what the title says in short."""
    usual = max(weights.values(), default=0.0) or 1.0
    weight = sum(weights.get(stem, 0.0) / usual + (stem in title) for stem in sorted(one.stems)) + 1
    fit = (
        (0.2 + min(choice.likeness[one.story] * choice.closeness[one.story], 0.5))
        * (one.quality or 1)
        * 0.6**one.position
    )
    return float(fit * weight / sqrt(len(one.stems) + USUAL_STEMS))


def _counts(said: Passage) -> Iterator[tuple[int, list[str]]]:
    """Each whole number that is no year, with the next two stems: what it counts, and often what happened to them."""
    for at, word in enumerate(said.words):
        if _COUNT.fullmatch(word) and (stems := list(filter(None, said.stems[at + 1 :]))[:2]):
            yield int(word.replace(",", "").replace(".", "")), stems


def _is_outdated(sentence: Passage, headline: Passage) -> bool:
    """As "25 people were killed" is under "35 people killed", but not "2 people were arrested"."""
    return any(
        count < titled and stems[0] == counted[0] and set(stems) <= set(headline.stems)
        for titled, counted in _counts(headline)
        for count, stems in _counts(sentence)
    )


def _roots(stems: Iterable[str]) -> set[str]:
    """Alike for Iran and Iranian, which stemmers keep apart."""
    return {stem[:4] for stem in stems}
