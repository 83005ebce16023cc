"""Matches new stories with watches. A watch's search is run only if they have the tokens that it requires."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from firststory.monitor.alerts.watch_rules import Rule
from firststory.store import ingest, search, stories, watches
from firststory.store.database import Database
from firststory.store.fulltext import queries
from firststory.store.fulltext.required_tokens import Required, required
from firststory.store.search import Selection

MOST_SIFTED = 300
"""More stories than this have the tokens of most watches, so reading their tokens would cost more than it saves."""


class _Search(NamedTuple):
    rule: Rule
    selection: Selection
    to_match: Required
    to_change: Required | None
    """What stories must have to give its names another spelling. None if it has no names."""

    def is_outdated(self, rule: Rule, tokens: set[str] | None) -> bool:
        """Feeds can gain a tag at any time."""
        return rule is not self.rule or bool(rule.tag) or (self.to_change is not None and _has(tokens, self.to_change))


class Matcher:
    """For one thread at a time, within a transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._searches: dict[int, _Search] = {}
        self._state: object = None

    def read(self, rules: Mapping[int, Rule], after: int) -> None:
        """Match the stories after this number. There must be some."""
        db, filtered = self._db, {watch: rule for watch, rule in rules.items() if not rule.follows}
        if not filtered:
            return
        languages, cursor = search.languages(db), stories.cursor(db)
        tokens = search.tokens_after(db, after) if cursor - after <= MOST_SIFTED else None
        held, self._searches = self._searches if self._state == (after, languages) else {}, {}
        self._state = cursor, languages
        earliest, latest = ingest.times_after(db, after)
        found = []
        for watch, rule in filtered.items():
            if not (known := held.get(watch)) or known.is_outdated(rule, tokens):
                known = _search(rule, rule.selection(db, earliest, latest + 1))
            self._searches[watch] = known
            if _has(tokens, known.to_match):
                selection = replace(known.selection, since=earliest, until=latest + 1)
                found += [(number, watch) for number in stories.selected(db, selection, after)]
        watches.add_matches(db, found)


def _search(rule: Rule, selection: Selection) -> _Search:
    related = queries.any_of(names.related for names in (selection.names, selection.without) if names)
    return _Search(rule, selection, required(selection.match), required(related) if related else None)


def _has(tokens: set[str] | None, needed: Required) -> bool:
    return tokens is None or not any(map(tokens.isdisjoint, needed))
