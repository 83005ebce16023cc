"""Events in brief, for lists: a title that does not mislead, two quotes, the first publishers and a sparkline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from firststory.core.story import Story
from firststory.core.wording import shortened, shown_link
from firststory.store import events, stories
from firststory.store.database import Database
from firststory.store.events import Opening
from firststory.store.records import Event, Plain
from firststory.summaries.passages import sentences
from firststory.summaries.summary import RETITLED_FROM, Quote, summarize, title_of

CARD_STORIES, CARD_CHARACTERS, SPARKLINE_STEPS = 12, 320, 16
LONG_SENTENCE = 200
"""A longer one is often a standfirst that has run into the text, and is quoted last."""


@dataclass(frozen=True, slots=True)
class Link(Plain):
    number: int
    headline: str
    source: str
    url: str


@dataclass(frozen=True, slots=True)
class Card(Plain):
    """An event in brief."""

    event: Event
    """If its first headline says little of what the others report, its title is the most typical headline."""
    summary: tuple[Quote, ...]
    outlets: tuple[Link, ...]
    """The first publishers to report it, one story from each."""
    latest: Link | None
    """The latest story, unless it is also the first."""
    activity: tuple[int, ...]


class _Brief(NamedTuple):
    summary: tuple[Quote, ...]
    outlets: tuple[Link, ...]
    better_titles: dict[str, Link]
    """From the first story's headline to a more typical story, if that headline would mislead."""


def cards_of(db: Database, listed: Sequence[Event]) -> list[Card]:
    ids = [event.id for event in listed]
    activity, cards = events.activity(db, ids, SPARKLINE_STEPS), []
    for event, (first, last) in zip(listed, events.openings(db, ids, CARD_CHARACTERS, CARD_STORIES), strict=True):
        latest = _link(last) if last.number != event.first_story else None
        summary, outlets, better_titles = _brief(first)
        shown = _retitled(event, better_titles.get(event.title))
        cards.append(Card(shown, summary, outlets, latest, tuple(activity[event.id])))
    return cards


def title_stories(db: Database, listed: Sequence[Event]) -> dict[int, Link | None]:
    """By event, the story whose headline replaces the event's title. An event that a user named has none."""
    large = [event for event in listed if event.stories >= RETITLED_FROM]
    openings = events.openings(db, [event.id for event in large], CARD_CHARACTERS, CARD_STORIES)
    return {e.id: _brief(first).better_titles.get(e.title) for e, (first, _) in zip(large, openings, strict=True)}


def _retitled(event: Event, story: Link | None) -> Event:
    return replace(event, title=story.headline) if story else event


def titled(db: Database, listed: Sequence[Event]) -> list[Event]:
    """The events with the titles that their cards have."""
    better = title_stories(db, listed)
    return [_retitled(event, better.get(event.id)) for event in listed]


def _link(opening: Opening) -> Link:
    headline = stories.headline(opening.title, opening.text)
    return Link(opening.number, headline, shortened(opening.source), shown_link(opening.url))


def _story(opening: Opening) -> Story:
    text = "".join(sentences(opening.text, opening.lang, CARD_CHARACTERS - 1))
    return Story(id=opening.number, title=opening.title, text=text, source=opening.source, lang=opening.lang)


@lru_cache(4096)  # keyed by the text, so no edit can leave it stale
def _brief(openings: tuple[Opening, ...]) -> _Brief:
    read = list(map(_story, openings))
    summary = summarize(read, 3, keywords=6 if len(read) >= RETITLED_FROM else 0)
    titles = [story.headline for story in read]
    outlets: dict[str, Link] = {}
    for opening in openings:
        outlets.setdefault(opening.source, _link(opening))
    quotes = [quote for quote in summary.sentences if quote.text not in titles]
    quotes.sort(key=lambda quote: len(quote.text) > LONG_SENTENCE)
    best = titles.index(title_of(read, summary))
    return _Brief(tuple(quotes[:2]), tuple(outlets.values()), {titles[0]: _link(openings[best])} if best else {})
