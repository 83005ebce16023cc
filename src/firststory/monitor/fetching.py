"""Polite and bounded HTTP: so many requests at a time, a deadline for each in all, and a cap on its size."""

import asyncio
import re
import socket
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import aclosing, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import NamedTuple, Self
from urllib.request import getproxies

import httpx

from firststory.monitor import addresses
from firststory.store.records import seconds_of

AT_ONCE, AT_ONCE_A_HOST = 24, 4
MOST_BYTES = 16 << 20
MOST_REDIRECTS = 10
LONGEST_RETRY_AFTER = 86400.0
HEADERS = {
    "User-Agent": "firststory/0.1 (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
_PERMANENT = (httpx.codes.MOVED_PERMANENTLY, httpx.codes.PERMANENT_REDIRECT)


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
    gone: bool = False
    """The server says that it will not be back."""


_trust = cache(httpx.create_ssl_context)


class _RefusedError(Exception):
    pass


class Fetcher:
    """Fetches on a thread of its own. Only asyncio can stop a request that drips, whatever stage it is in."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="firststory-fetcher", daemon=True)
        # No connection is kept, because one that was opened to an IP address would serve any name that has it.
        self._client = httpx.AsyncClient(
            verify=_trust(), timeout=None, limits=httpx.Limits(max_keepalive_connections=0)
        )
        self._everyone = asyncio.Semaphore(AT_ONCE)
        self._hosts: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(AT_ONCE_A_HOST))

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._shut(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def fetch(self, url: str, *, typed: str, headers: Mapping[str, str] | None = None) -> Future[Fetched | Failed]:
        """`typed` is the address that the user gave. Its server alone may be private, and gets the password."""
        return asyncio.run_coroutine_threadsafe(self._fetch(url, typed, headers or {}), self._loop)

    async def _shut(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._client.aclose()

    async def _fetch(self, url: str, typed: str, headers: Mapping[str, str]) -> Fetched | Failed:
        try:
            async with self._hosts[httpx.URL(url).netloc.decode()], self._everyone, asyncio.timeout(self._deadline):
                url = moved = addresses.without_login(url)
                for _ in range(MOST_REDIRECTS + 1):
                    request, auth = await self._request(url, typed, headers)
                    async with aclosing(await self._client.send(request, auth=auth, stream=True)) as response:
                        if not response.has_redirect_location:
                            return await _answer(response, url, moved)
                        is_permanent = url == moved and response.status_code in _PERMANENT
                        url = addresses.without_login(str(httpx.URL(url).join(response.headers["location"])))
                        moved = url if is_permanent else moved
                return Failed(f"more than {MOST_REDIRECTS} redirects")
        except TimeoutError:
            return Failed(f"no complete answer within {self._deadline:g} s")
        except _RefusedError as error:
            return Failed(str(error))
        except (httpx.InvalidURL, ValueError):
            return Failed("its address, or one that it redirects to, is malformed")
        except (httpx.ConnectError, socket.gaierror) as error:
            return Failed(f"its server cannot be reached ({str(error)[:200] or 'no answer'})")
        except (httpx.HTTPError, OSError, zlib.error) as error:
            return Failed(f"the request failed: {str(error)[:200] or type(error).__name__}")

    async def _request(
        self, url: str, typed: str, headers: Mapping[str, str]
    ) -> tuple[httpx.Request, httpx.BasicAuth | None]:
        if not addresses.is_web(url):
            raise _RefusedError("it leads to an address that is not http or https, which was not followed")
        target, login = httpx.URL(url), httpx.URL(typed)
        headers = {**HEADERS, **headers, "Host": target.netloc.decode()}
        if addresses.same_server(typed, url):
            auth = httpx.BasicAuth(login.username, login.password) if login.userinfo else None
            return httpx.Request("GET", target, headers=headers), auth
        host = target.raw_host.decode()
        found = await self._loop.getaddrinfo(host, None, type=socket.SOCK_STREAM, flags=socket.AI_ADDRCONFIG)
        if not all(addresses.is_public(str(address[4][0])) for address in found):
            raise _RefusedError(f"it leads to the private address {host}, which was not followed")
        if not getproxies().keys() & {target.scheme, "all"}:
            target = target.copy_with(host=found[0][4][0])  # so that a second look-up cannot give another answer
        return httpx.Request("GET", target, headers=headers, extensions={"sni_hostname": host}), None


async def _answer(response: httpx.Response, url: str, moved: str) -> Fetched | Failed:
    code, headers = response.status_code, response.headers
    if code == httpx.codes.NOT_MODIFIED:
        return Fetched(None, url, moved, headers)
    if not response.is_success:
        status = f"HTTP {code} {httpx.codes.get_reason_phrase(code)}".strip()
        return Failed(status, retry_after(headers, time.time()), gone=code == httpx.codes.GONE)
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
