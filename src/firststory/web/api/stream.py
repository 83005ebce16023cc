"""Server-sent events. They come from polling the store, so they include what another process adds."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request
from fastapi.responses import StreamingResponse

from firststory.monitor import Monitor
from firststory.monitor.reader import MOST_A_PAGE
from firststory.web.connections import RETRY_SECONDS
from firststory.web.site import Cursor, site_of

TICK, HEARTBEAT = 0.4, 15.0
_BATCH = 200

router = APIRouter(tags=["Live"])


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


async def _hold_a_slot(request: Request) -> AsyncIterator[None]:
    slots = site_of(request).streams.slots
    if slots.locked():
        headers = {"Retry-After": str(RETRY_SECONDS), "Connection": "close"}
        raise HTTPException(503, "the server has too many open streams. Close one, or try again later.", headers)
    async with slots:
        yield


@router.get("/stream", response_class=EventStream, dependencies=[Depends(_hold_a_slot)])
async def stream(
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
        story, alert = await site.streams.end(site.monitor, time.monotonic())
        story = story if after is None else after
    subscriber = _Subscriber(site.monitor, story, alert, first_only)
    return EventStream(_follow(request, subscriber), headers={"X-Accel-Buffering": "no"})


class _Subscriber:
    def __init__(self, monitor: Monitor, story: int, alert: int, first_only: bool) -> None:
        self._monitor, self.story, self.alert, self._first_only = monitor, story, alert, first_only

    def advance(self) -> bytes:
        messages = []
        for story in self._monitor.arrivals(self.story, _BATCH):
            self.story = story.number
            if not self._first_only or (story.new and not story.backfill):
                messages.append(self._message("story", story))
        for alert in reversed(self._monitor.alerts(after=self.alert, limit=MOST_A_PAGE)):
            self.alert = alert.id
            messages.append(self._message("alert", alert))
        return b"".join(messages)

    def mark(self) -> bytes:
        return f"id: {self.story}-{self.alert}\n".encode()

    def _message(self, kind: str, record: Any) -> bytes:
        return b"%bevent: %b\ndata: %b\n\n" % (self.mark(), kind.encode(), msgspec.json.encode(record))


async def _follow(request: Request, subscriber: _Subscriber) -> AsyncIterator[bytes]:
    site, silence, read_up_to = site_of(request), HEARTBEAT, None
    while not site.stop.is_set():
        before, end = subscriber.story, await site.streams.end(site.monitor, time.monotonic() - TICK / 4)
        messages = b"" if end == read_up_to else await site.streams.read(subscriber.advance)
        if not site.admits(request):  # it has logged out
            return
        if messages or silence >= HEARTBEAT:
            yield messages or subscriber.mark() + b"\n"  # which keeps a proxy from hanging up
            silence = 0.0
        if subscriber.story - before < _BATCH:
            read_up_to = end
            await asyncio.sleep(TICK)
            silence += TICK
