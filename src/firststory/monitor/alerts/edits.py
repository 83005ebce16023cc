"""Storing a changed watch: its matches follow its filters, and the alerts that were waiting are raised."""

from msgspec.structs import replace

from firststory.monitor.alerts import addresses, watch_rules
from firststory.monitor.alerts.watch_rules import Rule
from firststory.monitor.queries.filters import WORDINGS
from firststory.store import stories, watches
from firststory.store.database import Database, as_json


def store(db: Database, watch: int, before: Rule, after: Rule, live: tuple[float, float], now: float) -> None:
    """Call it in a transaction. `live` is the period in which events can still gain stories."""
    addresses.move_queues(db, watch, before, after)
    passing: list[int] = []
    if any(getattr(before, name) != getattr(after, name) for name in WORDINGS):
        since = min(live[0], watches.earliest_match(db, watch) or live[0])
        passing = stories.selected(db, after.selection(db, since, live[1]))
        watches.remove_matches(db, watch, list(set(watches.matched(db, watch)).difference(passing)))
    raised = []
    if after.sources < before.sources and not (before.breaking and not after.breaking):
        waiting = set(watches.waiting_events(db, watch, live[0]))
        # A paused watch raises them too, and holds them back. Else they would be settled, and never alert.
        raised = watch_rules.settle(db, {watch: replace(after, paused=False)}, waiting, waiting, now)
    if passing or after.sources < before.sources or after.breaking != before.breaking:
        watches.add_matches(db, [(number, watch) for number in passing])
        watch_rules.settle_quietly(db, watch, after, watches.matched(db, watch))
    if raised or (before.paused, before.bundle, before.quiet) != (after.paused, after.bundle, after.quiet):
        after = replace(after, bundled_to=db.last_id("alerts") if after.bundle == "none" else 0)
    watches.set_rule(db, watch, as_json(after))
