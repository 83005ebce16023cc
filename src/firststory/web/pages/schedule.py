"""The page that sets the daily briefing and the time zone."""

from fastapi import APIRouter, Request, Response

from firststory.core.errors import OptionError
from firststory.monitor.configuration import zone_names
from firststory.web.jinja import done, render
from firststory.web.pages.watch_settings import Field
from firststory.web.site import Store

router = APIRouter()


@router.get("/schedule")
def schedule_page(request: Request, monitor: Store) -> Response:
    return render(request, "schedule.html", timetable=monitor.schedule.get(), zones=zone_names())


@router.post("/schedule")
def change_schedule(request: Request, monitor: Store, at: Field = "", notify: Field = "") -> Response:
    """Addresses are never shown whole, so an empty field keeps them."""
    monitor.schedule.set(at=at or None, notify=notify.strip() or None)
    return done(request, "/schedule", "Saved.")


@router.post("/schedule/stop")
def stop_sending(request: Request, monitor: Store) -> Response:
    monitor.schedule.set(notify=())
    return done(request, "/schedule", "No briefing is sent.")


@router.post("/schedule/test")
def send_now(request: Request, monitor: Store) -> Response:
    if errors := monitor.schedule.test():
        raise OptionError(f"the briefing did not arrive: {'; '.join(errors)}")
    return done(request, "/schedule", "The briefing was sent, and each address accepted it.")


@router.post("/time-zone")
def change_time_zone(request: Request, monitor: Store, time_zone: Field = "") -> Response:
    monitor.set_time_zone(time_zone)
    return done(request, "/schedule", f"Times are now in {monitor.time_zone}.")
