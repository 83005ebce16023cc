"""The fields of a posted story, and the check that it has no others."""

from difflib import get_close_matches
from typing import Any

from firststory.core.errors import InputError
from firststory.files.cells import quoted
from firststory.files.columns import fields_of

_DESCRIPTIONS = {
    "id": "Your own name for it. With the source, it tells a retry or a revision from another story.",
    "title": "The headline. A story needs a title or a text.",
    "text": "The article or its summary, as plain text.",
    "time": "When it was published, such as `2026-03-09T06:00+01:00`. Without a zone it is UTC. By default, now.",
    "source": "The publisher. By default, the host of its link.",
    "url": "Its link.",
    "lang": "Its language, such as `en`. Detected if it is left out.",
    "tags": "Words to filter by.",
}
_TYPES: dict[str, dict[str, Any]] = {
    "id": {"anyOf": [{"type": "string"}, {"type": "integer"}]},
    "tags": {"type": "array", "items": {"type": "string"}},
}
STORY = {
    "type": "object",
    "description": "The usual names of these columns, such as `headline` and `body`, work too. Others are refused.",
    "properties": {
        name: _TYPES.get(name, {"type": "string"}) | {"description": description}
        for name, description in _DESCRIPTIONS.items()
    },
}


def check_fields(stories: list[dict[str, Any]]) -> None:
    """A misspelt field would be dropped without a word, since a receipt has no place to say so."""
    known = {"gold"}  # a label, like "event" and "path"
    for number, story in enumerate(stories, 1):
        for name in (name for name in story if name not in known):
            if not fields_of([name]):
                meant = get_close_matches(name[:40].lower(), [*_DESCRIPTIONS, "body", "date"], 1)
                advice = f'Did you mean "{meant[0]}"?' if meant else f"Its fields are {', '.join(_DESCRIPTIONS)}."
                where = f"story {number}: " if len(stories) > 1 else ""
                raise InputError(f"{where}a story has no field {quoted(name)}. {advice}")
            known.add(name)
