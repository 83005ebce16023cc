"""Polite and bounded HTTP: limits on open requests, on the total time of each, and on its size."""

import asyncio
import re
import socket
import threading
import time
import zlib
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple, Self, TypeVar

import httpx

from firststory.monitor.feeds import addresses
from firststory.monitor.feeds.connections import MOST_OPEN, Slots, proxy_for
from firststory.store.records import seconds_of

AGENT = "firststory"
MOST_BYTES = 16 << 20
MOST_REDIRECTS = 10
LONGEST_RETRY_AFTER = 86400.0
HEADERS = {
    "User-Agent": f"{AGENT}/0.1 (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
_PERMANENT = (httpx.codes.MOVED_PERMANENTLY, httpx.codes.PERMANENT_REDIRECT)

T = TypeVar("T")


class Fetched(NamedTuple):
    body: bytes | None
    """None if it has not changed."""
    url: str
    """Where the redirects ended, without any password."""
    moved: str
    """Where to ask next time: as far as the redirects were permanent."""
    headers: Mapping[str, str]

    @property
    def fresh_for(self) -> float:
        """The seconds for which caches may give this same answer."""
        control, age = self.headers.get("cache-control", "").lower(), self.headers.get("age", "")
        lifetime = re.search(r'(?<![\w-])max-age="?(\d{1,12})', control)
        if not lifetime or "no-cache" in control or "no-store" in control:
            return 0.0
        return max(float(lifetime[1]) - (float(age) if age.isdecimal() else 0.0), 0.0)


class Failed(NamedTuple):
    error: str
    retry_after: float = 0.0
    status: int = 0
    url: str = ""
    """Which address gave that status, after any redirects."""


_ssl_context = cache(httpx.create_ssl_context)


class _RefusedError(Exception):
    pass


class Fetcher:
    """Fetches on a thread of its own. Only asyncio can stop a slow request at any stage."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="firststory-fetcher", daemon=True)
        self._loop.set_default_executor(ThreadPoolExecutor(MOST_OPEN))  # for look-ups of names, which may hang
        self._workers = ThreadPoolExecutor(2, "reader")
        self._clients: dict[str | None, httpx.AsyncClient] = {}
        self._slots = Slots()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._shut(), self._loop).result()
        self._workers.shutdown(cancel_futures=True)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Run a coroutine that calls `fetch` and `compute`."""
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def compute(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call it on another thread, so that requests go on meanwhile."""
        return await self._loop.run_in_executor(self._workers, function, *arguments)

    async def fetch(
        self,
        url: str,
        *,
        typed: str,
        headers: Mapping[str, str] | None = None,
        low_priority: bool = False,
        refusal: Callable[[str], Awaitable[str]] | None = None,
    ) -> Fetched | Failed:
        """`typed` is the address that the user gave. Only its server may be private, and gets the password.

        `refusal` is called for the address and for each redirect. It returns a reason not to fetch it, or nothing.
        """
        try:
            url = moved = addresses.without_login(url)
            left = self.deadline
            for _ in range(MOST_REDIRECTS + 1):
                if not addresses.is_web(url):
                    return Failed("it leads to an address that is not http or https, which was not followed")
                if refusal and (reason := await refusal(url)):
                    return Failed(reason)
                async with self._slots.held(httpx.URL(url).netloc.decode(), low_priority), asyncio.timeout(left):
                    began = time.monotonic()
                    async with aclosing(await self._send(url, typed, headers or {})) as response:
                        if not response.has_redirect_location:
                            return await _answer(response, url, moved)
                    left -= time.monotonic() - began
                is_permanent = url == moved and response.status_code in _PERMANENT
                url = addresses.without_login(str(httpx.URL(url).join(response.headers["location"])))
                moved = url if is_permanent else moved
            return Failed(f"more than {MOST_REDIRECTS} redirects")
        except TimeoutError:
            return Failed(f"no complete answer within {self.deadline:g} s")
        except _RefusedError as error:
            return Failed(str(error))
        except (httpx.InvalidURL, ValueError):
            return Failed("its address, or one that it redirects to, is malformed")
        except (httpx.ConnectError, socket.gaierror) as error:
            party = "the proxy" if proxy_for(url) and isinstance(error, httpx.ConnectError) else "its server"
            return Failed(f"{party} cannot be reached ({str(error)[:200] or 'no answer'})")
        except Exception as error:  # httpx lets other libraries' errors through, such as those of SOCKS
            return Failed(f"the request failed: {str(error)[:200] or type(error).__name__}")

    async def _shut(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for client in self._clients.values():
            await client.aclose()

    async def _send(self, url: str, typed: str, headers: Mapping[str, str]) -> httpx.Response:
        target, login, proxy = httpx.URL(url), httpx.URL(typed), proxy_for(url)
        headers, host, auth = {**HEADERS, **headers, "Host": target.netloc.decode()}, target.raw_host.decode(), None
        if addresses.same_server(typed, url):
            auth = httpx.BasicAuth(login.username, login.password) if login.userinfo else None
        else:
            found = await self._loop.getaddrinfo(host, None, type=socket.SOCK_STREAM, flags=socket.AI_ADDRCONFIG)
            if not all(addresses.is_public(str(address[4][0])) for address in found):
                raise _RefusedError(f"it leads to the private address {host}, which was not followed")
            if not proxy:
                target = target.copy_with(host=found[0][4][0])  # so that a second look-up cannot give another answer
        request = httpx.Request("GET", target, headers=headers, extensions={} if proxy else {"sni_hostname": host})
        return await self._client(proxy).send(request, auth=auth, stream=True)

    def _client(self, proxy: str | None) -> httpx.AsyncClient:
        if proxy not in self._clients:
            # No connection is kept, because one that was opened to an IP address would serve any name that has it.
            limits, tls = httpx.Limits(max_connections=None, max_keepalive_connections=0), _ssl_context()
            try:
                client = httpx.AsyncClient(verify=tls, timeout=None, limits=limits, proxy=proxy, trust_env=False)
            except (ValueError, httpx.InvalidURL):  # whose words may quote the proxy's password
                raise _RefusedError(
                    "the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is no http, https or socks5 address"
                ) from None
            self._clients[proxy] = client
        return self._clients[proxy]


async def _answer(response: httpx.Response, url: str, moved: str) -> Fetched | Failed:
    code, headers = response.status_code, response.headers
    if code == httpx.codes.NOT_MODIFIED:
        return Fetched(None, url, moved, headers)
    if not response.is_success:
        status = f"HTTP {code} {httpx.codes.get_reason_phrase(code)}".strip()
        return Failed(status, retry_after(headers, time.time()), code, url)
    encoding = headers.get("content-encoding", "").strip().lower()
    if encoding in ("br", "zstd", "compress"):
        return Failed(f"it was sent packed as {encoding}, which was not asked for")
    # httpx would unpack a whole chunk at once, however large it grew.
    packed = encoding in ("gzip", "x-gzip", "deflate")
    body, unpacker = bytearray(), zlib.decompressobj(zlib.MAX_WBITS | 32)
    async for chunk in response.aiter_raw():
        body += unpacker.decompress(chunk, MOST_BYTES + 1) if packed else chunk
        if max(len(body), response.num_bytes_downloaded) > MOST_BYTES:
            return Failed(f"it is larger than the limit of {MOST_BYTES >> 20} MB")
    return Fetched(bytes(body), url, moved, headers)


def retry_after(headers: Mapping[str, str], now: float) -> float:
    """In seconds. A date is measured against the server's own clock."""
    asked = headers.get("retry-after", "").strip()
    wait = float(asked) if asked.isdecimal() else (_date(asked) or 0) - (_date(headers.get("date", "")) or now)
    return min(max(wait, 0.0), LONGEST_RETRY_AFTER)


def _date(header: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return seconds_of(parsedate_to_datetime(header))
    return None
