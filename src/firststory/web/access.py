"""Who may use the server and under which host names: its token, and the browsers that are logged in."""

import hmac
import os
import re
import secrets
import sys
import time
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from starlette.requests import Request

from firststory.core.errors import Option, OptionError, Remedy, StoreError

SESSION_SECONDS = 90 * 86400


def token_file(store: Path) -> Path:
    return store.with_name(f"{store.name}-token")


def stored_token(store: Path) -> str:
    """Made at the first start and then kept, so that scripts and feed readers still work after a restart."""
    path = token_file(store)
    try:
        with open(path, "a+", encoding="ascii", errors="replace", opener=_open_privately) as file:
            if not _is_private(os.fstat(file.fileno())):
                raise OptionError(
                    f"other users can reach {path}. Delete it to get a new token, or set FIRSTSTORY_TOKEN."
                )
            file.seek(0)
            if not (token := file.read().strip()):
                print(token := secrets.token_hex(24), file=file)
    except OSError as error:
        raise OptionError(f"cannot keep a token in {path}: {error.strerror}. Set FIRSTSTORY_TOKEN instead.") from None
    return token


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


def _is_private(file: os.stat_result) -> bool:
    # Windows has no such modes: there a file takes the permissions of its folder.
    return sys.platform == "win32" or (file.st_uid == os.geteuid() and not file.st_mode & 0o077)


SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[([\da-f]*:[\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)
_URL = re.compile(rf"https?://{_HOST.pattern}(/[\w~-][\w.~-]*)*/?", re.ASCII | re.IGNORECASE)
ASK_FOR_A_TOKEN = Remedy("Start it with one", Option("no_token", False))
_TOKEN_ADVICE = "Set FIRSTSTORY_TOKEN to a long secret, such as the output of: openssl rand -hex 16"


@dataclass(frozen=True, slots=True, repr=False)
class Access:
    host: str = "127.0.0.1"
    """The address to listen on."""
    token: str = ""
    """Without one, every user of the machine is let in."""
    url: str = ""
    """The public address, if it differs from `host`, as it does behind a proxy."""

    def __post_init__(self) -> None:
        if self.token and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", self.token):
            raise OptionError(f"a token needs {SHORTEST_TOKEN} or more ASCII characters and no space. {_TOKEN_ADVICE}")
        if self.url and not _URL.fullmatch(self.url):
            raise OptionError(
                "the public address is not a plain one.",
                Remedy("Write it like this", Option("url", "https://example.org/news")),
            )
        exposed = [name for name in self._names if not _is_loopback(name)]
        if exposed and not self.token:
            raise OptionError(
                f"others could reach {exposed[0] or 'every address'}, so it needs a token.", ASK_FOR_A_TOKEN
            )

    @property
    def _names(self) -> list[str]:
        return [self.host.lower(), _name_in(urlsplit(self.url).netloc)] if self.url else [self.host.lower()]

    @property
    def root(self) -> str:
        """What every path begins with, such as /news. It is empty for a server that has its host to itself."""
        return urlsplit(self.url).path.rstrip("/")

    def knows(self, host_header: str) -> bool:
        """Guards against DNS rebinding: another site can point its own name at this machine, but not an IP address."""
        name = _name_in(host_header)
        return _is_loopback(name) or (bool(self.token and name) and (_is_address(name) or name in self._names))

    def is_own(self, origin: str, host_header: str) -> bool:
        """Whether a request with these headers is from one of this server's pages. A proxy may have changed Host."""
        public = urlsplit(self.url.lower())
        default_port = ":443" if public.scheme == "https" else ":80"
        public_origin = f"{public.scheme}://{public.netloc.removesuffix(default_port)}"
        return origin == public_origin or origin.partition("://")[2].lower() == host_header.lower()

    def key(self, purpose: str) -> str:
        """A secret for one use, such as one Atom feed, from which the token cannot be learnt."""
        return hmac.new(self.token.encode(), purpose.encode(errors="replace"), "sha256").hexdigest()[:40]

    def is_token(self, given: str) -> bool:
        return bool(self.token) and _same(given.strip(), self.token)

    def admits(self, request: Request) -> bool:
        """Whether the request has the token or its Atom feed's key. A browser has a session instead."""
        path = request.scope["path"]
        return (
            not self.token
            or self.is_token(_credentials(request.headers.get("authorization", "")))
            or (path.endswith(".atom") and _same(request.query_params.get("key", ""), self.key(path)))
        )


def _credentials(header: str) -> str:
    """A bearer token, or the password of Basic authentication, which feed readers have."""
    scheme, _, value = header.partition(" ")
    try:
        return b64decode(value).decode().partition(":")[2] if scheme.lower() == "basic" else value
    except ValueError:
        return ""


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _name_in(host: str) -> str:
    found = _HOST.fullmatch(host.lower())
    return (found[1] or found[2]) if found else ""


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)


class Sessions:
    """A session is an empty file beside the store, named by a hash of its cookie and the token.

    They are not in the store, so logging out waits for no writer, works on a full disk, and no backup undoes it.
    """

    def __init__(self, store: Path, access: Access) -> None:
        self._folder, self._access = store.with_name(f"{store.name}-sessions"), access
        # Servers on one host share their cookies whatever their ports, so each store has a name of its own.
        self.cookie = f"firststory-{access.key(f'cookie {store}')[:8]}"

    def has(self, request: Request) -> bool:
        return _is_current(self._file(request.cookies.get(self.cookie, "")))

    def begin(self, request: Request) -> str:
        """The cookie's value. A browser keeps the session that it has, so that logging out ends it in every window."""
        secret = request.cookies[self.cookie] if self.has(request) else secrets.token_urlsafe(24)
        with self._explained():
            self._folder.mkdir(0o700, exist_ok=True)
            self._file(secret).touch(0o600)
            for file in self._folder.iterdir():
                if not _is_current(file):
                    file.unlink(missing_ok=True)
        return secret

    def end(self, request: Request) -> None:
        with self._explained():
            self._file(request.cookies.get(self.cookie, "")).unlink(missing_ok=True)

    def _file(self, secret: str) -> Path:
        return self._folder / self._access.key(f"session {secret}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"cannot write in {self._folder}: {error.strerror}. Check it and the free space."
            ) from None


def _is_current(file: Path) -> bool:
    with suppress(OSError):
        return time.time() - file.stat().st_mtime < SESSION_SECONDS
    return False
