"""The daily briefing's schedule, and the time zone."""

from fastapi import APIRouter, Response

from firststory.monitor.alerts.schedule import Timetable
from firststory.web.api.schemas import Body, Listing, SomeWords, Words, answer, listing
from firststory.web.api.watches import NewAddress
from firststory.web.site import Id, Store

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


@router.post("/schedule/addresses", response_model=Timetable, status_code=201)
def add_recipient(monitor: Store, given: NewAddress) -> Response:
    """Send the briefing to one more address."""
    return answer(monitor.schedule.add_address(**given.model_dump()), 201)


@router.post("/schedule/addresses/{address}/test", response_model=Listing[str])
def test_recipient(monitor: Store, address: Id) -> Response:
    """Send the briefing to one address now, and list what went wrong."""
    return listing(monitor.schedule.test(address))


@router.delete("/schedule/addresses/{address}", response_model=Timetable)
def remove_recipient(monitor: Store, address: Id) -> Response:
    """Stop sending the briefing to one address."""
    return answer(monitor.schedule.remove_address(address))


@router.put("/time-zone")
def set_time_zone(monitor: Store, zone: TimeZone) -> TimeZone:
    """All times are given in this zone, and days in filters are read in it."""
    monitor.set_time_zone(zone.time_zone)
    return TimeZone(time_zone=monitor.time_zone)
