"""The daily briefing's schedule, and the time zone."""

from fastapi import APIRouter, Response

from firststory.monitor.alerts.schedule import Timetable
from firststory.web.api.schemas import Body, Listing, SomeWords, Words, answer, listing
from firststory.web.site import Store

router = APIRouter(tags=["Briefing"])


class ScheduleChange(Body):
    at: Words | None = None
    """The time of day, such as "07:00"."""
    notify: SomeWords | None = None
    """Webhooks or Apprise addresses. An empty list stops the briefing."""


class TimeZone(Body):
    time_zone: Words
    """Such as "Europe/Helsinki", or "UTC"."""


@router.get("/schedule", response_model=Timetable)
def get_schedule(monitor: Store) -> Response:
    """When the briefing is sent, to whom, and in which time zone."""
    return answer(monitor.schedule.get())


@router.patch("/schedule", response_model=Timetable)
def change_schedule(monitor: Store, change: ScheduleChange) -> Response:
    """Replace what is given."""
    return answer(monitor.schedule.set(**change.model_dump()))


@router.post("/schedule/test", response_model=Listing[str])
def send_the_briefing(monitor: Store) -> Response:
    """Send the briefing now, and list what went wrong. The schedule goes on unchanged."""
    return listing(monitor.schedule.test())


@router.put("/time-zone")
def set_time_zone(monitor: Store, zone: TimeZone) -> TimeZone:
    """All times are given in this zone, and days in filters are read in it."""
    monitor.set_time_zone(zone.time_zone)
    return TimeZone(time_zone=monitor.time_zone)
