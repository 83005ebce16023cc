"""The forms on a watch's page that edit it, pause it and say where its alerts go."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response

from firststory.core.errors import OptionError
from firststory.core.wording import counted, shortened
from firststory.monitor import Monitor
from firststory.web.jinja import done
from firststory.web.site import Id, Store

Field = Annotated[str, Form(max_length=1000)]
Number = Annotated[int | None, Form()]
Ticked = Annotated[bool, Form()]
LongField = Annotated[str, Form(max_length=10_000)]

router = APIRouter(prefix="/watches/{watch}")


async def _filter_fields(
    place: LongField = "",
    name: LongField = "",
    subject: LongField = "",
    kind: LongField = "",
    text: LongField = "",
    source: LongField = "",
    tag: LongField = "",
) -> dict[str, str]:
    return {"place": place, "name": name, "subject": subject, "kind": kind, "text": text, "source": source, "tag": tag}


FilterFields = Annotated[dict[str, Any], Depends(_filter_fields)]


def notes_on(monitor: Monitor, filters: dict[str, Any]) -> list[str]:
    """What an ambiguous place was taken for, and what matches nothing."""
    return [f"{one} {one.offer}" for one in monitor.place_choices(filters["place"])] + monitor.hints(**filters)


@router.post("/change")
def change_watch(
    request: Request,
    monitor: Store,
    watch: Id,
    filters: FilterFields,
    label: Field = "",
    sources: Number = None,
    breaking: Ticked = False,
) -> Response:
    latest = max((alert.id for alert in monitor.alerts(watch=watch, limit=1)), default=0)
    if label == shortened(monitor.watches.get(watch).label):
        label = ""  # the form shows only the start of a long one
    monitor.watches.change(watch, label=label, sources=sources, breaking=breaking, **filters)
    raised = len(monitor.alerts(watch=watch, after=latest, limit=10_000))
    saved = f"Saved. That raised {counted(raised, 'alert')} that had waited for more sources." if raised else "Saved."
    return done(request, f"/watches/{watch}", " ".join([saved, *notes_on(monitor, filters)]))


@router.post("/timing")
def change_timing(
    request: Request, monitor: Store, watch: Id, bundle: Field = "", at: Field = "", start: Field = "", end: Field = ""
) -> Response:
    if bool(start) != bool(end):
        raise OptionError("quiet hours need a start and an end. Fill in both, or neither.")
    daily_at = at if at and bundle == "daily" else None
    changed = monitor.watches.change(watch, bundle=bundle, at=daily_at, quiet=start and f"{start}-{end}")
    return done(request, f"/watches/{watch}", f"Alerts are sent {changed.timing}.")


@router.post("/pause")
def pause(request: Request, monitor: Store, watch: Id) -> Response:
    monitor.watches.pause(watch)
    return done(request, f"/watches/{watch}", "Paused. It goes on listing stories, but raises and sends no alerts.")


@router.post("/resume")
def resume(request: Request, monitor: Store, watch: Id) -> Response:
    monitor.watches.resume(watch)
    return done(request, f"/watches/{watch}", "Resumed. New events raise alerts again.")


@router.post("/addresses")
def add_address(
    request: Request, monitor: Store, watch: Id, notify: LongField = "", name: Field = "", replacing: Number = None
) -> Response:
    addresses = monitor.watches.add_address(watch, notify, name=name, replacing=replacing).addresses
    return done(request, f"/watches/{watch}", f"Alerts go to {'; '.join(map(str, addresses))}")


@router.post("/addresses/{address}/test")
def send_a_test(request: Request, monitor: Store, watch: Id, address: Id) -> Response:
    if errors := monitor.watches.test(watch, address):
        raise OptionError(f"the test did not arrive: {errors[0]}")
    return done(request, f"/watches/{watch}", f"The test was sent, and address {address} accepted it.")


@router.post("/addresses/{address}/remove")
def remove_address(request: Request, monitor: Store, watch: Id, address: Id) -> Response:
    waiting = sum(one.waiting for one in monitor.watches.get(watch).addresses if one.id == address)
    monitor.watches.remove_address(watch, address)
    lost = f" It never got {counted(waiting, 'alert')}, as the log shows." if waiting else ""
    return done(request, f"/watches/{watch}", f"Address {address} is removed.{lost}")
