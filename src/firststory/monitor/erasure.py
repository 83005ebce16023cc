"""`forget` and `prune`. If one is killed after its rows are gone, the next program to open the store finishes it."""

import glob
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

import msgspec

from firststory.core.errors import BusyError, Command, NotFoundError, OptionError, Remedy, StoreError
from firststory.core.wording import shortened
from firststory.monitor.alerts import watch_rules
from firststory.monitor.queries.references import StoryRef, each, story_number
from firststory.store import erasure, inbox, jobs, search, stories, watches
from firststory.store.database import Database, as_json
from firststory.store.jobs import Job

_FORGOTTEN_SOURCES = "forgotten sources"
_RESUME_WAIT_SECONDS = 0.5
"""How long to wait for readers. Every program that opens the store tries, so a long read must not hold them all up."""


@contextmanager
def erasing(db: Database, rewrite_snapshots: Callable[[], None] | None = None) -> Iterator[None]:
    """Delete rows in the block. What is left of their text is then overwritten."""
    with db.locked("eraser"):
        yield
        _finish(db, rewrite_snapshots)


def resume(db: Database) -> list[str]:
    """Finish the erasure that a killed program began, unless another is running. Returns any errors."""
    if jobs.progress(db, Job.SCRUB) is None:
        return []
    try:
        with db.locked("eraser", wait=False):
            if _finish(db, wait=_RESUME_WAIT_SECONDS):
                return []
        cause = "Another program is still reading it"
    except BusyError:
        return []
    except StoreError as error:
        cause = error.message.rstrip(".")
    return [f"deleted text has not yet been overwritten. {cause}"]


def forget(db: Database, given: Iterable[StoryRef] | StoryRef, source: str | None) -> int:
    chosen = {story_number(db, story) for story in each(given)}
    if source is not None:
        chosen.update(_stories_of(db, source))
    elif not chosen:
        raise OptionError("there is nothing to forget. Give a story or a source.")
    return remove(db, chosen)


def remove(db: Database, chosen: set[int], also: Callable[[list[int]], None] = lambda numbers: None) -> int:
    """`also` is called within each transaction, with the stories that it removes."""
    numbers = sorted(chosen)
    for start in range(0, len(numbers), erasure.BATCH):
        with db.writing():
            _relabel_follows(db, erasure.titles(db, some := numbers[start : start + erasure.BATCH]), chosen)
            erasure.forget(db, some)
            also(some)
    return len(numbers)


def _finish(db: Database, rewrite_snapshots: Callable[[], None] | None = None, wait: float | None = None) -> bool:
    """Snapshots that are not rewritten are deleted, and later rebuilt."""
    if jobs.progress(db, Job.SCRUB) is None:
        return True
    snapshots = list(db.path.parent.glob(f"{glob.escape(db.path.name)}-detector*"))
    if is_scrubbed := erasure.scrub(db, wait):
        if snapshots and rewrite_snapshots:
            rewrite_snapshots()
        else:
            for snapshot in snapshots:
                snapshot.unlink(missing_ok=True)
        jobs.finish(db, Job.SCRUB)
    return is_scrubbed


def _stories_of(db: Database, source: str) -> list[int]:
    """Also removes its items that were set aside, and keeps its hash, so that a second `forget` is no error."""
    with db.writing():
        numbers, key = stories.of_source(db, source), search.facet("source", source)
        aside = [row for row, name in inbox.set_aside_sources(db).items() if search.facet("source", name) == key]
        if inbox.remove(db, aside):
            jobs.start(db, Job.SCRUB)
        if key not in (forgotten := db.setting(_FORGOTTEN_SOURCES, [])):
            if not (numbers or aside):
                raise NotFoundError(
                    f'no story has the source "{source}".', Remedy("See how sources are written", Command.SEARCH)
                )
            db.set(_FORGOTTEN_SOURCES, [*forgotten, key])
    return numbers


def _relabel_follows(db: Database, titles: set[str], forgotten: Collection[int]) -> None:
    """A follow that is named after a forgotten story takes the title of another of its examples."""
    for watch, rule in watch_rules.rules(db).items():
        if rule.follows and shortened(rule.label) in titles:
            examples = stories.get(db, [number for number in rule.examples if number not in forgotten])
            label = next((one.headline for one in examples if one.headline not in titles), f"Follow {watch}")
            watches.set_rule(db, watch, as_json(msgspec.structs.replace(rule, label=label)))
