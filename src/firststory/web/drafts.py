"""What one page of a form hands to the next. It stays on the server, since it may be a password or a file."""

import secrets
import threading
from typing import Generic, TypeVar

from firststory.core.errors import NotFoundError

MOST_KEPT, KEPT_SECONDS = 8, 3600.0

T = TypeVar("T")


class Drafts(Generic[T]):
    def __init__(self) -> None:
        self._kept: dict[str, tuple[T, threading.Timer]] = {}

    def add(self, draft: T) -> str:
        """Returns its key. The oldest draft makes room for it."""
        expiry = threading.Timer(KEPT_SECONDS, self.remove, [key := secrets.token_hex(12)])
        expiry.daemon = True
        self._kept[key] = draft, expiry
        expiry.start()
        for oldest in list(self._kept)[:-MOST_KEPT]:
            self.remove(oldest)
        return key

    def get(self, key: str) -> T:
        if not (kept := self._kept.get(key)):
            raise NotFoundError("this form has been used or has expired. Start again on the Feeds page.")
        return kept[0]

    def remove(self, key: str) -> None:
        if kept := self._kept.pop(key, None):
            kept[1].cancel()
