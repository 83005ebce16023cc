"""What a group of stories is about, in their own words. Quick enough for a web page, and free of numba."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import sqrt
from typing import Any, NamedTuple, TypeVar

from firststory.analysis.language_id import language_of
from firststory.core.errors import OptionError
from firststory.core.story import Story, StoryId
from firststory.core.wording import shortened, shown_link
from firststory.summaries import keywords as phrases
from firststory.summaries.passages import Passage, passages

READ_STORIES = 24
"""A larger group is summarised from this many, spread evenly through it."""
RELEVANCE = 0.6
"""The lambda of maximal marginal relevance (Carbonell and Goldstein 1998): the rest goes to saying something new."""
REPEAT = 0.7
"""A sentence this similar to one already chosen is never quoted."""
SHORTEST_QUOTE = 30
TITLE_WORDS = 2
"""A sentence with this many of its title's words is about the story."""
RETITLED_FROM = 6
"""With fewer stories, no headline is typical enough to replace the first."""

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Quote:
    """A sentence or title, word for word, and the story that it is from."""

    text: str
    id: StoryId | None
    source: str
    url: str
    time: datetime | None

    def to_dict(self) -> dict[str, Any]:
        time = self.time.isoformat() if self.time else None
        return {"text": self.text, "id": self.id, "source": self.source, "url": self.url, "time": time}


@dataclass(frozen=True, slots=True)
class Summary:
    headline: str = ""
    """The headline of the most typical story."""
    keywords: tuple[str, ...] = ()
    """Words and phrases, the most telling first."""
    sentences: tuple[Quote, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        quotes = [quote.to_dict() for quote in self.sentences]
        return {"headline": self.headline, "keywords": list(self.keywords), "sentences": quotes}


class _Candidate(NamedTuple):
    story: Story
    passage: Passage
    stems: frozenset[str]
    relevance: float


def summarize(stories: Sequence[Story], sentences: int = 3, *, keywords: int = 6) -> Summary:
    """A headline, keywords and at most `sentences` quotes that repeat neither it nor one another."""
    if sentences < 0 or keywords < 0:
        raise OptionError(f"sentences={sentences}, keywords={keywords}: neither may be negative.")
    read = [story for story in even_sample(stories, READ_STORIES) if story.title.strip() or story.text.strip()]
    if not read:
        return Summary()
    code = Counter(map(language_of, even_sample(read, 5))).most_common(1)[0][0]
    split = _without_boilerplate(read, [passages(story, code) for story in read])
    weights = phrases.stem_weights(split, code)
    candidates = [
        [_candidate(story, passage, position, weights) for position, passage in enumerate(parts)]
        for story, parts in zip(read, split, strict=True)
    ]
    openings = [story[0] for story in candidates if story]
    if not openings:
        return Summary()
    headline = max(openings, key=lambda opening: (opening.passage.is_title, opening.relevance))
    return Summary(
        headline.story.headline,
        phrases.keywords([passage for parts in split for passage in parts], weights, keywords),
        _quotes([candidate for story in candidates for candidate in story], headline, sentences),
    )


def title_of(stories: Sequence[Story], summary: Summary) -> str:
    """The first story's headline, unless the most typical one holds at least twice as many of the keywords."""
    first, stems = stories[0].headline, [word[:5] for word in " ".join(summary.keywords).casefold().split()]
    own, typical = (sum(stem in text.casefold() for stem in stems) for text in (first, summary.headline))
    return summary.headline if len(stories) >= RETITLED_FROM and typical >= max(2, 2 * own) else first


def even_sample(items: Sequence[T], count: int) -> Sequence[T]:
    """At most `count` of the items, evenly spaced from the first to the last."""
    return items if len(items) <= count else [items[at * (len(items) - 1) // (count - 1)] for at in range(count)]


def _without_boilerplate(stories: list[Story], split: list[list[Passage]]) -> list[list[Passage]]:
    """Drop the sentences that a source repeats under different titles, unless they share words with the title."""
    if len(stories) == 1:
        return split
    titles: dict[tuple[str, str], set[str]] = {}
    for story, parts in zip(stories, split, strict=True):
        for passage in parts:
            titles.setdefault((story.source, passage.text), set()).add(story.title)

    def is_boilerplate(story: Story, passage: Passage, title: Passage) -> bool:
        repeated = bool(story.source) and not passage.is_title and len(titles[story.source, passage.text]) > 1
        return repeated and len(set(filter(None, title.stems)).intersection(passage.stems)) < TITLE_WORDS

    return [
        [passage for passage in parts if not is_boilerplate(story, passage, parts[0])]
        for story, parts in zip(stories, split, strict=True)
    ]


def _candidate(story: Story, passage: Passage, position: int, weights: dict[str, float]) -> _Candidate:
    stems = dict.fromkeys(filter(None, passage.stems))
    weight = sum(weights.get(stem, 0.0) for stem in stems) / sqrt(len(stems) + 4)
    return _Candidate(story, passage, frozenset(stems), weight * 0.9**position)


def _quotes(candidates: list[_Candidate], headline: _Candidate, count: int) -> tuple[Quote, ...]:
    """Maximal marginal relevance. Titles are quoted only when the sentences run out."""
    top = max(candidate.relevance for candidate in candidates) or 1.0
    left = [(candidate, 0.0) for candidate in candidates if len(candidate.passage.text) >= SHORTEST_QUOTE]
    left = [pair for pair in left if _overlap(pair[0], headline) < (REPEAT if pair[0].passage.is_title else 0.99)]
    quotes: list[Quote] = []
    while left and len(quotes) < count:
        best, _ = max(
            left,
            key=lambda pair: RELEVANCE * pair[0].relevance / top - (1 - RELEVANCE) * pair[1] - pair[0].passage.is_title,
        )
        story = best.story
        quotes.append(Quote(best.passage.text, story.id, shortened(story.source), shown_link(story.url), story.time))
        left = [(other, max(overlap, _overlap(other, best))) for other, overlap in left if other is not best]
        left = [pair for pair in left if pair[1] < REPEAT]
    return tuple(quotes)


def _overlap(one: _Candidate, other: _Candidate) -> float:
    return len(one.stems & other.stems) / sqrt(len(one.stems) * len(other.stems)) if one.stems and other.stems else 1.0
