"""The page that sets the daily briefing and the time zone."""

from fastapi import APIRouter, Request, Response

from firststory.core.errors import OptionError
from firststory.monitor.configuration import zone_names
from firststory.web.jinja import done, render
from firststory.web.pages.watch_settings import Field, LongField, Number
from firststory.web.site import Id, Store

router = APIRouter()


@router.get("/schedule")
def schedule_page(request: Request, monitor: Store) -> Response:
    return render(request, "schedule.html", timetable=monitor.schedule.get(), zones=zone_names())


@router.post("/schedule")
def change_schedule(request: Request, monitor: Store, at: Field = "") -> Response:
    monitor.schedule.set(at=at)
    return done(request, "/schedule", "Saved.")


@router.post("/schedule/addresses")
def add_address(
    request: Request, monitor: Store, notify: LongField = "", name: Field = "", replacing: Number = None
) -> Response:
    recipients = monitor.schedule.add_address(notify, name=name, replacing=replacing).recipients
    return done(request, "/schedule", f"The briefing goes to {'; '.join(map(str, recipients))}")


@router.post("/schedule/addresses/{address}/test")
def send_now(request: Request, monitor: Store, address: Id) -> Response:
    if errors := monitor.schedule.test(address):
        raise OptionError(f"the briefing did not arrive at {errors[0]}")
    return done(request, "/schedule", f"The briefing was sent, and address {address} accepted it.")


@router.post("/schedule/addresses/{address}/remove")
def remove_address(request: Request, monitor: Store, address: Id) -> Response:
    monitor.schedule.remove_address(address)
    return done(request, "/schedule", f"Address {address} is removed.")


@router.post("/time-zone")
def change_time_zone(request: Request, monitor: Store, time_zone: Field = "") -> Response:
    monitor.set_time_zone(time_zone)
    return done(request, "/schedule", f"Times are now in {monitor.time_zone}.")
