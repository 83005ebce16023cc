"""The token that a server makes for itself, in a file beside the store."""

import os
import secrets
import sys
from pathlib import Path

from firststory.errors import OptionError


def token_file(store: Path) -> Path:
    return store.with_name(f"{store.name}-token")


def stored_token(store: Path) -> str:
    """Made at the first start and then kept, so that scripts and feed readers outlast a restart."""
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
