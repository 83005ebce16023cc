"""Which proxy a request goes through, and how many requests may be open at once."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, nullcontext, suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    if not (proxy := proxies.get(parts.scheme) or proxies.get("all")) or proxy_bypass(parts.netloc):
        return None
    for exempt in map(str.strip, proxies.get("no", "").split(",")):
        if exempt in ("*", f"{parts.scheme}://{parts.netloc}"):
            return None
        with suppress(ValueError):
            if ip_address(parts.hostname or "") in ip_network(exempt.strip("[]"), strict=False):
                return None
    return proxy if "://" in proxy else f"http://{proxy}"


AT_ONCE, AT_ONCE_A_HOST = 24, 4
SLOW = 1.0
"""A request that has taken this many seconds goes on, but gives its slot to the next."""
MOST_OPEN = 200
"""Slow requests included. Each takes a file descriptor."""


class _Pool:
    def __init__(self, size: int) -> None:
        self._free, self._low_priority = asyncio.Semaphore(size), asyncio.Lock()

    async def take(self, stack: ExitStack, low_priority: bool) -> None:
        # Only one request of low priority is in the queue at a time, so the others never wait behind many.
        async with self._low_priority if low_priority else nullcontext():
            await self._free.acquire()
        stack.callback(self._free.release)


class Slots:
    def __init__(self) -> None:
        self._all, self._open = _Pool(AT_ONCE), _Pool(MOST_OPEN)
        self._hosts: dict[str, _Pool] = defaultdict(lambda: _Pool(AT_ONCE_A_HOST))

    @asynccontextmanager
    async def held(self, host: str, low_priority: bool) -> AsyncIterator[None]:
        with ExitStack() as until_done, ExitStack() as until_slow:
            await self._hosts[host].take(until_slow, low_priority)
            await self._all.take(until_slow, low_priority)
            await self._open.take(until_done, low_priority)
            until_done.callback(asyncio.get_running_loop().call_later(SLOW, until_slow.close).cancel)
            yield
