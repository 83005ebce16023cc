"""Keeps pages quick when many are asked for at once. A lone reader's pages are always drawn afresh."""

import asyncio
import re
import time

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

AT_ONCE = 3
"""More threads would only compete for the GIL, with one another and with the ingest."""
REUSE_SECONDS = 3.0
MOST_KEPT = 200
_PAGES = re.compile(r"/(explore|sources|alerts|feeds|watches|(events|stories|storylines|watches)/\d+)?")


class PageCache:
    """Pages are drawn in turn. A request that would have to queue may get one that was drawn a moment ago.

    Such a page may lack the very latest stories, but never another change that was made through this server.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._slots = app, asyncio.Semaphore(AT_ONCE)
        self._drawn: dict[object, tuple[float, list[Message]]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif scope["method"] == "GET" and _PAGES.fullmatch(scope["path"]):
            for message in await self._page(scope, receive):
                await send(dict(message))
        elif scope["method"] in ("GET", "HEAD") or scope["path"] == "/api/stories":
            await self._app(scope, receive, send)
        else:

            async def send_after_change(message: Message) -> None:
                self._drawn = {}
                await send(message)

            await self._app(scope, receive, send_after_change)

    async def _page(self, scope: Scope, receive: Receive) -> list[Message]:
        headers = Request(scope).headers
        key = scope["path"], scope["query_string"], headers.get("cookie"), headers.get("accept")
        if (is_busy := self._slots.locked()) and (recent := self._recent(key)):
            return recent
        async with self._slots:
            if is_busy and (recent := self._recent(key)):
                return recent
            # A change meanwhile replaces the dict, and so this page is not kept.
            began, messages, drawn = time.monotonic(), [], self._drawn

            async def keep(message: Message) -> None:
                messages.append(message)

            await self._app(scope, receive, keep)
        drawn.pop(key, None)
        drawn[key] = began, messages
        if len(drawn) > MOST_KEPT:
            del drawn[next(iter(drawn))]
        return messages

    def _recent(self, key: object) -> list[Message]:
        began, messages = self._drawn.get(key, (0.0, []))
        return messages if time.monotonic() - began < REUSE_SECONDS else []
