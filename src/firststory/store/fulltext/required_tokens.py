"""What stories must have for a query to match one of them. It tells which of many queries are worth running."""

import re
from collections.abc import Iterable
from functools import lru_cache

from firststory.store.fulltext.index_text import pieces_of

PREFIX_LETTERS = 3
"""A prefix is known by this many of its letters."""
_PART = re.compile(r'(?:\{[^}]*\}|\w+) :|("[^"]*"\*?|[()]|\w+)')
Required = list[frozenset[str]]
"""One token of each set. The first set is likely the rarest."""


def tokens_of(indexed: Iterable[str]) -> set[str]:
    """Of texts as the index holds them."""
    words = set(pieces_of(" ".join(indexed)))
    return words.union([f"{word[:PREFIX_LETTERS]}*" for word in words])


@lru_cache(1 << 12)
def required(query: str) -> Required:
    """For a query made by `queries`. Its columns, its order of words and what it leaves out are ignored."""
    return _any_of([part for part in reversed(_PART.findall(query)) if part])


def _any_of(parts: list[str]) -> Required:
    """Up to the closing bracket. `parts` is in reverse, and loses what is read."""
    alternatives = [_operand(parts)]
    while parts and (operator := parts.pop()) != ")":
        operand = _operand(parts)
        if operator == "OR":
            alternatives.append(operand)
        elif operator == "AND":
            alternatives[-1] = alternatives[-1] + operand
    if len(alternatives) == 1:
        return alternatives[0]
    # Any one set of each alternative will do. Taking both ends passes fewer stories than taking one.
    return [frozenset().union(*(one[end] for one in alternatives)) for end in (0, -1)] if all(alternatives) else []


def _operand(parts: list[str]) -> Required:
    if (part := parts.pop()) == "(":
        return _any_of(parts)
    words = pieces_of(part)
    if part.endswith("*") and words and len(last := words.pop()) >= PREFIX_LETTERS:
        words.append(f"{last[:PREFIX_LETTERS]}*")
    return [frozenset([word]) for word in sorted(words, key=len, reverse=True)]
