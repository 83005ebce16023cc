"""Recognises the items of an RSS or Atom document by their markup, which is far quicker than parsing them."""

import re
from collections.abc import Container
from hashlib import blake2b

_TAG = re.compile(r"<(?:!\[CDATA\[.*?(?:\]\]>|\Z)|!--.*?(?:-->|\Z)|(/?)(?:item|entry)(?:\s[^<>]*+)?>)", re.DOTALL)


def key_of(item: object) -> int:
    return int.from_bytes(blake2b(str(item).encode(errors="replace"), digest_size=8).digest())


def without_known(document: str, known: Container[int]) -> tuple[str, list[int]]:
    """The document less those items, and the keys of all. It has no keys unless items open and close in turn."""
    tags = [tag for tag in _TAG.finditer(document) if tag[1] is not None] if document.startswith("<") else []
    if [tag[1] for tag in tags] != ["", "/"] * (len(tags) // 2):
        return document, []
    keys, parts, done = [], [], 0
    for start, end in zip(tags[::2], tags[1::2], strict=True):
        keys.append(key_of(document[start.start() : end.end()]))
        if keys[-1] in known:
            parts.append(document[done : start.start()])
            done = end.end()
    return "".join([*parts, document[done:]]), keys
