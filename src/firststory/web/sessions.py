"""The browsers that are logged in."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from starlette.requests import Request

from firststory.core.errors import StoreError
from firststory.web.access import Access

SESSION_SECONDS = 90 * 86400


class Sessions:
    """Each is an empty file beside the store, named by a hash of its cookie and the token.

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
