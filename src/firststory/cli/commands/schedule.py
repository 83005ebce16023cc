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
        list[str] | None, Option(metavar="URL", help='In place of all its addresses. Repeatable; "" for none.')
    ] = None,
    add: Annotated[
        list[str] | None, Option(metavar="URL", help="One more webhook or Apprise address. Repeatable.")
    ] = None,
    name: Annotated[str, Option(metavar="TEXT", help='What to call the added one, such as "Night desk".')] = "",
    remove: Annotated[
        int | None, Option(metavar="N", help="Stop sending to this address. One that you --add takes its place.")
    ] = None,
    test: Annotated[bool, Option("--test", help="Also send it now, without changing the schedule.")] = False,
    test_address: Annotated[int | None, Option(metavar="N", help="As --test, but to this address only.")] = None,
) -> None:
    """Send the digest each day as a briefing, by mail or to any alert address. Without options, show the schedule."""
    if name and not add:
        raise OptionError("--name is for an address that you --add. Give that too.")
    if notify and (add or remove is not None):
        raise OptionError("--notify replaces all addresses. Give it without --add and --remove.")
    is_tested = test or test_address is not None
    with open_store(db, create=bool(at or notify or add)) as monitor:
        if at is not None or notify:
            monitor.schedule.set(at=at, notify=notify or None)
        if add:
            monitor.schedule.add_address(add, name=name, replacing=remove)
        elif remove is not None:
            monitor.schedule.remove_address(remove)
        timetable, errors = monitor.schedule.get(), monitor.schedule.test(test_address) if is_tested else []
    wrote_records([timetable])
    if not timetable.recipients:
        say("No briefing is sent. Try: firststory schedule --at 07:00 --add mailto://USER:PASSWORD@HOST")
        return
    say(f"The briefing is sent at {timetable.at}, {timetable.time_zone}, while `serve` or `poll` runs.")
    say(f"The next is due {when(timetable.next)}. To change the zone: firststory configure --time-zone NAME")
    for one in timetable.recipients:
        state = f"Not delivered: {one.error}" if one.error else f"Last sent {when(one.sent)}" if one.sent else "New"
        say(f"({one.id}) {one} · {state}.")
    if errors:
        raise OptionError(f"{'; '.join(errors)}. To correct it: firststory schedule --add URL --remove N")
    if is_tested:
        say(f"{f'Address {test_address}' if test_address else 'Every address'} accepted the briefing.")
