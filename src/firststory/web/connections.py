"""Keeps clients and their streams from using up the open files and threads that the store and pages need."""

import asyncio
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from fastapi.concurrency import run_in_threadpool

from firststory.monitor import Monitor

MOST_CONNECTIONS = 2000
RETRY_SECONDS = 3
_BUSY = b'{"detail":"The server has too many connections. Try again in a moment."}'
_REFUSAL = (
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: %d\r\nconnection: close\r\n"
    b"content-type: application/json\r\ncontent-length: %d\r\n\r\n%b" % (RETRY_SECONDS, len(_BUSY), _BUSY)
)


def most_connections() -> int:
    """Half of the files that the process may open."""
    if sys.platform == "win32":
        return MOST_CONNECTIONS
    import resource

    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MOST_CONNECTIONS if files == resource.RLIM_INFINITY else min(files // 2, MOST_CONNECTIONS)


class Listener(socket.socket):
    """Turns clients away while it is full. uvicorn's own limit comes too late: it accepts every client first."""

    def __init__(self, listening: socket.socket) -> None:
        super().__init__(fileno=listening.detach())
        self._most, self._clients = most_connections(), list[socket.socket]()

    def is_full(self) -> bool:
        if len(self._clients) >= self._most:
            self._clients = [client for client in self._clients if client.fileno() >= 0]
        return len(self._clients) >= self._most

    def accept(self) -> tuple[socket.socket, Any]:
        client, address = super().accept()
        if self.is_full():
            with client, suppress(OSError):
                client.setblocking(False)
                client.send(_REFUSAL)
                client.recv(1 << 16)  # closing with an unread request would reset the connection, and lose the answer
            raise ConnectionAbortedError
        self._clients.append(client)
        return client, address


T = TypeVar("T")


class Position(NamedTuple):
    story: int
    alert: int


class Streams:
    def __init__(self) -> None:
        self.slots = asyncio.Semaphore(most_connections() // 2)
        """A stream holds its connection open, so streams may take only half of the connections."""
        self._lock, self._end, self._asked = asyncio.Lock(), Position(0, 0), float("-inf")

    async def read(self, reader: Callable[[], T]) -> T:
        """One stream at a time: each thread opens the store anew, and pages need threads too."""
        async with self._lock:
            return await run_in_threadpool(reader)

    async def end(self, monitor: Monitor, since: float) -> Position:
        """The store's last story and alert, as they were at some time after `since`, by the monotonic clock."""
        if self._asked <= since:
            async with self._lock:
                if self._asked <= since:
                    asked = time.monotonic()
                    self._end, self._asked = await run_in_threadpool(_end_of, monitor), asked
        return self._end


def _end_of(monitor: Monitor) -> Position:
    return Position(monitor.cursor(), max((latest.id for latest in monitor.alerts(limit=1)), default=0))
