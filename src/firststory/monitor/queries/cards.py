"""Events in brief, for lists: a title that does not mislead, two quotes, the first publishers and a sparkline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from firststory.core.story import Story
from firststory.core.wording import shortened, shown_link
from firststory.monitor.queries.event_view import RETITLED_FROM, misleads
from firststory.store import events, overviews, stories
from firststory.store.database import Database
from firststory.store.overviews import Opening
from firststory.store.records import Event, Plain
from firststory.summaries.passages import sentences
from firststory.summaries.summary import Quote, summarize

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
    """If its first headline says little of what the others report, it bears the most typical one instead."""
    summary: tuple[Quote, ...]
    outlets: tuple[Link, ...]
    """The first publishers to report it, one story from each."""
    latest: Link | None
    """Unless that is the first story."""
    activity: tuple[int, ...]


def cards_of(db: Database, listed: Sequence[Event]) -> list[Card]:
    ids = [event.id for event in listed]
    openings = overviews.openings(db, ids, CARD_CHARACTERS, CARD_STORIES)
    activity, cards = events.activity(db, ids, SPARKLINE_STEPS), []
    for event, (first, last) in zip(listed, openings, strict=True):
        latest = _link(last) if last.number != event.first_story else None
        summary, outlets, retitling = _brief(first)
        titled = replace(event, title=retitling[event.title]) if event.title in retitling else event
        cards.append(Card(titled, summary, outlets, latest, tuple(activity[event.id])))
    return cards


def _link(opening: Opening) -> Link:
    headline = stories.headline(opening.title, opening.text)
    return Link(opening.number, headline, shortened(opening.source), shown_link(opening.url))


def _whole_sentences(opening: Opening) -> str:
    return "".join(sentences(opening.text, opening.lang, CARD_CHARACTERS - 1))


class _Brief(NamedTuple):
    summary: tuple[Quote, ...]
    outlets: tuple[Link, ...]
    retitling: dict[str, str]
    """From the first story's headline to a more typical one, if the first would mislead."""


@lru_cache(4096)  # by the words themselves, so no edit can leave it stale
def _brief(openings: tuple[Opening, ...]) -> _Brief:
    read = [Story(id=o.number, title=o.title, text=_whole_sentences(o), source=o.source, lang=o.lang) for o in openings]
    summary = summarize(read, 3, keywords=6 if len(read) >= RETITLED_FROM else 0)
    titles = [story.headline for story in read]
    outlets: dict[str, Link] = {}
    for opening in openings:
        outlets.setdefault(opening.source, _link(opening))
    quotes = [quote for quote in summary.sentences if quote.text not in titles]
    quotes.sort(key=lambda quote: len(quote.text) > LONG_SENTENCE)
    retitling = {titles[0]: summary.headline} if misleads(titles[0], summary) else {}
    return _Brief(tuple(quotes[:2]), tuple(outlets.values()), retitling)
