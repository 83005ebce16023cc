"""Server-sent events. The store is asked, so that what another process adds is sent too."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from firststory.monitor import Monitor
from firststory.monitor.reader import MOST_A_PAGE
from firststory.web.site import Cursor, Site, site_of

TICK, HEARTBEAT = 0.4, 15.0
_BATCH = 200

router = APIRouter(tags=["Live"])


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/stream", response_class=EventStream)
def stream(
    request: Request,
    after: Cursor = None,
    first_only: Annotated[bool, Query(description="Leave out stories that are not first, and backfills.")] = False,
    last_event_id: Annotated[str | None, Header(pattern=r"^[0-9]{1,15}-[0-9]{1,15}$")] = None,
) -> EventStream:
    """Server-sent events named `story` and `alert`, each with that record as its data.

    It starts from now, or after a story's number. A client that reconnects with Last-Event-ID misses nothing.
    """
    site = site_of(request)
    if last_event_id:
        story, alert = map(int, last_event_id.split("-"))
    else:
        story = site.monitor.cursor() if after is None else after
        alert = max((latest.id for latest in site.monitor.alerts(limit=1)), default=0)
    return EventStream(_follow(site, _Position(story, alert, first_only)), headers={"X-Accel-Buffering": "no"})


class _Position:
    def __init__(self, story: int, alert: int, first_only: bool) -> None:
        self.story, self.alert, self._first_only = story, alert, first_only

    def advance(self, monitor: Monitor) -> bytes:
        messages = []
        for story in monitor.arrivals(self.story, _BATCH):
            self.story = story.number
            if not self._first_only or (story.new and not story.backfill):
                messages.append(self._message("story", story))
        for alert in reversed(monitor.alerts(after=self.alert, limit=MOST_A_PAGE)):
            self.alert = alert.id
            messages.append(self._message("alert", alert))
        return b"".join(messages)

    def mark(self) -> bytes:
        return f"id: {self.story}-{self.alert}\n".encode()

    def _message(self, kind: str, record: Any) -> bytes:
        return b"%bevent: %b\ndata: %b\n\n" % (self.mark(), kind.encode(), msgspec.json.encode(record))


async def _follow(site: Site, position: _Position) -> AsyncIterator[bytes]:
    silence = HEARTBEAT
    while not site.stop.is_set():
        before = position.story
        messages = await run_in_threadpool(position.advance, site.monitor)
        if messages or silence >= HEARTBEAT:
            yield messages or position.mark() + b"\n"  # which keeps a proxy from hanging up
            silence = 0.0
        if position.story - before < _BATCH:
            await asyncio.sleep(TICK)
            silence += TICK
