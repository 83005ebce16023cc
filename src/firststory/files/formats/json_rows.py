"""Rows from JSON, in the shapes that programs and APIs give it."""

from itertools import chain
from typing import Any

from firststory.core.errors import InputError
from firststory.files.cells import quoted
from firststory.files.columns import ENVELOPES, TEXT_FIELDS, Mapped, fields_of, match, simplified
from firststory.files.formats.feeds import is_json_feed, json_feed_rows
from firststory.files.formats.json_values import LineValues, Values
from firststory.files.inference import LATER_TIMES
from firststory.files.layouts import Row
from firststory.files.rows import Rows
from firststory.files.services import flattened, nested_columns

WRAPPERS = (
    *("articles", "stories", "items", "results", "records", "rows", "data", "posts", "entries", "docs", "documents"),
    *("news", "hits", "response", "value", "children"),
)


def json_rows(document: Values | LineValues, name: str, mapped: Mapped, *, skim: bool = False) -> Rows:
    """If the first value wraps the stories, as the answer of an API does, then so may the others."""
    values, by_line = iter(document), isinstance(document, LineValues)
    first = next(values, None)
    if first is None:
        return
    failure = first[1] if isinstance(first[1], dict) and first[1].get("status") == "error" else {}
    if failure and not fields_of(failure.keys() - {"message"}, mapped) & TEXT_FIELDS:
        raise InputError(f"{name} is an API's error, and holds no stories: {quoted(failure.get('message', failure))}.")
    listed = isinstance(document, LineValues) or document.in_list
    wrapped = _unwrapped(first[1], mapped, listed) is not None
    if isinstance(document, LineValues):
        document.skimming = skim and not wrapped
    count = 0
    for line, value in chain([first], values):
        if type(value) is dict and not wrapped:
            count += 1
            yield (line if by_line else f"line {line} (item {count})"), value
            continue
        items = _unwrapped(value, mapped, listed)
        for item in [value] if items is None else items:
            count += 1
            yield f"item {count}", _as_row(item, f"{name}, line {line}")


def _as_row(item: Any, where: str) -> Row:
    if isinstance(item, str):
        return {"text": item}
    if not isinstance(item, dict):
        raise InputError(f'{where}: {quoted(item)} is not a story. Write each like {{"title": "...", "text": "..."}}')
    hit = item.get("_source")  # Elasticsearch
    return {"_id": item.get("_id"), **hit} if isinstance(hit, dict) else item


def _unwrapped(value: Any, mapped: Mapped, listed: bool, depth: int = 0) -> list[Any] | None:
    """The stories inside a value, or None if it is one itself. A `listed` value is one of several."""
    if not isinstance(value, dict) or depth > 3:
        return value if isinstance(value, list) and all(isinstance(item, dict) for item in value) else None
    if is_json_feed(value):
        return list(json_feed_rows(value))
    best = {field: keys[0][0] for field, keys in match(tuple(value), mapped).items()} if len(value) < 500 else {}
    if (table := _from_frame(value, set(best), mapped)) is not None:
        return table
    text = value.get(best.get("text"))
    if text and isinstance(text, str) and simplified(best["text"]) not in ("description", "summary", "message"):
        return None  # a story, and those in it are related ones
    has_words = not TEXT_FIELDS.isdisjoint(best)
    is_published = has_words and "time" in best and simplified(best["time"]) not in LATER_TIMES
    if listed and (is_published or (has_words and "url" in best)):
        return None
    # An export or a feed has a title and an id of its own, so only what it holds tells it from a story.
    is_story_like = has_words or "id" in best
    may_wrap = not (is_story_like if listed else is_published and "id" in best)
    lists = {key: inner for key, inner in value.items() if isinstance(inner, list) and inner and type(inner[0]) is dict}
    stories = _single_stories(value, set(best.values()), mapped, depth) + [
        item
        for key, inner in lists.items()
        if (may_wrap or key in WRAPPERS) and _are_stories(inner, mapped, key in WRAPPERS)
        for item in inner
    ]
    if stories or is_story_like:
        return stories or ([] if may_wrap and any(value.get(key) == [] for key in WRAPPERS) else None)
    if key := next((key for key in WRAPPERS if key in lists or value.get(key) == []), None):
        return list(value[key])
    for key in sorted(value, key=lambda key: key not in WRAPPERS):
        found = _unwrapped(value[key], mapped, listed, depth + 1) if isinstance(value[key], dict) else None
        if found is not None and key in WRAPPERS:
            return found
        stories += found if found and _are_stories(found, mapped, expected=not listed) else []
    return stories or (next(iter(lists.values())) if len(lists) == 1 else None)


def _single_stories(value: dict[str, Any], named: set[str], mapped: Mapped, depth: int) -> list[Any]:
    """An answer about one article has it under a key of its own, and beside it only codes and counts."""
    inner = {key: one for key, one in value.items() if isinstance(one, dict)}
    if not inner or named - inner.keys() or any(key in WRAPPERS for key in value if isinstance(value[key], list)):
        return []
    is_row = not depth and len(value) > 1 and not ENVELOPES.isdisjoint(inner)  # its other keys may be columns
    if is_row or any(str(column).partition(".")[0] in inner for _, column in mapped):
        return []
    return [
        one
        for one in inner.values()
        if _are_stories([flattened(one, nested_columns(tuple(one), mapped))], mapped, expected=False)
        and _unwrapped(one, mapped, False, depth + 1) is None
    ]


def _are_stories(items: list[Any], mapped: Mapped, expected: bool) -> bool:
    """Where they are not `expected`, a title alone is too little: tags, pictures and menus have one too."""
    fields = {field for item in items[:5] if isinstance(item, dict) for field in fields_of(item, mapped)}
    return bool(fields & TEXT_FIELDS) if expected else "title" in fields and not fields.isdisjoint(("text", "time"))


def _from_frame(value: dict[str, Any], fields: set[str], mapped: Mapped) -> list[Any] | None:
    """The layouts of pandas' `to_json` and `to_dict`: split, by column and by index."""
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(str, value["columns"]))
        return [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in value["data"]]
    inner = list(value.values())
    if inner and all(isinstance(column, dict) for column in inner):
        numbered = all(map(str.isdigit, inner[0]))
        if fields & TEXT_FIELDS and numbered and all(column.keys() == inner[0].keys() for column in inner):
            return [{key: column[index] for key, column in value.items()} for index in inner[0]]
        is_index = len(value) > 1 or not str(*value).isalpha()  # a lone word wraps an API's answer
        if is_index and not fields & TEXT_FIELDS and all(fields_of(row, mapped) & TEXT_FIELDS for row in inner):
            return [row if "id" in fields_of(row, mapped) else {"id": key, **row} for key, row in value.items()]
    if len(inner) > 1 and all(isinstance(column, list) and len(column) == len(inner[0]) for column in inner) and fields:
        return [dict(zip(value, row, strict=True)) for row in zip(*inner, strict=True)]
    return None
