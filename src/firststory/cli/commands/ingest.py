"""`firststory ingest` and `poll`."""

import sys
import threading
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer
from typer import Argument, Option

from firststory.cli.options import Inputs, with_option_groups
from firststory.cli.output import progress, say, show_table, when, with_note, wrote_records
from firststory.cli.store import NO_FEEDS, Db, Every, interval_of, open_store, report_ingest, report_poll
from firststory.core.errors import OptionError
from firststory.core.wording import shortened

if TYPE_CHECKING:
    from firststory.monitor import Monitor
    from firststory.monitor.pipeline import PollReport

app = typer.Typer()


@app.command()
def poll(
    feeds: Annotated[list[str] | None, Argument(metavar="FEED", help="Ids or addresses. All unless told.")] = None,
    db: Db = None,
    forever: Annotated[bool, Option("--forever/--once", help="Go on polling each feed when it is due.")] = False,
    due: Annotated[
        bool, Option("--due", help="Leave out feeds that are not due or are backing off. For cron.")
    ] = False,
    retry: Annotated[
        bool, Option("--retry", help="Try again the items that were set aside, and the alerts that were rejected.")
    ] = False,
    every: Every = "15m",
    deadline: Annotated[float, Option(metavar="SECONDS", help="How long one request may take in all.")] = 20,
) -> None:
    """Fetch the feeds, decide what is new, and send the alerts."""
    interval = interval_of(every)
    if forever and feeds:
        raise OptionError("--forever polls all the feeds. Leave out either it or the feeds.")
    with open_store(db, keeps_running=forever) as monitor:
        if not monitor.feeds.all():
            say(NO_FEEDS)
        if retry:
            monitor.retry()
        if forever:
            say(f"Polling every {every}. Ctrl-C stops it.")
            monitor.run(threading.Event(), every=interval, deadline=deadline, report=partial(_report_round, monitor))
        else:
            _report(monitor.poll(feeds or None, due=due, every=interval, deadline=deadline))
            _say_undelivered(monitor)


def _say_undelivered(monitor: "Monitor") -> None:
    status = monitor.status()
    if status.rejected_alerts:
        say(f"Alerts rejected: {status.rejected_alerts}. `firststory alerts` lists them; `poll --retry` sends them.")
    if status.set_aside:
        say(f"Items set aside: {status.set_aside}. `firststory feeds list` shows where; `poll --retry` tries them.")
    if pending := status.pending_alerts:
        say(f"Alerts not yet delivered: {pending}. `firststory alerts` lists them, and a later poll sends them.")


def _report_round(monitor: "Monitor", polled: "PollReport") -> None:
    if sys.stderr.isatty():  # a log has its own times
        say(when(datetime.now(ZoneInfo(monitor.time_zone))))
    _report(polled)


def _report(polled: "PollReport") -> None:
    wrote_records(polled.feeds)
    report_poll(polled)


@app.command()
@with_option_groups
def ingest(
    inputs: Inputs,
    db: Db = None,
    backfill: Annotated[bool, Option("--backfill", help="Keep all of it apart from live events, however new.")] = False,
    alerts: Annotated[
        bool | None, Option(help="Alert on live stories of any age, or on none. On the last 3 days' unless told.")
    ] = None,
    preview: Annotated[
        bool, Option("--preview", help="Show the first stories as they are read. Store nothing.")
    ] = False,
    replace: Annotated[
        int | None, Option(metavar="ID", help="Undo this import first, if the files can be read.")
    ] = None,
) -> None:
    """Add files of stories to the store. Running it again adds only what is missing."""
    if preview:
        _show_preview(inputs)
        return
    from firststory.monitor.ingest.inputs import BATCH

    batches = inputs.batches(size=BATCH)
    with open_store(db, create=True) as monitor:
        with progress("Stories") as advance:
            ingested = monitor.ingest_batches(
                batches, source=inputs.stories(), backfill=backfill, alerts=alerts, replace=replace, progress=advance
            )
        wrote_records([ingested])
        report_ingest(ingested)
        if ingested.alerts:
            _say_undelivered(monitor)
        if ingested.stored > ingested.backfilled and not ingested.alerts and alerts is None and monitor.watches.all():
            say("No alerts. Stories dated over 3 days ago raise none without --alerts.")


def _show_preview(inputs: Inputs) -> None:
    from firststory.monitor.imports import preview

    seen = preview(inputs.stories())
    if not wrote_records(seen.rows):
        rows = ((when(row.time), row.source, with_note(row.title, shortened(row.text, 160))) for row in seen.rows)
        show_table(["Time", "Source", "Title and text*"], rows)
    say(f"{seen.summary} Nothing was stored.")
