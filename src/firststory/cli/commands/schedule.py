"""`firststory schedule`."""

from typing import Annotated

import typer
from typer import Option

from firststory.cli.output import say, when, wrote_records
from firststory.cli.store import Db, open_store
from firststory.core.errors import OptionError

app = typer.Typer()


@app.command()
def schedule(
    db: Db = None,
    at: Annotated[str | None, Option(metavar="HH:MM", help="In the store's time zone. At first, 07:00.")] = None,
    notify: Annotated[
        list[str] | None, Option(metavar="URL", help='A webhook or an Apprise address. Repeatable; "" for none.')
    ] = None,
    test: Annotated[bool, Option("--test", help="Also send it now, without changing the schedule.")] = False,
) -> None:
    """Send the digest each day as a briefing, by mail or to any alert address. Without options, show the schedule."""
    with open_store(db, create=bool(at or notify)) as monitor:
        changes = at is not None or notify
        timetable = monitor.schedule.set(at=at, notify=notify or None) if changes else monitor.schedule.get()
        errors = monitor.schedule.test() if test else []
    wrote_records([timetable])
    if not timetable.recipients:
        say("No briefing is sent. Try: firststory schedule --at 07:00 --notify mailto://USER:PASSWORD@HOST")
        return
    say(f"The briefing is sent at {timetable.at}, {timetable.time_zone}, while `serve` or `poll` runs.")
    say(f"The next is due {when(timetable.next)}. To change the zone: firststory configure --time-zone NAME")
    for one in timetable.recipients:
        state = f"Not delivered: {one.error}" if one.error else f"Last sent {when(one.sent)}" if one.sent else "New"
        say(f"{one.address} {state}.")
    if errors:
        raise OptionError(f"{'; '.join(errors)}. To correct it: firststory schedule --notify URL")
    if test:
        say("Every address accepted the briefing.")
