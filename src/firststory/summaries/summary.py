"""What a group of stories is about, in their own words. Quick enough for a web page, and free of numba."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from firststory.core.story import Story, StoryId
from firststory.core.wording import shortened, shown_link
from firststory.summaries.choice import choose
from firststory.summaries.keywords import keywords, stem_weights
from firststory.summaries.passages import Passage, passages
from firststory.summaries.quotes import quoted
from firststory.summaries.sample import Sample
from firststory.summaries.sentences import Sentence

SENTENCES, KEYWORDS = 3, 6
TITLE_WORDS = 2
"""A sentence with this many of its title's words is about the story."""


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
    """The headline of its most telling report."""
    keywords: tuple[str, ...] = ()
    """Words and phrases, the most telling first."""
    sentences: tuple[Quote, ...] = ()
    """The first says what happened, and each of the others adds to it."""

    def to_dict(self) -> dict[str, Any]:
        quotes = [quote.to_dict() for quote in self.sentences]
        return {"headline": self.headline, "keywords": list(self.keywords), "sentences": quotes}


def summarize(sample: Sample) -> Summary:
    stories = sample.stories
    if not any(story.headline for story in stories):
        return Summary()
    words, sentences = _words_and_sentences(sample)
    quotes = tuple(_quote(one.text, stories[one.story]) for one in sentences)
    return Summary(stories[choose(sample).title].headline, words, quotes)


@lru_cache(1024)  # keyed by the text, so no edit can leave it stale
def _words_and_sentences(sample: Sample) -> tuple[tuple[str, ...], list[Sentence]]:
    stories, choice = sample.stories, choose(sample)
    code = stories[choice.title].lang
    split = _without_boilerplate(stories, [list(passages(story, story.lang)) for story in stories])
    spread = [split[at] for at in sample.spread if stories[at].lang == code] or [split[choice.title]]
    weights = stem_weights(spread, code)
    words = keywords([passage for parts in spread for passage in parts], weights, KEYWORDS)
    return words, quoted(sample, split, choice, weights, SENTENCES)


def _quote(text: str, story: Story) -> Quote:
    return Quote(text, story.id, shortened(story.source), shown_link(story.url), story.time)


def _without_boilerplate(stories: tuple[Story, ...], split: list[list[Passage]]) -> list[list[Passage]]:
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
