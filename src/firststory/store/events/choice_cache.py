"""Choices that were made before, by a hash of all that each is made from. So no edit can leave one stale."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from itertools import islice
from pathlib import Path

from msgspec import DecodeError, msgpack

from firststory.core.errors import FirstStoryError
from firststory.core.fingerprint import analysis_fingerprint
from firststory.files.output import partial_file
from firststory.store.stories import Leads

Choices = dict[bytes, tuple[int, int]]
"""The numbers of a title's story and of a first report."""
MOST_KEPT = 250_000
MANY = 300
"""Fewer choices are made about as quickly as a full file is read."""
_in_memory: Choices = {}


def chosen(groups: Sequence[Leads], file: Path) -> list[tuple[int, int]]:
    """Many at once, as coverage needs, are also kept in `file` for the next program."""
    keys = [blake2b(msgpack.encode((one.rows, one.size)), digest_size=12).digest() for one in groups]
    found = {key: choice for key in keys if (choice := _in_memory.get(key))}
    saved = _read(file) if len(keys) - len(found) >= MANY else {}
    found |= {key: saved[key] for key in keys if key in saved}
    made = {key: _choose(leads) for key, leads in zip(keys, groups, strict=True) if key not in found}
    found |= made
    if len(made) >= MANY:
        _write(file, saved | found)
    if len(_in_memory) >= MOST_KEPT:
        _in_memory.clear()
    _in_memory.update(found)
    return [found[key] for key in keys]


def _choose(leads: Leads) -> tuple[int, int]:
    from firststory.summaries.choice import choose  # it loads NumPy, which most commands can do without

    choice = choose(leads.sample())
    return leads.rows[choice.title].number, leads.rows[choice.first].number


def _read(file: Path) -> Choices:
    """Nothing if it is missing or damaged, or if another version of the program made it."""
    with suppress(OSError, DecodeError):
        return msgpack.decode(file.read_bytes(), type=dict[str, Choices]).get(analysis_fingerprint(), {})
    return {}


def _write(file: Path, choices: Choices) -> None:
    latest = dict(islice(choices.items(), max(len(choices) - MOST_KEPT, 0), None))
    with suppress(OSError, FirstStoryError), partial_file(file, 0o600) as opened:  # reading needs no room to write
        opened.write(msgpack.encode({analysis_fingerprint(): latest}))
