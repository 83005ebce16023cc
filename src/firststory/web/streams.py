"""What the open streams share, so that many of them cost little more than one."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from fastapi.concurrency import run_in_threadpool

from firststory.monitor import Monitor
from firststory.web.connections import most_connections

T = TypeVar("T")


class Position(NamedTuple):
    story: int
    alert: int


class Streams:
    def __init__(self) -> None:
        self.places = asyncio.Semaphore(most_connections() // 2)
        """A stream keeps its connection, so half of those are left for pages and the API."""
        self._turn, self._end, self._asked = asyncio.Lock(), Position(0, 0), float("-inf")

    async def read(self, reader: Callable[[], T]) -> T:
        """One stream at a time: each thread opens the store anew, and pages need threads too."""
        async with self._turn:
            return await run_in_threadpool(reader)

    async def end(self, monitor: Monitor, since: float) -> Position:
        """The store's last story and alert, as they were at some time after `since`, by the monotonic clock."""
        if self._asked <= since:
            async with self._turn:
                if self._asked <= since:
                    asked = time.monotonic()
                    self._end, self._asked = await run_in_threadpool(_end_of, monitor), asked
        return self._end


def _end_of(monitor: Monitor) -> Position:
    return Position(monitor.cursor(), max((latest.id for latest in monitor.alerts(limit=1)), default=0))
