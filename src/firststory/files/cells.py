"""One value of a row becomes one field of a story. Each reader returns None for a value that is missing."""

import ast
import json
import math
import re
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from functools import lru_cache
from typing import Any
from uuid import UUID

from firststory.core.errors import InputError, Option, Remedy
from firststory.core.story import StoryId
from firststory.files.formats.html import html_to_text

# How R, pandas, databases and spreadsheets spell an empty cell.
BLANKS = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "null", "NULL", "\\N"})
LONGEST_BLANK = max(map(len, BLANKS))
# Where APIs and database exports put the value inside an object.
_INNER_KEYS = ("$oid", "$date", "$numberLong", "text", "main", "value", "#text", "name", "title", "term", "label")
_LONGEST_LITERAL = 100_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|&#?\w+;")
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 60
_SHORT.maxlevel, _SHORT.maxdict, _SHORT.maxlist = 2, 2, 3


class CellError(InputError):
    """A value that cannot be read. Whoever catches it knows the file, the row and the column."""


def quoted(value: object) -> str:
    """A value for a message: short, and without control characters."""
    if isinstance(value, str) and len(value) <= 60 and value.isprintable():
        return f'"{value}"'
    if isinstance(value, date | time):
        return str(value)
    return _SHORT.repr(value)


def plain(value: Any) -> Any:
    """The Python value behind a numpy or pandas scalar or a wrapping object, and None for every kind of missing."""
    kind = type(value).__name__
    if kind in ("str", "int", "list", "NoneType"):
        return value
    if kind in ("NaTType", "NAType"):
        return None
    if kind == "datetime64":
        return value.astype("datetime64[us]").item()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        inner = (value[key] for key in _INNER_KEYS if key in value)
        return plain(next(inner, None)) if not value or any(key in value for key in _INNER_KEYS) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def well_formed(text: str) -> str:
    """Replace lone surrogates (half an emoji), which no file or database can hold. Offsets stay as they were."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text


def read_id(value: Any) -> StoryId | None:
    value = plain(value)
    if isinstance(value, str):
        return well_formed(value) or None
    if value is None or (isinstance(value, int | float) and not isinstance(value, bool)):
        return value
    if isinstance(value, UUID | Decimal | date):
        return str(value)
    raise CellError(
        f"{quoted(value)} cannot be an id. Use text or a number.",
        Remedy("Or read another column", Option("columns", {"id": "COLUMN"})),
    )


def read_text(value: Any) -> str | None:
    value = plain(value)
    if isinstance(value, str):
        return None if value in BLANKS else well_formed(value)
    if value is None:
        return None
    if isinstance(value, int | float | Decimal | date | time):
        return str(value)
    if isinstance(value, list | tuple):
        return "\n".join(filter(None, map(read_text, value))) or None
    if isinstance(value, Mapping) and "rendered" in value:  # WordPress
        return read_html(value["rendered"])
    if isinstance(value, bytes):
        raise CellError(f"{quoted(value)} is not text. Decode it first.")
    remedy = Remedy("Name the part to read", Option("columns", {"text": "COLUMN.KEY"}))
    raise CellError(f"{quoted(value)} is not text.", remedy)


def read_html(value: Any) -> str | None:
    return html_to_text(read_text(value) or "") or None


def read_text_or_html(value: Any) -> str | None:
    """Other programs use a service's names for plain text, which must be kept exactly."""
    text = read_text(value)
    return read_html(text) if text and _MARKUP.search(text) else text


def read_name(value: Any) -> str | None:
    """A source, a link or a tag."""
    if type(value) is not str or value[:1] == "{":
        value = str(value) if isinstance(value := plain(literal(value)), str | int | float) else ""
    name = (value if value.isascii() else well_formed(value)).strip()
    return None if name in BLANKS else name


def read_language(value: Any) -> str | None:
    return _language_code(value) if isinstance(value, str) else None


def read_label(value: Any) -> StoryId | None:
    """A gold label. The column may mean something else altogether, so an odd value is no label and no error."""
    value = plain(value)
    if isinstance(value, str):
        return None if value.strip() in BLANKS else well_formed(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def read_path(value: Any) -> tuple[StoryId, ...] | None:
    return tuple(label for label in map(read_label, _listed(value) or ()) if label is not None) or None


def read_tags(value: Any) -> tuple[str, ...] | None:
    items = _listed(value)
    if items is None:
        items = re.split("[,;|]", read_name(value) or "")
    return tuple(dict.fromkeys(filter(None, map(read_name, items)))) or None


def read_vector(value: Any) -> Any:
    if getattr(value, "ndim", 0) == 1 and type(value).__name__ == "ndarray" and value.dtype.kind == "f":
        return value  # as a list it would take eight times the memory
    value = plain(value)
    if isinstance(value, str) and value.startswith("["):
        value = value.strip("[] ").replace(",", " ").split()
    if not isinstance(value, list | tuple):
        return None
    try:
        vector = list(map(float, value))
        if math.isfinite(sum(vector)):
            return vector or None
    except (TypeError, ValueError, OverflowError):
        pass
    raise CellError(
        f"{quoted(value)} is not a list of finite numbers. Correct it.",
        Remedy("Or ignore the column", Option("columns", {"vector": ""})),
    )


def literal(value: Any) -> Any:
    """The list or object that a cell spells, as pandas writes nested values to CSV. Any other value as it is."""
    if isinstance(value, str) and value[:1] + value[-1:] in ("[]", "{}") and len(value) <= _LONGEST_LITERAL:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(value)
    return value


def _listed(value: Any) -> list[Any] | None:
    value = plain(literal(value))
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, list | tuple) else None


@lru_cache(maxsize=1024)
def _language_code(name: str) -> str | None:
    """The "en" of "en-GB", "eng" or "English". A language that is not known is left to be detected."""
    code = re.split("[-_]", name.strip().lower())[0]
    if name in BLANKS or code in ("und", "mul", "zxx", "unknown") or not code.isalpha():
        return None
    if len(code) == 2:
        return code
    from babel.core import Locale, get_global

    if len(code) == 3:
        return str(get_global("language_aliases").get(code, code)).split("_")[0]
    return next((found for found, english in Locale("en").languages.items() if english.lower() == code), None)
