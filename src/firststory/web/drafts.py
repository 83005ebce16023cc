"""What one page of a form hands to the next. It stays on the server, since it may be a password or a file."""

import secrets
import threading
import time
from typing import Generic, TypeVar

from firststory.core.errors import NotFoundError

MOST_KEPT, KEPT_SECONDS = 8, 3600.0

T = TypeVar("T")


class Drafts(Generic[T]):
    def __init__(self) -> None:
        self._kept: dict[str, tuple[float, T]] = {}
        self._lock = threading.Lock()

    def add(self, draft: T) -> str:
        """Returns its key. The oldest drafts make room for it."""
        key, now = secrets.token_hex(12), time.monotonic()
        with self._lock:
            recent = [(name, kept) for name, kept in self._kept.items() if kept[0] > now - KEPT_SECONDS]
            self._kept = dict([*recent, (key, (now, draft))][-MOST_KEPT:])
        return key

    def get(self, key: str) -> T:
        if not (kept := self._kept.get(key)):
            raise NotFoundError("this form has been used or has expired. Start again on the Feeds page.")
        return kept[1]

    def remove(self, key: str) -> None:
        with self._lock:
            self._kept.pop(key, None)
