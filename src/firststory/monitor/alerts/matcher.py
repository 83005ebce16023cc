"""Matches new stories with watches. A watch's search is run only if they have the tokens that it requires."""

from collections.abc import Mapping
from dataclasses import replace

from firststory.monitor.alerts.watch_rules import Rule
from firststory.store import ingest, search, stories, watches
from firststory.store.database import Database
from firststory.store.fulltext.required_tokens import Required, required
from firststory.store.search import Selection


class Matcher:
    """For one thread at a time, within a transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._searches: dict[int, tuple[Rule, Selection, Required]] = {}
        self._state: object = None

    def read(self, rules: Mapping[int, Rule], after: int) -> None:
        """Match the stories after this number. There must be some."""
        db, filtered = self._db, {watch: rule for watch, rule in rules.items() if not rule.follows}
        if not filtered:
            return
        languages, tokens = search.languages(db), search.tokens_after(db, after)
        held, self._searches = self._searches if self._state == (after, languages) else {}, {}
        self._state = stories.cursor(db), languages
        earliest, latest = ingest.times_after(db, after)
        found = []
        for watch, rule in filtered.items():
            known = held.get(watch)
            # Feeds can gain a tag at any time. A name gains spellings only from stories that its search may match.
            if not known or known[0] is not rule or rule.tag or (rule.name and _has(tokens, known[2])):
                selection = rule.selection(db, earliest, latest + 1)
                known = rule, selection, required(selection.match)
            self._searches[watch] = known
            if _has(tokens, known[2]):
                selection = replace(known[1], since=earliest, until=latest + 1)
                found += [(number, watch) for number in stories.selected(db, selection, after)]
        watches.add_matches(db, found)


def _has(tokens: set[str], needed: Required) -> bool:
    return not any(map(tokens.isdisjoint, needed))
