"""Keeps clients from using up the process's open files, which the store and the poller need too."""

import socket
import sys
from contextlib import suppress
from typing import Any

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
