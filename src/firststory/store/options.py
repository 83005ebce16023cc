"""The options of the store's detector. For a model or a list of places, the store keeps a copy of the file."""

from hashlib import sha256
from typing import Any, NamedTuple

from msgspec.json import decode

from firststory.store.database import Database


class Options(NamedTuple):
    values: dict[str, Any]
    """For an option with a file, this is only the name to show."""
    digests: dict[str, str]
    """The hash of each option's file."""
    rebuilds: int = 0
    """How often `require_rebuild` was called. A detector from before the last call is out of date."""


def get(db: Database) -> Options:
    """In one query, since every write asks."""
    sql = """SELECT json_array(
        json(coalesce((SELECT value FROM settings WHERE name = 'detector'), '{}')),
        json((SELECT json_group_object(option, digest) FROM (SELECT option, digest FROM option_files ORDER BY 1))),
        json(coalesce((SELECT value FROM settings WHERE name = 'rebuilds'), 0)))"""
    return Options(*decode(db.value(sql)))


def require_rebuild(db: Database) -> None:
    """Make every program rebuild its detectors from the stories, as a change of options does."""
    db.set("rebuilds", db.setting("rebuilds", 0) + 1)


def set_values(db: Database, values: dict[str, Any]) -> None:
    db.set("detector", values)


def file(db: Database, option: str) -> bytes | None:
    content: bytes | None = db.value("SELECT content FROM option_files WHERE option = ?", option)
    return content


def set_file(db: Database, option: str, content: bytes | None) -> None:
    db.run("DELETE FROM option_files WHERE option = ?", option)
    if content is not None:
        db.run("INSERT INTO option_files VALUES (?, ?, ?)", option, sha256(content).hexdigest(), content)
