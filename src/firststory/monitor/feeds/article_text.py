"""The article behind a feed's item. A page that says nothing more about the item is a consent page or a paywall."""

import re
from collections import defaultdict
from typing import NamedTuple

from trafilatura.utils import decode_file

from firststory.analysis.language import Language
from firststory.analysis.language_id import language_of
from firststory.analysis.words import Words
from firststory.core.story import Story
from firststory.files.formats.html import page_fields
from firststory.files.limits import STORY_CHARACTERS
from firststory.monitor.feeds.fetcher import Failed

_SAMPLE = 20_000
_REPEATED = 0.8
"""A sentence with this share of its words from the feed's item only repeats it."""
_SHARED = 0.1
"""The share of the item's words that the page's other sentences must have."""
_NOTICE = re.compile(
    r"\bwe (and (our|\d+) .{0,20}partners|use cookies|value your|care about your)|\b(site|website) uses cookies"
    r"|\byour? (\w+ ){0,3}(consent|privacy|cookies?|browser|subscription|subscribe|free (articles?|trial))\b"
    r"|\b(accept|reject) (all|cookies)\b|\b(cookie|privacy) (settings|preferences)|\benable (javascript|cookies)"
    r"|\b(subscribe|register|(sign|log) (in|up)) (now|today|to|for|or)\b|\balready (a subscriber|have an account)"
    r"|\b(continue|keep) reading|\b(unlimited|full) (digital )?access|\bcancel (at )?any ?time"
    r"|\bad.?blocker|\b(for|to) (\w+ )?(subscribers|members)( only)?[.!]",
    re.IGNORECASE,
)
"""English consent and paywall notices, which may share words with an item by chance."""


class _Sentence(NamedTuple):
    text: str
    terms: set[int]


def article_text(page: bytes, story: Story) -> str | Failed:
    """The page's article, or the story's own text if that is at least as long."""
    try:
        text = page_fields(decode_file(page))["text"]
    except Exception as error:  # whatever a stranger's page does to the parser, the item must be kept
        return Failed(f"the page could not be parsed ({type(error).__name__})")
    if len(text) <= len(story.text):
        return story.text
    if not is_article(text, story):
        return Failed("the page is not the article, but perhaps a consent page or a paywall")
    return text[:STORY_CHARACTERS]


def is_article(text: str, story: Story) -> bool:
    words = Words(Language(language_of(story)))
    item_terms = {term for one in _sentences(words, f"{story.title}\n{story.text}") for term in one.terms}
    # A paywall often shows the headline and the lead, so those sentences do not count.
    added = [one for one in _sentences(words, text) if len(one.terms & item_terms) < _REPEATED * len(one.terms)]
    body = [one for one in added if not _NOTICE.search(one.text)]
    if 2 * sum(len(one.text) for one in body) <= sum(len(one.text) for one in added):
        return False
    shared = item_terms & {term for one in body for term in one.terms}
    return len(shared) >= max(_SHARED * len(item_terms), min(2, len(item_terms) / 4))  # one word may be chance


def _sentences(words: Words, text: str) -> list[_Sentence]:
    text, grouped = text[:_SAMPLE], defaultdict(list)
    for word, start, end, rank, _ in words.split_fields(["", text]).records.tolist():
        if end > start:
            grouped[rank].append((word, start, end))
    terms, stops = words.rows["term"].tolist(), words.rows["stop"].tolist()
    return [
        _Sentence(text[tokens[0][1] : tokens[-1][2]], {terms[word] for word, _, _ in tokens if not stops[word]})
        for tokens in grouped.values()
    ]
